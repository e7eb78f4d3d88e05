local runs = require("runs")
local support = require("support")

runs.keep_no_folder()

local function normal()
  return math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
end

local function by_value(effects)
  local found = {}
  for _, row in ipairs(effects) do found[row.axis .. " " .. tostring(row.value)] = row end
  return found
end

describe("effects", function()
  local COSTS = {[2] = 1, [4] = 1.02, [8] = 1, [16] = 1.4, [32] = 1.9}
  local function sweep(noise, options)
    options = options or {}
    return sbl.sweep{inputs = {1, 1000}, axes = {{degree = sbl.pow2(2, 32)}, {limit = {1, 2, 3}}}, repeats = 5,
      where = options.where, run = function(p)
        if options.fails and options.fails(p) then return false end
        return {seconds = p.input * COSTS[p.degree] * math.exp(noise * normal())}
      end}
  end

  it("are the ratios of geometric means, and are put into words", function()
    local effects = sweep(0):effects()
    assert.same({"axis", "value", "relative", "relative_lo", "relative_hi", "plateau"}, effects.columns)
    for degree, cost in pairs(COSTS) do assert.near(cost, by_value(effects)["degree " .. degree].relative, 1e-12) end
    assert.same({true, true, true, false, false, true, true, true}, runs.column(effects, "plateau"))
    assert.equal("degree matters, up to 1.9 times; 2 to 8 are equally good; limit does not matter (at most 1.00 times)",
      sbl.study.matters(effects))
    assert.is_true(by_value(sweep(0):effects{tolerance = 0.5})["degree 16"].plateau)
    assert.near(1 / 1.9, by_value(sweep(0):effects{max = true})["degree 2"].relative, 1e-12)
  end)

  it("do not favour a value that is missing, or fails, where the work is large", function()
    local function is_gap(p) return p.input == 1000 and p.degree == 32 end
    assert.near(1.9, by_value(sweep(0, {where = function(p) return not is_gap(p) end}):effects())["degree 32"].relative,
      1e-9)
    local effects = sweep(0, {fails = function(p) return is_gap(p) or p.degree == 16 end}):effects()
    assert.near(1.9, by_value(effects)["degree 32"].relative, 1e-9)
    local lost = by_value(effects)["degree 16"]
    assert.same({3, "error", false}, {by_value(effects)["degree 32"].failed, lost.status, lost.plateau})
    support.contains(sbl.study.matters(effects), "(cases failed at 16 and 32)")
  end)

  it("seldom put an equal value off the plateau, and their intervals hold the truth", function()
    local wrong, missed, found = 0, 0, 0
    for seed = 1, 100 do
      math.randomseed(seed)
      local effects, is_wrong = by_value(sweep(0.1):effects{tolerance = 0}), false
      for limit = 1, 3 do is_wrong = is_wrong or not effects["limit " .. limit].plateau end
      local slow = effects["degree 32"]
      wrong, found = wrong + (is_wrong and 1 or 0), found + (effects["degree 16"].plateau and 0 or 1)
      missed = missed + ((slow.relative_hi < 1.9 / 1.02 or slow.relative_lo > 1.9) and 1 or 0)
    end
    assert.is_true(wrong <= 5 and missed <= 5 and found == 100, ("%d %d %d"):format(wrong, missed, found))
  end)

  it("claim nothing from single samples of one input", function()
    local effects = sbl.sweep{axes = {{n = {1, 9}}}, run = function(p) return {seconds = p.n} end}:effects()
    assert.same({9, true}, {math.floor(effects[2].relative + 0.5), effects[2].plateau})
    support.contains(sbl.study.matters(effects), "cannot tell whether n matters")
  end)

  it("are not called absent where nothing was compared, or where axes matter together", function()
    local function words(options)
      options.repeats = 5
      return sbl.study.matters(sbl.sweep(options):effects())
    end
    assert.equal("no two values of a ran with all else equal; b does not matter (at most 1.00 times) (0 could " ..
      "not be compared)", words{axes = {{a = {1, 10}}, {b = {2, 0, 1}}}, run = function(p) return {seconds = p.a} end,
      where = function(p) return (p.a == 1) == (p.b == 0) end})
    support.contains(words{axes = {{a = {1, 2}}, {b = {1, 2}}},
      run = function(p) return {seconds = p.a == p.b and 1 or 10} end}, "a matters only together")
    support.contains(words{inputs = {1, 2}, axes = {{a = {1, 2}}},
      run = function(p) return p.a * p.input > 1 and {seconds = p.a} end}, "1 is best where it runs")
  end)

  it("take two lists that move together, and a table that was saved", function()
    local rows = sbl.sweep{axes = {{a = {1, 2}, b = {3, 4}}}, run = function(p) return {seconds = p.a} end}
    assert.near(2, by_value(rows:effects())["b 4"].relative, 1e-12)
    local path = support.folder() .. "/t.csv"
    sweep(0):save(path)
    assert.near(1.4, by_value(sbl.results.load(path):effects())["degree 16"].relative, 1e-12)
    support.raises("argument", "name the columns", sbl.results{{seconds = 1}}.effects, sbl.results{{seconds = 1}})
  end)

  local data = os.getenv("SBL_TEST_DATA")
  local it_has_data = data and it or pending
  it_has_data("of the switch point on a V100 are the known ones", function()
    local effects = by_value(sbl.results.load(data .. "/tuning/v100-switch-point.csv")
      :filter(function(row) return row.technique == "pagerankCuda" and not row.graph:find("^min%-") end)
      :effects{column = "time_ms", axes = {"switch_degree", "switch_limit"}, within = "graph"})
    for name, relative in pairs({["switch_degree 2"] = 2.80, ["switch_degree 64"] = 1, ["switch_degree 1024"] = 1.37,
      ["switch_limit 1024"] = 1.13}) do
      assert.near(relative, effects[name].relative, 0.005)
    end
  end)
end)

