-- The index-buffer model: target[i] = source[index[i]], or its mirror. `bandwidth` counts the elements
-- read and written, and `actual_bandwidth` the indices too.
local study = require("sbl.study")
local options = sbl.options{
  description = "How does the bandwidth of a gather or scatter through a buffer of indices fall with its sparsity?",
  {"kernel", "gather", "or scatter"},
  {"sparsity", {1, 2, 4, 8, 16}, "one element in this many is moved"},
  {"size", "64MB", "of the dense side"},
  {"length", 0, "the same in elements, in place of --size"},
  {"passes", 1, "over the sparse side, at most the sparsity"},
  {"runs", 10, "after a warm-up"},
  {"verify", false, "check each result"},
}

local length, rows, best = options.length ~= 0 and options.length or sbl.bytes(options.size) // 8, {}, {}
local function config_for(sparsity)
  return {kernel = options.kernel, sparsity = sparsity, length = length, passes = options.passes,
    nruns = options.runs, verify = options.verify}
end
for _, sparsity in ipairs(options.sparsity) do sbl.spatter.footprint(config_for(sparsity)) end -- which checks it

for i, sparsity in ipairs(options.sparsity) do
  local result = sbl.remember("sparsity " .. sparsity, function()
    local ok, outcome = pcall(sbl.spatter.run, config_for(sparsity))
    if ok then return outcome end
    local fault = outcome --[[@as sbl.Error]]
    return fault.kind == "oom" and i > 1 and {runs = {}, message = fault.message} or error(fault, 0)
  end)
  for run, seconds in ipairs(result.runs) do
    rows[#rows + 1] = {sparsity = sparsity, run = run, status = "ok", source_bytes = result.source_bytes,
      target_bytes = result.target_bytes, index_bytes = result.index_bytes, seconds = seconds,
      bandwidth = result.bytes / seconds, actual_bandwidth = (result.bytes + result.index_bytes) / seconds}
  end
  rows[#rows + 1] = result.message and {sparsity = sparsity, status = "oom", message = result.message}
  for _, counting in ipairs({"bandwidth", "actual_bandwidth"}) do
    best[#best + 1] = {sparsity = sparsity, counting = counting, status = result.message and "oom" or "ok",
      bandwidth = result[counting]}
  end
end

local measured = sbl.results(rows, {"sparsity", "run", "status", "source_bytes", "target_bytes", "index_bytes",
  "seconds", "bandwidth", "actual_bandwidth", rows[#rows].message and "message"})
if #options.sparsity == 1 then
  print(measured)
  return study.save{name = "gather", rows = measured}
end
local drawn = sbl.results(best)
local fitted = drawn:filter(function(row) return study.is_ok(row) and row.counting == "bandwidth" end)
study.report{
  name = "gather", rows = measured, drawn = drawn,
  shown = drawn:pivot{rows = "sparsity", columns = "counting", values = "bandwidth"},
  finding = ("the best run moves %.3g GB/s at sparsity %d, and %.3g at %d")
    :format(fitted[1].bandwidth / 1e9, fitted[1].sparsity, fitted[#fitted].bandwidth / 1e9, fitted[#fitted].sparsity),
  plot = {kind = "line", x = "sparsity", y = "bandwidth", by = "counting", size = {6.5, 4}},
}
