-- Taking one sample, and making a row of a point's samples.
local check = require("sbl.check")
local native = require("sbl.native")
local statistics = require("sbl.statistics")

---@class sbl.Case a point and its samples
---@field point table<string, any>
---@field samples table<integer, sbl.Sample> by repeat
---@field key string?
---@field number integer? the point's place among all the combinations

local sample = {}

local SCALAR = {number = true, string = true, boolean = true}
local FINDINGS = {oom = true, timeout = true, unsupported = true}

---An error that is a finding becomes a failed sample. Any other is raised, unless it is `tolerated`.
---@param fault any
---@param tolerated boolean?
---@return sbl.Sample
function sample.failure(fault, tolerated)
  local kind = native.error_kind(fault)
  if kind == "interrupt" or not (FINDINGS[kind] or tolerated) then error(fault, 0) end
  local status = FINDINGS[kind] and kind or "error"
  return {status = status, message = tostring(fault), values = {device = native.device_label()}}
end

---@param returned any
---@param wall number
---@param point table<string, any>
---@return sbl.Sample
function sample.of(returned, wall, point)
  local values = {seconds = wall, device = native.device_label()}
  if type(returned) == "table" then
    for name, value in pairs(returned) do
      if type(name) == "string" and SCALAR[type(value)] then
        if (name == "status" and value ~= "ok") or (point[name] ~= nil and point[name] ~= value) then
          check.fail("run returned %q, but the sweep has its own column of that name", name)
        end
        values[name] = value
      end
    end
    if returned.seconds ~= nil and check.finite(returned.seconds, "the seconds that were returned") < 0 then
      check.fail("the seconds that were returned are negative: %s", returned.seconds)
    end
  end
  return {status = "ok", wall = wall, values = values}
end

---@param case sbl.Case
---@return sbl.Sample?
function sample.first_failure(case)
  for _, taken in pairs(case.samples) do
    if taken.status ~= "ok" then return taken end
  end
end

---@param a sbl.Sample
---@param b sbl.Sample
---@return boolean
local function is_quicker(a, b)
  return a.values.seconds < b.values.seconds
end

---@param case sbl.Case
---@param repeats integer how many samples it should have
---@return sbl.Row
function sample.row(case, repeats)
  local row, failure = {status = "ok"}, sample.first_failure(case)
  local sorted, times = {}, {}
  for index = 1, repeats do sorted[#sorted + 1] = case.samples[index] end
  if failure then
    row.status, row.message, row.device = failure.status, failure.message, failure.values.device
  elseif #sorted < repeats then
    row.status, row.message = "unfinished", ("%d of %d samples"):format(#sorted, repeats)
  else
    table.sort(sorted, is_quicker)
    for i, taken in ipairs(sorted) do times[i] = taken.values.seconds end
    for name, value in pairs(sorted[(repeats + 1) // 2].values) do row[name] = value end
    statistics.set_seconds(row, times)
  end
  for name, value in pairs(case.point) do row[name] = value end
  return row
end

---A generator of its own leaves math.random undisturbed.
---@param list any[]
---@param state {seed: integer}
function sample.shuffle(list, state)
  for i = #list, 2, -1 do
    state.seed = state.seed * 6364136223846793005 + 1442695040888963407
    local j = (state.seed >> 32) % i + 1
    list[i], list[j] = list[j], list[i]
  end
end

return sample
