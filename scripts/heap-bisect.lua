-- DynaSOAr's authors found by hand that wa-tor needs between 245 and 261 MiB. That problem is
-- --size 2048 --steps 500.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "What is the smallest heap in which each allocator can run a workload?",
  {"workload", "wator", table.concat(study.APPLICATIONS, ", ") .. " or scalability"},
  {"size width", 384, study.SIZE_HELP},
  {"height", 0, study.HEIGHT_HELP},
  {"steps", 80, "of the simulation"},
  {"allocators", study.WITH_DEFRAGMENT, "the allocators; scatter+coalesce merges a warp's requests"},
  {"most", "1GiB", "the largest heap to try"},
  {"step", "128KiB", "the precision"},
  {"trials", 1, "runs that a size must pass"},
}

assert(sbl.bytes(options.most) > sbl.bytes(options.step), "--most must be above --step")
local on_gpu, rows = study.on_gpu(), {}
for i, allocator in ipairs(options.allocators) do
  local found = sbl.bisect{
    name = allocator, lo = options.step, hi = options.most, step = options.step, find = "least",
    trials = options.trials, isolate = on_gpu and allocator == "system",
    run = function(bytes) return study.run(allocator, bytes, options) end,
  }
  found.pass, found.fail = study.true_sizes(allocator, found)
  rows[i] = {allocator = allocator, status = found.pass and "ok" or "oom", monotone = found.monotone,
    mib = found.pass and found.pass / study.MIB, bytes = found.pass, fails_at = found.fail, probes = #found.probes}
end

local size, height = study.extent(options)
local smallest = sbl.results(rows, {"allocator", "status", "mib", "bytes", "fails_at", "monotone", "probes"})
  :sort("mib")
study.report{
  name = "bisect", rows = smallest,
  finding = ("%s of size %d%s needs %s"):format(options.workload, size, height and " by " .. height or "",
    study.enumerate(smallest, function(row)
      local needed = row.mib and ("%s%.4g MiB"):format(row.fails_at and "" or "at most ", row.mib)
      return ("%s on %s"):format(needed or ("over " .. options.most), row.allocator)
    end)),
  plot = {kind = "bar", x = "allocator", y = "mib", ylabel = "smallest heap (MiB)"},
}
