-- Repeats a study of puzzlef/pagerank-cuda, which found 64 and 32 best on a V100.
local study = require("sbl.study")
local options = sbl.options{
  description = "At what in-degree should PageRank switch from a thread to a block for a vertex?",
  inputs = study.graphs{"kron:16"},
  {"degrees", sbl.pow2(2, study.default(1024, 128)), "the values of switch_degree"},
  {"limits", study.default(sbl.pow2(1, 1024), {1, 8, 64}), "the values of switch_limit"},
  {"repeats", study.default(5, 1), "runs of each case"},
}

local measured = sbl.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats,
  axes = {{switch_degree = options.degrees}, {switch_limit = options.limits}},
  run = function(p, graph)
    return graph:pagerank{
      kernel = "switched", switch_degree = p.switch_degree, switch_limit = p.switch_limit, verify = true,
    }
  end,
}

local summary = study.summarize(measured, {baseline = "best"})
study.conclude{
  name = "switch-point", measured = measured, summary = summary,
  finding = study.fastest(summary, {"switch_degree", "switch_limit"}, "each graph's best case"),
  plot = {kind = "heatmap", x = "switch_degree", y = "switch_limit", z = "relative",
    xlabel = "switch degree (in-edges)", ylabel = "switch limit (vertices)", zlabel = "time relative to the best"},
}
