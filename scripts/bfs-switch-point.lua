-- The thresholds of direction-optimizing search, for which gapbs has 15 and 18. It starts at the vertex with the most
-- out-edges.
local study = require("sbl.study")
local options = sbl.options{
  description = "When should breadth-first search turn bottom-up, and when back?",
  inputs = study.graphs{"web:17", "kron:16", "road:400"},
  {"alphas", study.default({1, 4, 15, 64, 256, 1024}, {1, 15}), "the values of alpha"},
  {"betas", study.default({1, 4, 18, 64, 256, 1024}, {1, 18}), "the values of beta"},
  study.repeats(),
}

local function load(name)
  local graph = sbl.graph.load(name)
  return {graph = graph, source = graph:top(graph:degrees("out"), 1)[1].id}
end

local measured = study.sweep{
  inputs = options.inputs, load = load, repeats = options.repeats, max_seconds = 8,
  axes = {{alpha = options.alphas}, {beta = options.betas}},
  run = function(p, on) return on.graph:bfs{source = on.source, alpha = p.alpha, beta = p.beta, verify = true} end,
}

local summary, effects = study.summarize(measured, {baseline = "best"}), study.effects(measured)
study.conclude{
  name = "switch-point", measured = measured, summary = summary, effects = effects,
  finding = effects and study.matters(effects) or "every case failed: " .. measured[1].message,
  plot = {kind = "heatmap", x = "alpha", y = "beta", z = "relative", best = "min",
    zlabel = "time relative to the best"},
}
