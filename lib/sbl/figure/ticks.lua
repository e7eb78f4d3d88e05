-- Where an axis ends, and where a log scale has its ticks.
local numbers = require("sbl.numbers")

local ticks = {}

local MULTIPLES = {{1}, {1, 2, 5}, {1, 1.5, 2, 3, 5, 7}, {1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 4, 5, 6, 7, 8, 9}}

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

---@param list number[]
---@param most integer
---@return number[]
function ticks.thinned(list, most)
  local kept = {}
  for i = 1, #list, math.max(1, math.ceil(#list / most)) do kept[#kept + 1] = list[i] end
  return kept
end

---@param base integer
---@param least number
---@param most number
---@return number[] values
function ticks.logarithmic(base, least, most)
  local found = {}
  for _, multiples in ipairs(base == 2 and {{1}, {1, 1.5}} or MULTIPLES) do
    found = {}
    for power = math.floor(math.log(least, base)), math.ceil(math.log(most, base)) do
      for _, multiple in ipairs(multiples) do
        local value = multiple * base ^ power
        if value >= least and value <= most then found[#found + 1] = value end
      end
    end
    if #found >= (base == 2 and 2 or 4) then break end
  end
  return #found >= 2 and found or {least, most}
end

---@param figure sbl.Figure
---@param panel {series: sbl.Series[]}
---@return number? least of the values and intervals that the panel's scale must hold
---@return number most
function ticks.extent(figure, panel)
  local least, most = math.huge, -math.huge
  for _, shown in ipairs(figure.shares_scale and figure.panels or {panel}) do
    for _, series in ipairs(shown.series) do
      for _, mark in ipairs(series.marks) do
        least = math.min(least, mark.value or least, mark.lo or least)
        most = math.max(most, mark.value or most, mark.hi or most)
      end
    end
  end
  return least <= most and least or nil, most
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
  local margin = most > least and (most - least) * 0.05 or math.max(math.abs(most) * 0.05, most == 0 and 1 or 0)
  return least - margin, most + margin
end

return ticks
