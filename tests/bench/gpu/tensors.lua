-- MTTKRP: auto beside BLCO's own rule of choice and other settings, and streaming beside the link from the host.
local gpu = dofile(arg[0]:match("^.*/") .. "../support/gpu.lua")

local SHAPES = gpu.is_emulated and {"6x5x7"} or {"12092x9184x28818", "183x24x1140x1717", "1000000x1200000x900000"}
local ENTRIES = gpu.is_emulated and 50 or 3e7
local SETTINGS = {{kernel = "auto"}, {kernel = "register"}, {kernel = "hierarchical"}, {kernel = "atomic"},
  {kernel = "batched", packed = false}, {kernel = "batched", packed = true}, {kernel = "batched", waves = 1},
  {kernel = "batched", waves = 16}, {kernel = "hierarchical", partitions = 1}}
local STREAMED = {{stream = true, streams = 2}, {stream = true, streams = 4}, {stream = true, streams = 8}}

local ratios, shares = {}, {}
for _, shape in ipairs(SHAPES) do
  local tensor <close> = sbl.tensor.load(("zipf:%s:%d"):format(shape, ENTRIES))
  for _, rank in ipairs({16, 32}) do
    local factors, ours, theirs, winners = tensor:random_factors(rank), 0, 0, {}
    for mode, length in ipairs(tensor.dims) do
      local expected <close> = tensor:mttkrp(factors, mode, {kernel = "atomic"}).output
      local function multiply(options) return tensor:mttkrp(factors, mode, options) end
      local function check(result) assert(sbl.allclose(result.output, expected, {rtol = 1e-9}), "it differs") end
      local label = ("%s, rank %d, mode %d"):format(shape, rank, mode)
      local found = gpu.compare(label, gpu.cases(multiply, SETTINGS), check)
      ours, theirs = ours + found.auto.seconds, theirs + found[length <= 100 and "hierarchical" or "register"].seconds
      shares[#shares + 1], winners[mode] = found.auto.of_copy, gpu.best(found, "").name
      if #ratios == 0 and mode == tensor.order then
        local best = gpu.best(gpu.compare(label, gpu.cases(multiply, STREAMED), check), "")
        local link = sbl.bandwidth{kind = "upload", bytes = gpu.is_emulated and "4KiB" or "512MiB"}.bandwidth
        gpu.report("mttkrp: %s at %.0f%% of the host link (target 90)", best.name,
          100 * best.bytes_streamed / best.seconds / link)
      end
    end
    ratios[#ratios + 1] = theirs / ours
    gpu.report("%s, rank %d: the best by mode: %s", shape, rank, table.concat(winners, "; "))
  end
end
gpu.report("mttkrp: auto is %.2f times BLCO's rule (geometric mean), from %.2f to %.2f", gpu.geometric_mean(ratios))
gpu.report("mttkrp: auto moves its least bytes at %.2f of a copy, from %.2f to %.2f", gpu.geometric_mean(shares))
gpu.finish()
