-- Narrow buckets leave threads idle, and wide ones relax an edge many times. Each delta is a multiple of the graph's
-- mean weight, so that graphs can be compared. It starts at the vertex with the most out-edges.
local study = require("sbl.study")
local options = sbl.options{
  description = "How wide should the buckets of delta-stepping be?",
  inputs = study.graphs{"web:17", "kron:16", "road:400"},
  {"deltas", study.default({0.001, 0.01, 0.1, 1, 10, 100}, {0.1, 10}), "the values of delta, in mean weights"},
  {"unweighted", false, "give each edge a weight of 1"},
  study.repeats(),
}

local function load(name)
  local is_loaded, graph = pcall(sbl.graph.load, name, {weighted = not options.unweighted})
  if not is_loaded then
    error(tostring(graph):find("needs a third column") and name .. " has no weights; pass --unweighted" or graph, 0)
  end
  local weights <close> = graph:matrix{device = "cpu"}
  return {graph = graph, source = graph:top(graph:degrees("out"), 1)[1].id,
    mean_weight = weights:sum() > 0 and weights:sum() / graph.edges or 1}
end

local measured = study.sweep{
  inputs = options.inputs, load = load, repeats = options.repeats, max_seconds = 8,
  axes = {{width = options.deltas}},
  run = function(p, on) return on.graph:sssp{source = on.source, delta = p.width * on.mean_weight, verify = true} end,
}

local summary, effects = study.summarize(measured, {baseline = "best"}), study.effects(measured)
study.conclude{
  name = "delta", measured = measured, summary = summary, effects = effects,
  finding = effects and study.matters(effects) or "every case failed: " .. measured[1].message,
  drawn = measured:normalize{column = study.cost(), baseline = "best", within = "input"},
  plot = {kind = "line", x = "width", y = "relative", by = "input", logx = 10, logy = 10,
    xlabel = "delta (mean weights)", ylabel = "time relative to each graph's best"},
}
