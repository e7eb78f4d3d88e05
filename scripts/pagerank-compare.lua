-- Repeats a study of puzzlef/pagerank-cuda, in which `switched` was ahead of nvGraph on a V100, at
-- 22 to 95 billion edges a second. The reference is serial and in f64; the others are in f32.
local study = require("sbl.study")
local options = sbl.options{
  description = "How do the PageRank kernels compare with the serial reference, and with cuSPARSE?",
  inputs = study.graphs{"kron:18", "uniform:18", "grid:700"},
  study.repeats(),
}

local kernels = sbl.remember("kernels", function() return sbl.kernels("pagerank") end)
local measured = study.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats,
  axes = {{kernel = kernels}},
  run = function(p, graph) return graph:pagerank{kernel = p.kernel, verify = true} end,
}

if not study.counts_sectors() then measured = study.add_ceiling(measured) end
local baseline = study.counts_sectors() and "thread" or "reference"
local summary = study.summarize(measured, {baseline = {kernel = baseline}})
study.conclude{
  name = "compare", measured = measured, summary = summary:sort("relative", {descending = true}),
  finding = study.fastest(summary, {"kernel"}, baseline == "thread" and baseline or "the reference"),
  plot = {kind = "bar", x = "kernel", y = "relative", ylabel = "time relative to " .. baseline, labels = true,
    size = {6, 3.6}},
}
