-- In DynaSOAr's paper, mallocMC fits about 35% of the wa-tor that DynaSOAr does.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "What is the largest problem that each allocator fits in a given heap?",
  {"workload", "wator", "wator, nbody or scalability"},
  {"bytes", "8MiB", "the heap"},
  {"most", 2048, "the largest size to try; " .. study.SIZE_HELP},
  {"step", 4, "the precision"},
  {"steps", 80, "of wator and nbody"},
  {"allocators", {"soa", "bitmap", "scatter", "scatter+coalesce", "slab", "system"}, "the allocators"},
}

local rows = {}
for i, allocator in ipairs(options.allocators) do
  local found = sbl.bisect{
    name = allocator, lo = options.step, hi = options.most, step = options.step, find = "greatest",
    run = function(size)
      return study.run(allocator, options.bytes, {workload = options.workload, size = size, steps = options.steps})
    end,
  }
  local size = found.pass
  rows[i] = {allocator = allocator, status = size and "ok" or "oom", size = size, fails_at = found.fail,
    problem = size and (options.workload == "wator" and size * (size * 5 // 4) or size), monotone = found.monotone}
end

local unit = ({wator = "cells", nbody = "bodies", scalability = "objects a thread"})[options.workload]
local largest = sbl.results(rows, {"allocator", "status", "size", "fails_at", "problem", "monotone"})
  :sort("problem", {descending = true})
study.conclude{
  name = "capacity", rows = largest,
  finding = ("%s in %s has %s"):format(options.workload, options.bytes, study.enumerate(largest, function(row)
    return ("%s%d %s on %s"):format(row.fails_at and "" or "at least ", row.problem or 0, unit, row.allocator)
  end)),
  plot = {kind = "bar", x = "allocator", y = "problem", ylabel = "largest problem (" .. unit .. ")", size = {7, 3.6}},
}
