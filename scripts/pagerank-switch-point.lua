-- Repeats a study of puzzlef/pagerank-cuda, which found 64 and 32 best on a V100.
local options = sbl.options{
  description = "At what in-degree should PageRank switch from a thread to a block for a vertex?",
  inputs = {default = {"kron:16"}, help = "graph files, or kron:S, uniform:S or grid:N"},
  {"degrees", sbl.pow2(2, 1024), "the values of switch_degree"},
  {"limits", sbl.pow2(1, 1024), "the values of switch_limit"},
  {"repeats", 5, "runs of each case"},
}

local results = sbl.sweep{
  inputs = options.inputs,
  load = sbl.graph.load,
  axes = {{switch_degree = options.degrees}, {switch_limit = options.limits}},
  repeats = options.repeats,
  run = function(p, graph)
    return graph:pagerank{
      kernel = "switched", switch_degree = p.switch_degree, switch_limit = p.switch_limit, verify = true,
    }
  end,
}
results:save(sbl.out("switch-point.csv"))

print(sbl.results(results, {"input", "switch_degree", "switch_limit", "status", "seconds", "iterations", "error"}))
local best = results:best("seconds")
print(("\nThe fastest case is switch_degree = %d, switch_limit = %d, at %.3g s on %s (%s)."):format(
  best.switch_degree, best.switch_limit, best.seconds, best.input, best.device))
