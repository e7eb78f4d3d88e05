local native = require("sbl.native")
local support = require("support")

local operations = require("operations")

local function ledger()
  native.reclaim()
  return {sbl.memory.live("cpu"), sbl.memory.live()}
end

-- Makes the first step fail, then the second, and so on until the operation has no more. Gives their number.
-- A GPU's sorts and scans repeat their steps many times, so there the later ones are only sampled.
local function fail_each(operation, kind, arm, has_failed)
  local wanted = operation.work()
  local level = ledger()
  local function check(found) assert(math.abs(found - wanted) <= 1e-5 * math.abs(wanted), operation.name) end
  local nth, count = 0, 0
  while true do
    nth = nth + (support.is_emulated and not os.getenv("SBL_TEST_LONG") and nth > 8 and nth // 2 or 1)
    arm(nth)
    local ok, outcome = pcall(operation.work)
    local was_reached = has_failed()
    local place = ("%s, at failure %d: %s"):format(operation.name, nth, outcome)
    if ok then check(outcome) else assert(was_reached and native.error_kind(outcome) == kind, place) end
    assert.same(level, ledger(), place)
    if not was_reached then return count end
    count = count + 1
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
      local fail_later, armed = package.loadlib("libcuda.so.1", "emulator_fail_next_call"), 0
      local function arm(nth)
        for _ = nth == 1 and 1 or armed + 1, nth do fail_later() end
        armed = nth
      end
      fail_all("device", arm, function() return has_failed(true) end)
    end)
  end
end)
