-- Gathers and scatters of stride 1, beside a copy within the device.
local gpu = dofile(arg[0]:match("^.*/") .. "../support/gpu.lua")

local COUNT = gpu.is_emulated and 4 or 1 << 19

-- With a dense buffer as long as the sparse one, a kernel reads and writes what a copy does.
local function case(name, config, directions)
  local is_checked = false
  return {name = name, run = function()
    config.nruns, config.verify, is_checked = 1, not is_checked, true
    local result = sbl.spatter.run(config)
    result.bandwidth = result.actual_bandwidth or directions * result.bandwidth
    return result
  end}
end

for _, kernel in ipairs({"gather", "scatter"}) do
  local function pattern(wrap, block)
    return {kernel = kernel, pattern = "UNIFORM:256:1:NR", count = COUNT, wrap = wrap, local_work_size = block}
  end
  local found = gpu.compare(kernel, {case("blocks of 1024", pattern(COUNT, 1024), 2),
    case("blocks of 256", pattern(COUNT, 256), 2), case("wrap 1", pattern(1, 1024), 1),
    case("indexed", {kernel = kernel, sparsity = 1, length = 256 * COUNT})})
  local shares = {}
  for name, row in pairs(found) do shares[#shares + 1] = ("%s %.0f%%"):format(name, 100 * row.of_copy) end
  gpu.report("%s of stride 1, of a copy (target 90%%): %s", kernel, table.concat(shares, ", "))
end
gpu.finish()
