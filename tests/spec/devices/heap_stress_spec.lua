-- sbl.workloads.churn raises `verify` if a slot is given twice, lost, or refused while there is room.
local support = require("support")

local SCRIPT = [[
  local allocator, bytes, threads, seeds = arg[1], arg[2], tonumber(arg[3]), tonumber(arg[4])
  local per_thread, rounds = tonumber(arg[5]) or 6, tonumber(arg[6]) or 12
  local heap = sbl.heap{allocator = allocator, bytes = bytes}
  for seed = 1, seeds do
    local result = sbl.workloads.churn(heap, {threads = threads, per_thread = per_thread, rounds = rounds, seed = seed})
    assert(result.allocations > 0 and result.refusals > 0, "it never reached exhaustion")
    assert(heap:stats().slots == 0, "slots are left")
  end]]
local script = support.file("churn.lua", SCRIPT)

local function churn(environment, options, ...)
  return support.shell(('%s timeout 120 "$SBL" %s %s %s'):format(environment, options, support.quote(script),
    table.concat({...}, " ")))
end

local function passes(...)
  local run = churn(...)
  assert.same({0, ""}, {run.status, run.err})
end

local SMALL = {soa = "6KiB", bitmap = "70KiB", scatter = "14KiB", slab = "14KiB", system = "16KiB"}

for _, allocator in ipairs(require("sbl.heap_study").ALLOCATORS) do
  describe("churn on " .. allocator, function()
    if support.device == "cpu" then
      it("holds on more threads than cores", function()
        passes("", "--threads 16", allocator, SMALL[allocator], 64, 60)
        passes("", "--threads " .. 3 * sbl.threads() + 1, allocator, "600KiB", 4096, 8)
      end)
    elseif support.is_emulated then
      it("holds under 20 schedules", function()
        for seed = 1, 20 do passes("SBL_EMULATOR_SEED=" .. seed, "", allocator, SMALL[allocator], 300, 1) end
      end)

      it("holds however the lanes of a warp are grouped", function()
        for _, mode in ipairs({"whole", "subset", "single"}) do
          passes("SBL_EMULATOR_ACTIVEMASK=" .. mode, "", allocator, "140KiB", 600, 1)
        end
      end)
    else
      it("holds on a full GPU", function()
        passes("", "", allocator, "4MiB", 16384, 1, 3, 4)
        if allocator ~= "system" then passes("", "", allocator, SMALL[allocator], 1024, 3, 2, 6) end
      end)
    end
  end)
end

if not support.is_emulated then return end

describe("churn fails without the guard against", function()
  for guard, race in pairs({
    class_change = "a block that changes class between lookup and reservation",
    undo = "an undo that leaves the caller holding the slots",
    refill = "a block that refills during its release",
    one_releaser = "two threads that release one block",
    one_slot = "a class with one slot a block",
    newborn = "a pass that meets newborn objects",
    warp_step = "a thread that assumes its warp runs in step",
    busy_is_not_full = "a search that takes a busy heap for a full one",
  }) do
    it(race, function()
      for seed = 1, 200 do
        local environment = ("SBL_EMULATOR_SEED=%d SBL_EMULATOR_ACTIVEMASK=single"):format(seed)
        -- A crowded heap shows some races, and blocks that often change hands show the others.
        local load = guard == "newborn" and "40KiB 40 1" or guard == "busy_is_not_full" and "6KiB 100 1" or
          "8KiB 24 1 2 1000"
        local run = churn(environment .. " SBL_EMULATOR_UNGUARDED=" .. guard, "", "soa", load)
        if run.status ~= 0 then
          assert.equal(1, run.status)
          return passes(environment, "", "soa", load)
        end
      end
      error("no schedule showed the race")
    end)
  end
end)
