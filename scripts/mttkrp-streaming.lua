-- A streamed run is bound by the link from the host, so the best it can do is to keep that busy.
local study = require("sbl.study")
local options = sbl.options{
  description = "How does the block size change MTTKRP on a tensor that is streamed to a GPU under a memory limit?",
  inputs = {default = {"zipf:12092x9184x28818:2e7"}, help = study.TENSORS_HELP},
  {"share", 0.25, "of the tensor's size that the limit allows, beside the factors"},
  {"sizes", sbl.pow2(1 << 12, 1 << 20), "the block sizes, in entries"},
  {"streams", 4, "buffers, each with its stream"},
  {"rank", 16, "of the factors"},
  {"mode", 1, "from 1"},
  study.repeats(),
}

local measured = study.sweep{
  inputs = options.inputs, axes = {{max_block_size = options.sizes}},
  repeats = options.repeats, warmup = 1,
  load = function(path)
    sbl.memory.limit(nil)
    local tensor = sbl.tensor.load(path)
    local on = {tensor = tensor, factors = tensor:random_factors(options.rank)}
    on.out = assert(on.factors[options.mode], "the tensor has no such mode") * 0
    collectgarbage()
    sbl.memory.limit(sbl.memory.live() + math.ceil(options.share * tensor.bytes))
    return on
  end,
  run = function(p, on)
    local result = on.tensor:mttkrp(on.factors, options.mode,
      {stream = true, streams = options.streams, max_block_size = p.max_block_size, out = on.out})
    return {seconds = result.seconds, block_size = result.block_size,
      bandwidth = result.bytes_streamed / result.seconds}
  end,
}

measured:save(sbl.out("streaming-all.csv"))

-- A size that the limit or the tensor cut down is a smaller size over again.
local distinct = measured:filter(function(row) return row.status ~= "ok" or 2 * row.block_size > row.max_block_size end)
local ok = measured:filter(function(row) return row.status == "ok" end)
local best = #ok > 0 and ok:best("bandwidth", {max = true})
study.report{
  name = "streaming", rows = #distinct > 0 and distinct or measured,
  finding = best and ("blocks of %s entries stream fastest, at %.3g GB/s")
    :format(best.block_size or ("at most %d"):format(best.max_block_size), best.bandwidth / 1e9) or
    ("nothing could be streamed: " .. measured[1].message),
  plot = {kind = "line", x = "block_size", y = "bandwidth", by = "input", logx = 2, size = {7, 4}},
}
