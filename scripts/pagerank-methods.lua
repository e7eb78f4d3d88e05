-- Time to converged ranks on a graph that has no cached layout, so each time includes the set-up.
local study = require("sbl.study")
local options = sbl.options{
  description = "Which method gives converged ranks soonest, set-up included?",
  inputs = study.graphs{"web:17", "kron:16", "road:400"},
  {"tolerance", 1e-6, "the tolerance"},
  study.repeats(),
}

local measured = study.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats,
  axes = {{method = {"power", "gauss_seidel", "fastest"}}},
  run = function(p, graph)
    local fresh <close> = graph:to(graph.device)
    local result = fresh:pagerank{method = p.method, tolerance = options.tolerance, verify = true}
    result.seconds = result.seconds + result.setup_seconds
    return result
  end,
}

local summary = study.summarize(measured, {baseline = {method = "power"}})
study.conclude{
  name = "methods", measured = measured, summary = summary, finding = study.fastest(summary, {"method"}, "power"),
  plot = {kind = "bar", x = "method", y = "relative", ylabel = "time relative to power", labels = true},
}
