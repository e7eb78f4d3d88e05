-- In DynaSOAr's paper, mallocMC fits about 35% of the wa-tor that DynaSOAr does.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "What is the largest problem that each allocator fits in a given heap?",
  {"workload", "wator", "wator, nbody or scalability"},
  {"bytes", "8MiB", "the heap"},
  {"most", 0, "the largest size to try, or 0 for one that cannot fit; " .. study.SIZE_HELP},
  {"step", 4, "the precision"},
  {"steps", 80, "of wator and nbody"},
  {"allocators", study.WITH_COALESCE, "the allocators"},
}

-- A cell of wa-tor starts with 30 bytes of animals, a body has 32, and scalability has 16,384 threads.
local bytes = sbl.bytes(options.bytes)
local too_large = ({wator = math.sqrt(bytes / 30), nbody = bytes / 24})[options.workload] or bytes / (1 << 19)
local most = options.most > 0 and options.most or math.ceil(too_large) + 2 * options.step

local rows = {}
for i, allocator in ipairs(options.allocators) do
  local found = sbl.bisect{
    name = allocator, lo = options.step, hi = most, step = options.step, find = "greatest",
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
study.report{
  name = "capacity", rows = largest,
  finding = ("%s in %s has %s"):format(options.workload, options.bytes, study.enumerate(largest, function(row)
    return ("%s%d %s on %s"):format(row.fails_at and "" or "at least ", row.problem or 0, unit, row.allocator)
  end)),
  plot = {kind = "bar", x = "allocator", y = "problem", ylabel = "largest problem (" .. unit .. ")", size = {7, 3.6}},
}
