-- In DynaSOAr's paper, 16,384 threads get 992 objects each in 1,011 MiB, and with mallocMC 512 in 1 GiB.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "How does the time to allocate and free grow with the objects, up to a full heap?",
  {"bytes", "1GiB", "the heap"},
  {"threads", 16384, "logical threads"},
  {"counts", {16, 64, 128, 256, 384, 496, 640, 768, 896, 992, 1012, 1024}, "objects of 64 bytes a thread"},
  {"allocators", study.WITH_COALESCE, "the allocators"},
  {"repeats", 3, "runs of each case"},
}

local measured = sbl.sweep{
  axes = {{allocator = options.allocators}, {per_thread = options.counts}}, repeats = options.repeats,
  run = function(p)
    return study.run(p.allocator, options.bytes,
      {workload = "scalability", size = p.per_thread, threads = options.threads})
  end,
}

local fitted = measured:filter(study.is_ok)
local most = fitted:group{by = {"allocator"}, max = "per_thread"}:sort("per_thread", {descending = true})
study.report{
  name = "scalability", rows = measured,
  shown = #fitted > 0 and measured:pivot{rows = "per_thread", columns = "allocator", values = "seconds"} or nil,
  finding = #fitted == 0 and "no case fitted in " .. options.bytes or
    ("the table has seconds, and the most objects a thread that fitted in %s were %s"):format(options.bytes,
    study.enumerate(most, function(row) return ("%d on %s"):format(row.per_thread, row.allocator) end)),
  plot = {kind = "line", x = "per_thread", y = "seconds", by = "allocator", logy = true, logx = false,
    xlabel = "objects a thread", size = {6.5, 4}},
}
