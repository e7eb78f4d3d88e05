-- Time to converged ranks on a graph that has no cached layout, so each time includes the set-up.
local study = require("sbl.study")
local options = sbl.options{
  description = "Which method gives converged ranks soonest, set-up included?",
  inputs = study.graphs{"web:17", "kron:16", "road:400"},
  {"tolerance", 1e-6, "the tolerance; under 1e-6, the ranks are f64"},
  study.repeats(),
}

local measured = study.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats,
  axes = {{method = {"power", "gauss_seidel", "fastest"}}},
  run = function(p, graph)
    local fresh <close> = graph:to(graph.device)
    local result = fresh:pagerank{method = p.method, tolerance = options.tolerance, verify = true,
      dtype = options.tolerance < 1e-6 and "f64" or nil} -- f32 may never get there
    if not result.converged then
      error(("%s did not converge in %d iterations; raise --tolerance"):format(p.method, result.iterations), 0)
    end
    result.seconds = result.seconds + result.setup_seconds
    return result
  end,
}

local summary = study.summarize(measured, {baseline = {method = "power"}})
study.conclude{
  name = "methods", measured = measured, summary = summary, finding = study.fastest(summary, {"method"}, "power"),
  plot = {kind = "bar", x = "method", y = "relative", ylabel = "time relative to power", labels = true},
}
