-- Gathers and scatters of stride 1, beside a copy within the device.
local is_emulated = sbl.info().device:find("emulated")
local COUNT, RUNS = is_emulated and 4 or 1 << 20, is_emulated and 1 or 10
local PATTERN = "UNIFORM:256:1:NR"

-- With a dense buffer as long as the sparse one, a kernel reads and writes what a copy does.
local copy = sbl.bandwidth{kind = "copy", bytes = 8 * 256 * COUNT, nruns = RUNS}.bandwidth
local rows = {}
for _, kernel in ipairs({"gather", "scatter"}) do
  local best = {}
  for _, wrap in ipairs({COUNT, 1}) do
    for _, block in ipairs({128, 256, 1024}) do
      local result = sbl.spatter.run{kernel = kernel, pattern = PATTERN, count = COUNT, wrap = wrap,
        local_work_size = block,
        nruns = RUNS, verify = block == 1024}
      local share = (wrap == 1 and 1 or 2) * result.bandwidth / copy
      rows[#rows + 1] = {kernel = kernel, wrap = wrap, block = block, seconds = result.seconds, of_copy = share,
        device = result.device}
      best[wrap] = share -- the default block comes last
    end
  end
  local indexed = sbl.spatter.run{kernel = kernel, sparsity = 1, length = 256 * COUNT, nruns = RUNS, verify = true}
  rows[#rows + 1] = {kernel = kernel, seconds = indexed.seconds, of_copy = indexed.actual_bandwidth / copy}
  if not is_emulated then
    print(("ratio: %s of stride 1: %.0f%% of a copy's %.0f GB/s (target 90); wrap 1 %.0f%%, indexed %.0f%%")
      :format(kernel, 100 * best[COUNT], copy / 1e9, 100 * best[1], 100 * rows[#rows].of_copy))
    sbl.results(rows):save(sbl.out("spatter.csv"))
  end
end
print(("%d cases checked%s"):format(#rows, is_emulated and "; emulated times are not kept" or ""))