describe('repeats = "auto"', function()
  local function race(costs, repeats, seed)
    math.randomseed(seed)
    local samples = 0
    local rows = sbl.sweep{axes = {{n = sbl.range(1, #costs)}}, repeats = repeats,
      max_seconds = repeats == "auto" and 1000 or nil, run = function(p)
        samples = samples + 1
        return {seconds = costs[p.n] * math.exp(0.1 * normal())}
      end}
    local ties = rows:ties("seconds")
    return ties[1].n == 1, #ties, samples
  end

  it("keeps the best among as few ties as fixed repeats leave, with under half of their samples", function()
    local costs, kept, ties, samples, fixed_ties = {}, 0, 0, 0, 0
    for n = 1, 30 do costs[n] = 1.03 ^ (n - 1) end
    for seed = 1, 20 do
      local has_best, tied, taken = race(costs, "auto", seed)
      kept, ties, samples = kept + (has_best and 1 or 0), ties + tied, samples + taken
    end
    for seed = 1, 20 do fixed_ties = fixed_ties + select(2, race(costs, 2 * samples // 20 // #costs, seed)) end
    assert.is_true(kept >= 19 and ties <= fixed_ties, ("%d %d %d %d"):format(kept, ties, fixed_ties, samples))
  end)

  it("stops at five samples of what is plain, races within groups, and passes over a failure", function()
    local rows = sbl.sweep{axes = {{size = {1, 100}}, {n = {1, 2, 3, 4}}}, repeats = "auto", within = "size",
      run = function(p) return p.n < 4 and {seconds = p.size * (p.n == 3 and 9 or 1) * (1 + math.random())} end}
    assert.same({200, 200, 5, "-", 200, 200, 5, "-"}, runs.column(rows, "samples"))
    support.raises("argument", "no effect without", sbl.sweep, {max_seconds = 1, run = print})
  end)

  it("goes on after a kill, replays with no call, and adds nothing to merged shards", function()
    local SCRIPT = [[print(sbl.sweep{axes = {{n = {1, 2, 3, 4}}}, repeats = "auto", run = function(p)
      count(); return {seconds = (p.n == 2 and 1.3 or p.n) + math.random() / 2} end}:select{"seconds", "samples"})]]
    local whole, project = runs.project(SCRIPT), runs.project(SCRIPT)
    local expected = whole.output("--out run x.lua")
    assert.is_true(whole.calls() > 22)
    project.run("--out run x.lua", "KILL_AT=22")
    local SLOW_ROWS = "\n[^\n]*\n[^\n]*\n$"
    assert.equal(expected:match(SLOW_ROWS), project.output("--out run --resume x.lua"):match(SLOW_ROWS))
    local calls = project.calls()
    assert.equal(project.output("--out run --resume x.lua"), project.output("--threads 7 --out run --resume x.lua"))
    assert.equal(calls, project.calls())
    assert.is_true(sbl.results.load(project.folder .. "/run")[1].samples > 5)
    for shard = 1, 2 do project.output(("--out shards --shard %d/2 x.lua"):format(shard)) end
    project.output("merge shards")
    calls = project.calls()
    project.output("--out shards --resume x.lua")
    assert.equal(calls, project.calls())
  end)
end)
