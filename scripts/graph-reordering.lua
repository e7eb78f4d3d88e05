-- A new order repays its cost after reorder_seconds / (the old solve's seconds - the new one's) solves.
local study = require("sbl.study")
local options = sbl.options{
  description = "Does reordering the vertices speed PageRank up, and how many solves repay it?",
  inputs = study.graphs{"web:17", "kron:16", "road:400"},
  {"shuffle", false, "start from a random order, as of a graph that has lost its own"},
  study.repeats(),
}

local function load(name)
  local graph = sbl.graph.load(name)
  return options.shuffle and graph:reorder("random", {seed = 0}) or graph
end

local measured = study.sweep{
  inputs = options.inputs, load = load, repeats = options.repeats,
  axes = {{order = {"none", "degree", "rcm", "random"}}},
  run = function(p, graph)
    local ordered <close> = graph:to(graph.device) -- with no cached forms, which would make reordering seem cheaper
    if p.order == "none" then return ordered:pagerank{verify = true} end
    local reordered
    local timing = sbl.time(function() reordered = ordered:reorder(p.order) end, {repeats = 1, warmup = 0})
    local result = reordered:pagerank{verify = true}
    reordered:close()
    result.reorder_seconds = timing.seconds
    return result
  end,
}

local unordered, repaid = {}, {}
for _, row in ipairs(measured) do
  if row.order == "none" then unordered[row.input] = row end
end
measured = measured:derive("solves_to_repay", function(row)
  local before = unordered[row.input]
  -- Only a gain that is clear of the noise counts, and that takes the confidence of four runs.
  if study.counts_sectors() or not (row.reorder_seconds and before.seconds_lo) then return nil end
  if row.confidence < study.LEAST_CONFIDENCE or row.seconds_hi >= before.seconds_lo then return nil end
  return math.ceil(row.reorder_seconds / (before.seconds - row.seconds))
end)
for _, row in ipairs(measured) do
  if row.solves_to_repay then
    repaid[#repaid + 1] = ("%s on %s after %d"):format(row.order, row.input, row.solves_to_repay)
  end
end

local summary = study.summarize(measured, {baseline = {order = "none"}})
local baseline = options.shuffle and "the shuffled order" or "the graph's own order"
local repayment = repaid[1] and ";\nsolves repay " .. table.concat(repaid, ", ") or ";\nno order is clearly repaid"
study.conclude{
  name = "reordering", measured = measured, summary = summary,
  finding = study.fastest(summary, {"order"}, baseline) .. (study.counts_sectors() and "" or repayment),
  plot = {kind = "bar", x = "order", y = "relative", ylabel = "time of a solve, relative to " .. baseline,
    labels = true},
}
