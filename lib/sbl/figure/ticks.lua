-- Where an axis ends, and where it has its ticks.
local numbers = require("sbl.numbers")
local tables = require("sbl.analysis.tables")

---@class sbl.Ticks
---@field least number
---@field most number
---@field places number[]
---@field labels string[]
---@field angle number? in degrees

local ticks = {}

local MULTIPLES = {{1}, {1, 2, 5}, {1, 1.5, 2, 3, 5, 7}}
local SUPERSCRIPTS = {["-"] = "⁻", ["0"] = "⁰", ["1"] = "¹", ["2"] = "²", ["3"] = "³", ["4"] = "⁴", ["5"] = "⁵",
  ["6"] = "⁶", ["7"] = "⁷", ["8"] = "⁸", ["9"] = "⁹"}

---@param value number
---@return string
function ticks.label(value)
  for power, suffix in pairs({[20] = "Mi", [30] = "Gi", [40] = "Ti"}) do
    local scaled = value / 2 ^ power
    if scaled >= 1 and scaled < 1024 and scaled % 1 == 0 then return numbers.exact(scaled) .. suffix end
  end
  if value % 1 == 0 and math.abs(value) < 1e6 then return numbers.exact(value) end
  local text = math.abs(value) < 1e-3 and ("%.3e"):format(value):gsub("%.?0*e", "e") or ("%.4g"):format(value)
  return (text:gsub("e%+?(%-?)0*", "e%1"))
end

---A value on a bar or in a cell.
---@param value number
---@return string
function ticks.brief(value)
  return math.abs(value) >= 999.5 and ticks.label(value) or ("%.3g"):format(value)
end

---@param value number
---@param base integer
---@return string
local function as_power(value, base)
  if value == 0 then return "0" end
  local power = math.floor(math.log(math.abs(value), base) + 1e-9)
  local factor = ("%.9g"):format(value / base ^ power)
  return (factor == "1" and "" or factor .. "×") .. base .. tostring(power):gsub(".", SUPERSCRIPTS)
end

---An axis has one style: plain numbers if all of them are short, and otherwise powers.
---@param places number[]
---@param base integer?
---@return string[]
function ticks.labels(places, base)
  local plain, powers, is_short = {}, {}, true
  for i, place in ipairs(places) do
    plain[i], powers[i] = ("%.12g"):format(place), as_power(place, base or 10)
    is_short = is_short and #plain[i] <= (base and 5 or 6) and not plain[i]:find("e")
  end
  local is_shorter = not table.concat(plain):find("e") and table.concat(powers):find("×") and
    tables.widest(plain) <= tables.widest(powers)
  return (is_short or is_shorter) and plain or powers
end

---@generic T
---@param list T[]
---@param stride integer
---@return T[]
function ticks.every(list, stride)
  local kept = {}
  for i = 1, #list, stride do kept[#kept + 1] = list[i] end
  return kept
end

---@param least number
---@param most number
---@param count integer the most that fit
---@return number[] places at least two
local function linear(least, most, count)
  local found, power = nil, 10 ^ math.floor(math.log(most - least, 10))
  for _, multiple in ipairs({5, 2, 1, 0.5, 0.2, 0.1}) do
    local step, places = multiple * power, {}
    local first = math.ceil(least / step - 1e-9)
    for k = 0, math.min(100, math.floor(most / step + 1e-9) - first) do places[k + 1] = (first + k) * step end
    if found and #places > count then break end
    if places[2] then found = places end
  end
  return found or {least, most}
end

---@param base integer
---@param least number
---@param most number
---@param count integer
---@return number[]? places nil if the range is too narrow to hold enough
local function logarithmic(base, least, most, count)
  for _, multiples in ipairs(base == 2 and {{1}} or MULTIPLES) do
    local found = {}
    for power = math.floor(math.log(least, base)), math.ceil(math.log(most, base)) do
      for _, multiple in ipairs(multiples) do
        local value = multiple * base ^ power
        if value >= least and value <= most then found[#found + 1] = value end
      end
    end
    if #found >= (base == 2 and 2 or 3) then return ticks.every(found, math.ceil(#found / count)) end
  end
end

---@param axis sbl.Axis
---@param least number
---@param most number
---@param count integer the most that fit
---@return sbl.Ticks
function ticks.of_numbers(axis, least, most, count)
  local places = axis.log and logarithmic(axis.log, least, most, count)
  local base = places and axis.log
  places = places or linear(least, most, math.min(count, 8))
  return {least = least, most = most, places = places, labels = ticks.labels(places, base)}
end

---@param least number
---@param most number
---@param is_log any
---@return number least with a margin
---@return number most
function ticks.padded(least, most, is_log)
  if is_log then
    local factor = math.max((most / least) ^ 0.05, 1.05)
    return least / factor, most * factor
  end
  local is_wide = most - least > math.abs(most) * 1e-9
  local margin = is_wide and (most - least) * 0.05 or math.max(math.abs(most) * 0.05, most == 0 and 1 or 0)
  return least - margin, most + margin
end

---@param labels string[] evenly spaced
---@return number characters from one tick to the next, for the labels not to touch
local function pitch(labels)
  local widest = 0
  for i, label in ipairs(labels) do
    widest = math.max(widest, tables.width(label) + tables.width(labels[i - 1] or ""))
  end
  return widest / 2 + 0.8
end

---@param axis sbl.Axis
---@param stride integer
---@return sbl.Ticks
local function of_categories(axis, stride)
  local places = {}
  for place = 1, #axis.labels, stride do places[#places + 1] = place end
  return {least = 0.5, most = #axis.labels + 0.5, places = places, labels = ticks.every(axis.labels, stride)}
end

---The rows of a heat map.
---@param axis sbl.Axis
---@param room number for this many lines
---@return sbl.Ticks
function ticks.of_rows(axis, room)
  return of_categories(axis, math.ceil(#axis.labels / math.max(room, 1)))
end

---Numbers that would touch are thinned. Names are turned instead, since a reader cannot guess those left out.
---@param axis sbl.Axis
---@param room number for this many characters
---@return sbl.Ticks
function ticks.across(axis, room)
  if axis.labels then
    local slot = room / #axis.labels
    local stride = math.ceil(1.7 / slot)
    local found = of_categories(axis, stride)
    while axis.is_ordered and found.places[2] and pitch(found.labels) > slot * stride do
      stride = stride + 1
      found = of_categories(axis, stride)
    end
    if found.places[2] and pitch(found.labels) > slot * stride then found.angle = slot * stride < 2.8 and 90 or 45 end
    return found
  end
  local least, most = ticks.padded(axis.values[1], axis.values[#axis.values], axis.log)
  local function share(from, to)
    return axis.log and math.log(to / from) / math.log(most / least) or (to - from) / (most - least)
  end
  local found
  for count = 16, 2, -1 do
    found = ticks.of_numbers(axis, least, most, count)
    if axis.is_doubling then
      found.places = ticks.every(axis.values, math.ceil(#axis.values / count))
      found.labels = ticks.labels(found.places, 2)
    end
    local closest = 1
    for i = 2, #found.places do closest = math.min(closest, share(found.places[i - 1], found.places[i])) end
    if pitch(found.labels) <= closest * room then break end
  end
  return found
end

return ticks
