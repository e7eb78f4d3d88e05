-- Conversions, transposes and sums, by the wall clock, as shares of a copy within the device.
local gpu = dofile(arg[0]:match("^.*/") .. "../support/gpu.lua")

local side = gpu.is_emulated and 40 or 16384
local dense = sbl.random({side, side}, {dtype = "f32"})
local csr = sbl.sparse.load(gpu.is_emulated and "kron:5" or "kron:22", {dtype = "f32"})

-- The bytes are those of the operand and the result.
local cases, moved = {}, {}
for name, work in pairs({
  ["dense transpose"] = {dense, function() return dense:transpose() end},
  ["row sums"] = {dense, function() return dense:sum(2) end},
  ["column sums"] = {dense, function() return dense:sum(1) end},
  ["astype"] = {dense, function() return dense:astype("f64") end},
  ["csr transpose"] = {csr, function() return csr:transpose() end},
  ["prune"] = {csr, function() return csr:prune() end},
}) do
  cases[#cases + 1] = {name = name, run = function()
    local made <close> = work[2]()
    moved[name] = work[1].bytes + made.bytes
    return {bytes = moved[name]}
  end}
end

local found, shares = gpu.compare("arrays", cases), {}
for name, row in pairs(found) do
  shares[#shares + 1] = ("%s %.0f%%"):format(name, 100 * moved[name] / row.seconds / gpu.copy_bandwidth())
end
gpu.report("of a copy's %.0f GB/s: %s", gpu.copy_bandwidth() / 1e9, table.concat(shares, ", "))
gpu.finish()
