-- Repeats studies of puzzlef/pagerank-cuda. It uses f64, in which every tolerance here can be met.
local study = require("sbl.study")
local options = sbl.options{
  description = "How do damping, tolerance and norm change the work that PageRank does?",
  inputs = study.graphs{"kron:15", "grid:200"},
  {"dampings", {0.5, 0.75, 0.85, 0.95}, "the damping factors"},
  {"tolerances", {1e-4, 1e-6, 1e-8, 1e-10}, "the tolerances"},
  study.repeats(),
}

local measured = study.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats, within = {"damping", "tolerance"},
  axes = {{norm = {"l1", "l2", "linf"}}, {damping = options.dampings}, {tolerance = options.tolerances}},
  run = function(p, graph)
    return graph:pagerank{
      norm = p.norm, damping = p.damping, tolerance = p.tolerance, dtype = "f64", max_iterations = 5000, verify = true,
    }
  end,
}

local summary = study.summarize(measured, {within = {"damping", "tolerance"}, baseline = {norm = "l1"}})
local by_norm = summary:group{by = "norm", geomean = "relative"}
local finding = "some cases failed, so the norms cannot be compared"
if by_norm[2].relative and by_norm[3].relative then
  finding = ("stopping by l2 takes %.3g and by linf %.3g times as %s as by l1; " ..
    "the cases take %.3g to %.3g iterations, and %d of %d converged")
    :format(by_norm[2].relative, by_norm[3].relative, study.counts_sectors() and "many sectors" or "long",
      summary:best("iterations").iterations, summary:best("iterations", {max = true}).iterations,
      #measured:filter(function(row) return row.converged end), #measured)
end
study.conclude{
  name = "convergence", measured = measured, summary = summary, effects = study.effects(measured), finding = finding,
  plot = {kind = "line", x = "tolerance", y = "iterations", by = "damping", panel = "norm", logx = 10, logy = 10,
    size = {7, 2.3}, font_size = 8},
}
