-- MTTKRP: auto beside BLCO's own rule of choice, and streaming beside the link from the host.
local is_emulated = sbl.info().device:find("emulated")
local SHAPES = is_emulated and {"6x5x7"} or {"12092x9184x28818", "183x24x1140x1717", "1000000x1200000x900000"}
local ENTRIES, RANKS, ROUNDS = is_emulated and 50 or 3e7, {16, 32}, is_emulated and 1 or 5
local CASES = {{kernel = "auto"}, {kernel = "register"}, {kernel = "batched"}, {kernel = "atomic"},
  {kernel = "hierarchical"}, {kernel = "hierarchical", partitions = 1}, {kernel = "hierarchical", partitions = 32}}

local function best_of(tensor, factors, mode, options, expected)
  local best
  for _ = 1, ROUNDS do
    local result = tensor:mttkrp(factors, mode, options)
    local output <close> = result.output
    assert(sbl.allclose(output, expected, {rtol = 1e-9}), tostring(options.kernel) .. " differs from the first result")
    best = best and best.seconds < result.seconds and best or result
  end
  return best
end

local rows, log_ratios, streamed = {}, {}, 0
for _, shape in ipairs(SHAPES) do
  local tensor <close> = sbl.tensor.load(("zipf:%s:%d"):format(shape, ENTRIES))
  for _, rank in ipairs(RANKS) do
    local factors, ours, theirs = tensor:random_factors(rank), 0, 0
    for mode, length in ipairs(tensor.dims) do
      local expected <close> = tensor:mttkrp(factors, mode, {kernel = "atomic"}).output
      for _, case in ipairs(CASES) do
        if not (case.partitions and length * case.partitions > 1e7) then
          local best = best_of(tensor, factors, mode, case, expected)
          rows[#rows + 1] = {input = shape, rank = rank, mode = mode, kernel = case.kernel,
            partitions = case.partitions,
            kernel_used = best.kernel_used, seconds = best.seconds, device = best.device}
          local is_the_rule = not case.partitions and case.kernel == (length <= 100 and "hierarchical" or "register")
          ours, theirs = ours + (case.kernel == "auto" and best.seconds or 0),
            theirs + (is_the_rule and best.seconds or 0)
        end
      end
      if shape == SHAPES[1] and rank == RANKS[1] and mode == tensor.order then
        for _, streams in ipairs({2, 4, 8}) do
          local best = best_of(tensor, factors, mode, {stream = true, streams = streams}, expected)
          rows[#rows + 1] = {input = shape, rank = rank, mode = mode, kernel = "auto", streams = streams,
            seconds = best.seconds}
          streamed = best.bytes_streamed / best.seconds -- the default comes last
        end
      end
    end
    log_ratios[#log_ratios + 1] = math.log(theirs / ours)
  end
  if not is_emulated then sbl.results(rows):save(sbl.out("tensors.csv")) end
end

local link = sbl.bandwidth{kind = "upload", bytes = is_emulated and "4KiB" or "512MiB"}.bandwidth
if not is_emulated then
  print(("ratio: mttkrp: auto is %.2f times BLCO's rule by the geometric mean (target 1.3)")
    :format(math.exp(sbl.array(log_ratios):mean())))
  print(("ratio: mttkrp: streaming at %.1f GB/s, %.0f%% of the host link (target 90)"):format(streamed / 1e9,
    100 * streamed / link))
end
print(("%d cases checked%s"):format(#rows, is_emulated and "; emulated times are not kept" or ""))
