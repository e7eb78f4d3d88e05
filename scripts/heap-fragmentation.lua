-- Fragmentation is the share of the slots, in the blocks that a class has taken, that hold no object.
-- `bitmap` and `system` set no slots aside for a class, so theirs is always 0.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "How many slots does wa-tor use at each step, and how many does the allocator hold?",
  {"size", 512, "the width, with a height of 1.25 times that"},
  {"steps", 500, "of the simulation"},
  {"bytes", "64MiB", "the heap"},
  {"allocators", {"soa", "scatter", "slab"}, "the allocators"},
}

local rows, means = {}, {}
for i, allocator in ipairs(options.allocators) do
  local series = sbl.remember(allocator, function()
    local steps = study.run(allocator, options.bytes, {workload = "wator", size = options.size, steps = options.steps})
    local plain = {}
    for k, row in ipairs(steps.series) do
      plain[k] = {row.fish + row.sharks, row.fish_slots + row.shark_slots, row.fragmentation}
    end
    return plain
  end)
  means[i] = {allocator = allocator, mean = 0, worst = 0}
  for k, counts in ipairs(series) do
    if i == 1 then rows[#rows + 1] = {step = k - 1, slots_of = "objects", slots = counts[1]} end
    rows[#rows + 1] = {step = k - 1, slots_of = allocator, slots = counts[2], fragmentation = counts[3]}
    means[i].mean = means[i].mean + counts[3] / #series
    means[i].worst = math.max(means[i].worst, counts[3])
  end
end

local summary = sbl.results(means, {"allocator", "mean", "worst"}):sort("mean")
study.conclude{
  name = "fragmentation", rows = sbl.results(rows, {"step", "slots_of", "slots", "fragmentation"}), shown = summary,
  finding = "wa-tor's fragmentation averages " .. study.enumerate(summary, function(row)
    return ("%.0f%% on %s"):format(100 * row.mean, row.allocator)
  end),
  plot = {kind = "line", x = "step", y = "slots", by = "slots_of", legend = "slots of", size = {6.5, 4}},
}
