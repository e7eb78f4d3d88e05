local native = require("sbl.native")
local support = require("support")

local operations = require("operations")

local function ledger()
  native.reclaim()
  return {sbl.memory.live("cpu"), sbl.memory.live()}
end

-- Makes the first step fail, then the second, and so on until the operation has no more. Gives their number.
local function fail_each(operation, kind, arm, has_failed)
  local wanted = operation.work()
  local level = ledger()
  local function check(found) assert(math.abs(found - wanted) <= 1e-5 * math.abs(wanted), operation.name) end
  for nth = 1, math.huge do
    arm(nth)
    local ok, outcome = pcall(operation.work)
    local was_reached = has_failed()
    local place = ("%s, at failure %d: %s"):format(operation.name, nth, outcome)
    if ok then check(outcome) else assert(was_reached and native.error_kind(outcome) == kind, place) end
    assert.same(level, ledger(), place)
    if not was_reached then return nth - 1 end
  end
end

local function fail_all(kind, arm, has_failed)
  local count = 0
  for _, operation in ipairs(operations) do count = count + fail_each(operation, kind, arm, has_failed) end
  print(("# %d failures in %d operations"):format(count, #operations))
  assert.is_true(count > 2 * #operations)
end

describe("an operation raises, leaves the ledger as it was, and works again", function()
  it("whichever allocation fails", function()
    fail_all("oom", native.fail_allocation, function() return native.fail_allocation(0) end)
  end)

  if support.is_emulated then
    it("whichever call to the driver fails", function()
      local has_failed = package.loadlib("libcuda.so.1", "emulator_has_failed")
      fail_all("device", package.loadlib("libcuda.so.1", "emulator_fail_next_call"),
        function() return has_failed(true) end)
    end)
  end
end)
