-- In f32, csr takes 8 bytes an entry and dense 4 an element, so their memory should cross at one half.
local study = require("sbl.study")
local options = sbl.options{
  description = "At what density does a dense array overtake csr, in memory and in the time of a product?",
  {"size", 4096, "of the square matrix"},
  {"width", 64, "of the dense matrix that it multiplies"},
  {"dtype", "f32", "or f64"},
  {"step", 0.01, "the precision"},
  {"repeats", 9, "runs of each product"},
}

local shape, dtype = {options.size, options.size}, options.dtype
local RIGHT_SHAPES = {spmv = {options.size}, spmm = {options.size, options.width}}

-- What csr needs, over what its dense form needs.
local function ratio(measure, density)
  local sparse <close> = sbl.sparse.random{shape = shape, density = density, dtype = dtype}
  local dense <close> = sparse:tostype("dense")
  if measure == "memory" then return sparse.bytes / dense.bytes end
  local right <close> = sbl.random(RIGHT_SHAPES[measure], {dtype = dtype})
  local out <close> = sbl.dot(dense, right)
  return sbl.compare{
    {csr = function() return sbl[measure](sparse, right, {out = out}) end},
    {dense = function() sbl.dot(dense, right, {out = out}) end},
    repeats = options.repeats,
  }[2].speedup
end

local measures, crossings = {"memory", "spmv", "spmm"}, {}
for i, measure in ipairs(measures) do
  local found = sbl.bisect{name = measure, lo = options.step, hi = 1, step = options.step, find = "greatest",
    run = function(density) return ratio(measure, density) < 1 end}
  crossings[i] = {measure = measure, csr_wins_up_to = found.pass, dense_wins_from = found.fail,
    monotone = found.monotone}
end

local curves = sbl.sweep{
  axes = {{measure = measures}, {density = sbl.pow2(1 / 512, 1)}},
  run = function(p) return {ratio = ratio(p.measure, p.density)} end,
}:select{"measure", "density", "status", "ratio"}

local shown = sbl.results(crossings, {"measure", "csr_wins_up_to", "dense_wins_from", "monotone"})
shown:save(sbl.out("crossover-summary.csv"))
study.report{
  name = "crossover", rows = curves, shown = shown,
  finding = "dense wins " .. study.enumerate(shown, function(row)
    if not row.dense_wins_from then return "at no density in " .. row.measure end
    return ("from a density of %s%g in %s%s"):format(row.csr_wins_up_to and "" or "at most ", row.dense_wins_from,
      row.measure, row.monotone and "" or " (roughly: nearby densities disagreed)")
  end),
  plot = {kind = "line", x = "density", y = "ratio", by = "measure", logx = 10, logy = 10, ylabel = "csr over dense",
    size = {6.5, 4}},
}
