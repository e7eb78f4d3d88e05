-- What a measured function returned, as a sample; and a point's samples, as a row.
local check = require("sbl.check")
local native = require("sbl.native")
local statistics = require("sbl.statistics")

---@class sbl.Case a point and its samples
---@field point table<string, any>
---@field samples table<integer, sbl.Sample> by repeat
---@field key string?
---@field is_warm boolean?
---@field number integer? the point's place among all the combinations
---@field work function? its own, where the point is only a name for that
---@field seed integer? of math.random, if not its number

local sample = {
  EMULATED_TIMES = "the emulator's times mean nothing",
}

local SCALAR = {number = true, string = true, boolean = true}

---@param status string
---@param message string
---@param kind string?
---@return sbl.Sample
function sample.failed(status, message, kind)
  local unsafe = utf8.len(message) and "%z" or "[%z\128-\255]" -- it may quote any bytes, and goes into files of text
  message = message:gsub(unsafe, function(byte) return ("\\%03d"):format(byte:byte()) end)
  return {status = status, message = message, kind = kind, values = {device = native.device_label()}}
end

---Lua's own functions fail by returning `false`, or `nil` and a reason.
---@param what string the function's name
---@param returned any
---@param reason any
---@param code any
---@return string? message nil unless they mean a failure
function sample.reported_failure(what, returned, reason, code)
  if returned or returned == nil and reason == nil then return nil end
  if reason == "exit" or reason == "signal" then
    return ("%s returned the failure of a command, which ended with %s %s")
      :format(what, reason == "exit" and "status" or reason, code)
  end
  return reason == nil and what .. " returned false" or ("%s returned %s: %s"):format(what, returned, reason)
end

---@param row sbl.Row or a sample's values
---@return boolean
function sample.is_emulated(row)
  return tostring(row.device):find("emulated GPU$") ~= nil
end

---@param returned any
---@param wall number
---@param point table<string, any>
---@return sbl.Sample
function sample.of(returned, wall, point)
  local values = {device = native.device_label()}
  for name, value in pairs(type(returned) == "table" and returned or {}) do
    if type(name) == "string" and SCALAR[type(value)] then
      if (name == "status" and value ~= "ok") or (point[name] ~= nil and point[name] ~= value) then
        check.fail("run returned %q, but the sweep has its own column of that name", name)
      end
      values[name] = value
    end
  end
  if type(returned) ~= "table" or returned.seconds == nil then
    values.seconds, values.timed_by = wall, "wall"
  elseif check.finite(returned.seconds, "the seconds that were returned") < 0 then
    check.fail("the seconds that were returned are negative: %s", returned.seconds)
  else
    values.seconds = returned.seconds
  end
  return {status = "ok", values = values}
end

---@param case sbl.Case
---@return sbl.Sample?
---@return integer? index
function sample.first_failure(case)
  for index, taken in next, case.samples do
    if taken.status ~= "ok" then return taken, index end
  end
end

---@param case sbl.Case
---@return integer count of its repeats, up to the first that it lacks
function sample.count(case)
  local count = 0
  while case.samples[count + 1] do count = count + 1 end
  return count
end

---@param a sbl.Sample
---@param b sbl.Sample
---@return boolean
local function is_quicker(a, b)
  return a.values.seconds < b.values.seconds
end

---The median sample's fields could hide what went wrong in another.
---@param row sbl.Row
---@param samples sbl.Sample[]
local function merge_repeats(row, samples)
  local times = {}
  for _, taken in ipairs(samples) do
    for name, value in next, taken.values do
      if name == "disturbed" or name == "throttled" then
        row[name] = row[name] or value
      elseif value == false then
        row[name] = false
      elseif name == "error" and type(value) == "number" then
        if type(row.error) ~= "number" or value > row.error or value ~= value then row.error = value end
      elseif type(value) == "number" and value == value and name:sub(-8) == "_seconds" then
        times[name] = times[name] or {}
        table.insert(times[name], value)
      end
    end
  end
  for name, values in pairs(times) do
    table.sort(values)
    row[name] = statistics.median(values)
  end
end

---@param case sbl.Case
---@param repeats integer how many samples it should have
---@return sbl.Row
function sample.row(case, repeats)
  local row = {status = "ok", device = nil, seconds = nil, timed_by = nil, message = nil} -- the nils reserve room
  local failure, count = sample.first_failure(case), 0
  for index = 1, repeats do count = count + (case.samples[index] and 1 or 0) end
  if failure then
    row.status, row.message = failure.status, failure.message
    row.device, row.disturbed = failure.values.device, failure.values.disturbed
  elseif count < repeats then
    row.status, row.message = "unfinished", ("%d of %d samples"):format(count, repeats)
  elseif repeats == 1 then
    for name, value in next, case.samples[1].values do row[name] = value end
  else
    local sorted, times = table.move(case.samples, 1, repeats, 1, {}), {}
    table.sort(sorted, is_quicker)
    for i, taken in ipairs(sorted) do times[i] = taken.values.seconds end
    for name, value in next, sorted[(repeats + 1) // 2].values do row[name] = value end
    merge_repeats(row, sorted)
    statistics.set_median(row, "seconds", times)
  end
  for name, value in next, case.point do row[name] = value end
  return row
end

return sample
