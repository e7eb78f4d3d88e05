-- Repeats a study of puzzlef/pagerank-cuda, which found 64 and 32 best on a V100.
local study = require("sbl.study")
local options = sbl.options{
  description = "At what in-degree should PageRank switch from a thread to a block for a vertex?",
  inputs = study.graphs{"kron:12", "uniform:11", "grid:64"},
  {"degrees", sbl.pow2(2, study.default(1024, 128)), "the values of switch_degree"},
  {"limits", study.default(sbl.pow2(1, 1024), {1, 8}), "the values of switch_limit"},
  study.repeats(),
}

local measured = study.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats,
  axes = {{switch_degree = options.degrees}, {switch_limit = options.limits}}, max_seconds = 8,
  run = function(p, graph)
    return graph:pagerank{
      kernel = "switched", switch_degree = p.switch_degree, switch_limit = p.switch_limit, verify = true,
    }
  end,
}

local summary, effects = study.summarize(measured, {baseline = "best"}), study.effects(measured)
study.conclude{
  name = "switch-point", measured = measured, summary = summary, effects = effects,
  finding = effects and study.matters(effects) or "every case failed: " .. measured[1].message,
  plot = {kind = "heatmap", x = "switch_degree", y = "switch_limit", z = "relative", best = "min",
    xlabel = "switch degree (in-edges)", ylabel = "switch limit (vertices)", zlabel = "time relative to the best"},
}
