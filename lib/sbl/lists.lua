-- Lists of values for the axes of a sweep.
local check = require("sbl.check")
local numbers = require("sbl.numbers")

local lists = {}

local bound = check.number_or_size

local MAX_LENGTH = 10 ^ 8
local ROUNDING = 1e-9

---lo, 2 lo, 4 lo, ... up to and including hi.
---@param lo number|string
---@param hi number|string
---@return number[]
function lists.pow2(lo, hi)
  local value, last = bound(lo, "lo"), bound(hi, "hi")
  if value <= 0 then check.fail("sbl.pow2 needs a lo above 0, got %s", lo) end
  if last < value then check.fail("sbl.pow2 got a hi of %s, below its lo of %s", hi, lo) end
  local list, has_fractions = {}, value % 1 ~= 0
  local slack = value % 1 == 0 and last % 1 == 0 and 0 or last * ROUNDING
  while value <= last or (slack > 0 and value - last <= slack) do
    list[#list + 1] = has_fractions and value + 0.0 or value
    local doubles_exactly = math.type(value) == "integer" and value <= math.maxinteger // 2
    value = doubles_exactly and value * 2 or numbers.integer_if_whole(value * 2.0)
  end
  return list
end

---lo, lo + step, ... up to and including hi. A step of 0.1 gives 0.3, not 0.30000000000000004.
---@param lo number|string
---@param hi number|string
---@param step number|string|nil 1 by default
---@return number[]
function lists.range(lo, hi, step)
  local first, last, stride = bound(lo, "lo"), bound(hi, "hi"), bound(step or 1, "step")
  local exact = math.type(first) == "integer" and math.type(stride) == "integer"
  local steps = (last + 0.0 - first) / stride
  if stride == 0 or steps < 0 then
    check.fail("sbl.range cannot get from %s to %s in steps of %s", lo, hi, stride)
  end
  if steps > MAX_LENGTH then check.fail("sbl.range would have over %d values", MAX_LENGTH) end
  local count = math.floor(steps + ROUNDING)
  if exact and math.type(last) == "integer" and math.abs(last + 0.0 - first) < 2 ^ 63 then
    count = (last - first) // stride
  end
  local list = {}
  for k = 0, count do
    local value = first + k * stride
    if not exact and k > 0 then
      local is_zero = math.abs(value) < math.abs(stride) * ROUNDING
      local tidy = is_zero and 0 or tonumber(("%.15g"):format(value)) or value
      for digits = 12, 14 do -- cancellation may have spoilt more than the last digit
        local shorter = tonumber(("%." .. digits .. "g"):format(value)) or value
        if not is_zero and math.abs(shorter - value) <= math.abs(first) * 2 ^ -50 then
          tidy = shorter
          break
        end
      end
      value = tidy
    end
    list[k + 1] = exact and value or value + 0.0
  end
  return list
end

return lists
