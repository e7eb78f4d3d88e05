local runs = require("runs")
local support = require("support")
runs.keep_no_folder()

-- Times around `centre`, with a normal error whose deviation is 10% of it.
local function noisy(centre)
  return function()
    local normal = math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
    return {seconds = centre * (1 + 0.1 * normal)}
  end
end

local function verdicts(trials, second_centre, options)
  local counts = {faster = 0, slower = 0, unclear = 0}
  math.randomseed(2024)
  for _ = 1, trials do
    local verdict = sbl.compare({{a = noisy(1)}, {b = noisy(second_centre)}}, options)[2].verdict
    counts[verdict] = counts[verdict] + 1
  end
  return counts
end

describe("sbl.time", function()
  it("leaves out the warm-up, and reports the median and its interval", function()
    local timed = sbl.time(runs.times{100, 3, 1, 2, 5, 4}, {repeats = 5})
    assert.same({3, 1, 1, 5, 5}, {timed.seconds, timed.seconds_min, timed.seconds_lo, timed.seconds_hi, timed.samples})
  end)

  it("stops when steady, at its limit of samples, or when out of time", function()
    local steady, unsteady = sbl.time(runs.times{1}), sbl.time(runs.times{1, 2}, {max_samples = 50, max_seconds = 1e3})
    assert.same({10, true, 50, false}, {steady.samples, steady.steady, unsteady.samples, unsteady.steady})
    assert.equal(5, sbl.time(runs.times{1, 2}, {max_seconds = 1e-9}).samples)
  end)

  it("uses the wall clock when the function reports no time", function()
    assert.is_true(sbl.time(function() os.execute("sleep 0.02") end, {repeats = 1, warmup = 0}).seconds >= 0.02)
  end)

  it("raises the function's errors, a time-out, and mistakes in its options", function()
    support.raises("oom", "memory", sbl.time, function() sbl.zeros({2 ^ 50}) end)
    support.raises("timeout", "0.02 s", sbl.time, function() while true do end end, {timeout = 0.02})
    support.raises("argument", "function", sbl.time, 3)
    support.raises("argument", "fixes the number", sbl.time, print, {repeats = 2, max_seconds = 1})
    support.raises("argument", "below min_samples", sbl.time, print, {min_samples = 5, max_samples = 2})
  end)
end)

describe("sbl.compare", function()
  it("calls equal things different in at most 1 trial in 20", function()
    assert.is_true(verdicts(200, 1).unclear >= 190)
    assert.is_true(verdicts(400, 1, {repeats = 15}).unclear >= 380)
  end)

  it("finds a 10% difference under 10% noise", function()
    assert.equal(40, verdicts(40, 1.1).slower)
    assert.equal(40, verdicts(40, 0.9).faster)
  end)

  it("alternates, so that a drift is not taken for a difference", function()
    local clock = 0
    local function slowing()
      clock = clock + 1
      return {seconds = clock}
    end
    local rows = sbl.compare{{a = slowing}, {b = slowing},
      {half = function() return {seconds = slowing().seconds / 2} end}}
    assert.same({"unclear", "unclear", "faster"}, runs.column(rows, "verdict"))
    assert.same({"name", "seconds", "speedup", "speedup_lo", "speedup_hi", "verdict"},
      {table.unpack(rows.columns, 1, 6)})
    assert.near(2, rows[3].speedup, 0.02)
  end)

  it("gives no verdict on too few rounds", function()
    local row = sbl.compare{{a = runs.times{9}}, {b = runs.times{1}}, repeats = 5}[2]
    assert.same({9, "unclear"}, {row.speedup, row.verdict, row.speedup_lo})
  end)

  it("gives no verdict between a run that converged and one that did not", function()
    local graph = sbl.graph.load("kron:8")
    local row = sbl.compare{{whole = function() return graph:pagerank() end},
      {cut = function() return graph:pagerank{max_iterations = 1} end}, repeats = 15}[2]
    assert.same({"unclear", "only whole converged"}, {row.verdict, row.message, row.speedup})
  end)

  it("refuses a list that it cannot read", function()
    support.raises("argument", "two or more", sbl.compare, {a = print, b = print})
    support.raises("argument", "two or more", sbl.compare, {{a = print, b = print}, {c = print}})
    support.raises("argument", "are called", sbl.compare, {{a = print}, {a = print}})
  end)
end)

describe("a claim that one case is clear of the others", function()
  local study = require("sbl.study")
  local function claims(repeats, centre)
    local count = 0
    math.randomseed(2027)
    for _ = 1, 200 do
      local rows = sbl.sweep{inputs = {1}, axes = {{k = {1, centre}}, {same = {true}}}, repeats = repeats,
        run = function(p) return noisy(p.k)() end}
      local finding = study.fastest(study.summarize(rows, {baseline = "best"}), {"k"}, "the best")
      count = count + (finding:find("clear of every other") and 1 or 0)
    end
    return count
  end

  it("comes at most once in 20 on equal work, whatever the repeats", function()
    for _, repeats in ipairs({1, 2, 3, 4, 5, 8}) do assert.is_true(claims(repeats, 1 + 1e-9) <= 10, repeats) end
  end)

  it("comes where it is true", function()
    assert.equal(200, claims(5, 3))
  end)
end)
