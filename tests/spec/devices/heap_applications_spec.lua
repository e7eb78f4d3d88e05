local runs = require("runs")
local support = require("support")

local it = runs.can_compile() and it or pending -- luacheck: ignore

-- Each method is compiled for each allocator and device, which is most of the time here.
local is_long = os.getenv("SBL_TEST_LONG")

-- Each runs until the objects of the class `changing` have been made or destroyed.
local PROBLEMS = {
  {"collision", {size = 600, steps = 4}, changing = "Body"},
  {"barnes_hut", {size = 150, steps = 3}},
  {"structure", {size = 40, steps = 30}, changing = "Spring"},
  {"sugarscape", {width = 30, height = 24, steps = 40}, changing = "Female"},
  {"traffic", {size = 12, steps = 60}, changing = "Car"},
  {"game_of_life", {width = 24, height = 17, steps = 12}, changing = "Alive"},
  {"generation", {size = 16, steps = 260}, changing = "Alive"},
}

local function run(heap, name, options, defragment)
  local all = {verify = true, defragment = defragment}
  for key, value in pairs(options) do all[key] = value end
  return sbl.workloads[name](heap, all)
end

for _, allocator in ipairs(is_long and require("sbl.heap_study").ALLOCATORS or {"soa"}) do
  for _, problem in ipairs(PROBLEMS) do
    local name, options = table.unpack(problem)
    local it_here = (is_long or not support.is_emulated) and it or pending
    it_here(("%s agrees with its serial program on %s"):format(name, allocator), function()
      local heap <close> = sbl.heap{allocator = allocator, bytes = "4MiB"}
      local series = run(heap, name, options, allocator == "soa").series
      assert.same({options.steps + 1, 0}, {#series, heap:stats().objects})
      if problem.changing then assert.are_not.equal(series[1][problem.changing], series[#series][problem.changing]) end
    end)
  end
end

if support.device ~= "cpu" then return end

describe("an application", function()
  local function with_step(name, step, work)
    local application = require("sbl.applications." .. name)
    local own = application.step
    application.step = function(simulation) step(own, simulation, application) end
    finally(function() application.step = own end)
    work()
  end

  for _, problem in ipairs(PROBLEMS) do
    local name, options = table.unpack(problem)
    it("fails to verify if it goes wrong: " .. name, function()
      local heap <close> = sbl.heap{bytes = "4MiB"}
      local calls = 0
      with_step(name, function(step, simulation, application)
        calls = calls + 1
        if calls < options.steps then return step(simulation) end
        -- The last step is left out, which is wrong unless only invariants are checked.
        if name == "collision" then application.start(setmetatable({size = 1}, {__index = simulation})) end
      end, function() support.raises("verify", "the result is wrong", run, heap, name, options) end)
    end)
  end

  it("mends its tree as bodies cross its squares", function()
    local heap <close> = sbl.heap{bytes = "4MiB"}
    local series = run(heap, "barnes_hut", {size = 60, steps = 1500}, true).series
    assert.is_true(series:group{by = {"Quad"}, max = "step"}[2] ~= nil)
  end)

  it("leaves the heap usable when it does not fit", function()
    local heap <close> = sbl.heap{bytes = "64KiB"}
    support.raises("oom", "does not fit", sbl.workloads.game_of_life, heap, {size = 100, steps = 1})
    assert.equal(0, heap:stats().objects)
    sbl.workloads.wator(heap, {width = 8, height = 8, steps = 1, verify = true})
    run(heap, "game_of_life", {size = 1, steps = 1})
    run(heap, "structure", {size = 1, steps = 1})
    run(heap, "traffic", {size = 1, steps = 1})
    support.raises("argument", "width", sbl.workloads.traffic, heap, {width = 3})
    support.raises("unsupported", "only soa", sbl.workloads.traffic, sbl.heap{allocator = "slab", bytes = "1MiB"},
      {size = 1, defragment = true})
  end)

  it("is taken by the recipes", function()
    local rows = runs.recipe("heap-capacity", "--workloads game-of-life,structure --bytes 128KiB --allocators soa",
      "capacity")
    assert.same({{"cells", "joints"}, {1, 1}}, {runs.column(rows, "unit"), runs.column(rows, "relative")})
    assert.is_true(rows[1].fails_at > rows[1].size and rows[1].problem == rows[1].size ^ 2)
    rows = runs.recipe("heap-bisect", "--workload sugarscape --width 40 --height 10 --steps 1 --step 4KiB " ..
      "--most 1MiB --allocators soa", "bisect")
    assert.is_true(rows[1].bytes > 400 * 32 and rows[1].bytes < 1600 * 32)
  end)
end)
