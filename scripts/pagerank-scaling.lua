-- Repeats a study of puzzlef/pagerank-cuda, which found no gain in scaling on a V100.
local study = require("sbl.study")
local options = sbl.options{
  description = "Does rescaling the ranks after each iteration make PageRank converge sooner?",
  inputs = study.graphs{"kron:18", "uniform:18", "grid:500"},
  {"kernel", "auto", "the kernel"},
  study.repeats(),
}

local measured = study.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats, within = "norm",
  axes = {{norm = {"l1", "l2", "linf"}}, {scaling = {"none", "l1", "l2"}}},
  run = function(p, graph)
    return graph:pagerank{kernel = options.kernel, norm = p.norm, scaling = p.scaling, verify = true}
  end,
}

local summary = study.summarize(measured, {within = {"norm"}, baseline = {scaling = "none"}})
study.conclude{
  name = "scaling", measured = measured, summary = summary,
  finding = study.matters_to_each(measured, "norm", {"scaling"}),
  plot = {kind = "bar", x = "norm", y = "relative", by = "scaling", reference = 1,
    xlabel = "convergence norm", ylabel = "time relative to no scaling"},
}
