-- Three ways to the ranks after a random batch: from uniform ranks, from the old ones, and outward from the change.
-- The times leave out the update itself.
local study = require("sbl.study")
local options = sbl.options{
  description = "After a batch of edges has changed, how much do the old ranks and a frontier save?",
  inputs = study.graphs{"web:17", "kron:16", "road:400"},
  {"fractions", study.default({1e-6, 1e-5, 1e-4, 1e-3, 1e-2}, {1e-3, 1e-1}), "the sizes of batch, as shares of edges"},
  {"insert", 0.8, "the share of a batch that is insertions"},
  study.repeats(),
}

local function load(name)
  local graph = sbl.graph.load(name)
  return {graph = graph, ranks = graph:pagerank{method = "fastest"}.ranks}
end

local measured = study.sweep{
  inputs = options.inputs, load = load, repeats = options.repeats, within = "fraction",
  axes = {{fraction = options.fractions}, {start = {"cold", "warm", "frontier"}}},
  run = function(p, old)
    local batch = old.graph:random_batch{fraction = p.fraction, insert = options.insert}
    local graph <close> = old.graph:update(batch)
    local result = graph:pagerank{method = "fastest", init = p.start ~= "cold" and old.ranks or nil,
      changed = p.start == "frontier" and batch or nil, verify = true}
    result.batch_edges = #batch.insert + #batch.delete
    return result
  end,
}
local is_rounded_up = measured:filter(function(row) return row.batch_edges == 1 and row.start == "cold" end)[2]

local summary = study.summarize(measured, {within = {"fraction"}, baseline = {start = "cold"}})
study.conclude{
  name = "dynamic", measured = measured, summary = summary,
  finding = study.fastest_of_each(summary, "fraction", {"start"}, "a cold start") ..
    (is_rounded_up and ";\nseveral batches are a single edge, as batch_edges in dynamic.csv shows" or ""),
  plot = {kind = "line", x = "fraction", y = "relative", by = "start", logx = 10, logy = 10,
    xlabel = "share of the edges in the batch", ylabel = "time relative to a cold start"},
}
