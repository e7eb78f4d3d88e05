-- Fragmentation is the share of the slots, in the blocks that a class has taken, that hold no object.
-- `bitmap` and `system` set no slots aside for a class, so theirs is always 0.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "How many slots does wa-tor use at each step, and how many does the allocator hold?",
  {"size width", 512, "of the grid"},
  {"height", 0, "of the grid, or 0 for 1.25 times its width"},
  {"steps", 500, "of the simulation"},
  {"bytes", "64MiB", "the heap"},
  {"allocators", {"soa", "soa+defragment", "scatter", "slab"}, "the allocators"},
}

local problem = {workload = "wator", size = options.size, height = options.height, steps = options.steps}
local rows, means = {}, {}
for i, allocator in ipairs(options.allocators) do
  local series = sbl.remember(allocator, function()
    local fits, run = pcall(study.run, allocator, options.bytes, problem)
    if not fits and run.kind ~= "oom" then error(run, 0) end
    local plain = {}
    for k, row in ipairs(fits and run.series or {}) do
      plain[k] = {row.fish, row.fish_slots, row.sharks, row.shark_slots, row.fragmentation}
    end
    return plain
  end)
  local summary, is_first = {allocator = allocator, status = series[1] and "ok" or "oom"}, #rows == 0
  for k, counts in ipairs(series) do
    local fish, fish_slots, sharks, shark_slots, fragmentation = table.unpack(counts)
    if is_first then rows[#rows + 1] = {step = k - 1, slots_of = "objects", slots = fish + sharks} end
    rows[#rows + 1] = {step = k - 1, slots_of = allocator, slots = fish_slots + shark_slots,
      fragmentation = fragmentation, fish = fish, fish_slots = fish_slots, sharks = sharks, shark_slots = shark_slots}
    summary.mean = (summary.mean or 0) + fragmentation / #series
    summary.worst = math.max(summary.worst or 0, fragmentation)
  end
  means[i] = summary
end

local summary = sbl.results(means, {"allocator", "status", "mean", "worst"}):sort("mean")
study.report{
  name = "fragmentation", shown = summary,
  rows = sbl.results(rows,
    {"step", "slots_of", "slots", "fragmentation", "fish", "fish_slots", "sharks", "shark_slots"}),
  finding = "wa-tor's fragmentation averages " .. study.enumerate(summary, function(row)
    return (row.mean and ("%.0f%%"):format(100 * row.mean) or "an unknown share (oom)") .. " on " .. row.allocator
  end),
  plot = {kind = "line", x = "step", y = "slots", by = "slots_of", legend = "slots of", size = {6.5, 4}},
}
