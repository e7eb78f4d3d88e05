-- Bytes are counted as STREAM counts them, each array once. Each kind is tried in two ways, such as
-- with and without stores that bypass the cache, and the better counts.
local study = require("sbl.study")
local options = sbl.options{
  description = "What are this machine's ceilings for reading, writing, copying and the triad?",
  {"size", "", "of each array; by default 4 to 16 times the caches"},
  {"runs", 5, "of which the best counts"},
  {"repeats", 3, "of that, for the error bars"},
}

local kinds = {"read", "write", "copy", "triad", study.on_gpu() and "upload" or nil}
local measured = sbl.sweep{
  axes = {{kind = kinds}}, repeats = options.repeats,
  run = function(p)
    return sbl.bandwidth{kind = p.kind, bytes = options.size ~= "" and options.size or nil, nruns = options.runs}
  end,
}
assert(measured[1].status == "ok", measured[1].message)
for ending, opposite in pairs({_lo = "_hi", _hi = "_lo"}) do
  measured = measured:derive("bandwidth" .. ending, function(row)
    return row["seconds" .. opposite] and row.bytes / row["seconds" .. opposite]
  end)
end

study.report{
  name = "bandwidth", rows = measured, shown = measured:select{"kind", "status", "bytes", "seconds", "bandwidth"},
  finding = "the ceilings in GB/s are " .. study.enumerate(measured, function(row)
    return (row.bandwidth and ("%.4g"):format(row.bandwidth / 1e9) or row.status) .. " for " .. row.kind
  end),
  plot = {kind = "bar", x = "kind", y = "bandwidth"},
}
