-- Repeats a study of puzzlef/pagerank-cuda, which found that sorting does not pay on a V100.
local study = require("sbl.study")
local options = sbl.options{
  description = "Does it pay to sort vertices, or each vertex's edges, by in-degree?",
  inputs = study.graphs{"kron:17", "uniform:17"},
  {"kernels", {"thread", "block", "switched"}, "the kernels"},
  study.repeats(),
}

local orders, sorts = {"none", "asc", "desc"}, {"sort_vertices", "sort_edges"}
local measured = study.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats, within = "kernel",
  axes = {{kernel = options.kernels}, {sort_vertices = orders}, {sort_edges = orders}},
  run = function(p, graph)
    return graph:pagerank{kernel = p.kernel, sort_vertices = p.sort_vertices, sort_edges = p.sort_edges, verify = true}
  end,
}

local summary = study.summarize(measured,
  {within = {"kernel"}, baseline = {sort_vertices = "none", sort_edges = "none"}})
study.conclude{
  name = "sorting", measured = measured, summary = summary, effects = study.effects(measured, sorts),
  finding = study.matters_to_each(measured, "kernel", sorts) ..
    ";\nthese figures leave out the sorting itself, which is in setup_seconds",
  plot = {kind = "bar", x = "sort_vertices", y = "relative", by = "sort_edges", panel = "kernel", reference = 1,
    xlabel = "order of vertices", legend = "order of edges", ylabel = "time relative to unsorted",
    size = {7, 2.3}, font_size = 8},
}
