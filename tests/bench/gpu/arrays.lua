-- Arithmetic, reductions, conversions and transposes, by the wall clock, as shares of a copy within the device.
local gpu = dofile(arg[0]:match("^.*/") .. "../support/gpu.lua")

local side = gpu.is_emulated and 40 or 16384
local dense, row = sbl.random({side, side}, {dtype = "f32"}), sbl.random({side}, {dtype = "f32"})
local other, wide = dense * 2, sbl.random{side, side // 2}
local csr = sbl.sparse.load(gpu.is_emulated and "kron:5" or "kron:22", {dtype = "f32"})

-- The bytes are those of the operands and the result.
local cases, moved = {}, {}
for name, work in pairs({
  ["a + b"] = {dense.bytes * 2, function() return dense + other end},
  ["a * 2 in f64"] = {wide.bytes, function() return wide * 2 end},
  ["a * row"] = {dense.bytes, function() return dense * row end},
  ["less"] = {dense.bytes * 2, function() return dense:less(other) end},
  ["exp"] = {dense.bytes, function() return dense:exp() end},
  ["sum"] = {dense.bytes, function() return dense:sum() end},
  ["norm in f64"] = {wide.bytes, function() return wide:norm() end},
  ["dense transpose"] = {dense.bytes, function() return dense:transpose() end},
  ["row sums"] = {dense.bytes, function() return dense:sum(2) end},
  ["column sums"] = {dense.bytes, function() return dense:sum(1) end},
  ["astype"] = {dense.bytes, function() return dense:astype("f64") end},
  ["csr transpose"] = {csr.bytes, function() return csr:transpose() end},
  ["prune"] = {csr.bytes, function() return csr:prune() end},
}) do
  cases[#cases + 1] = {name = name, run = function()
    local made = work[2]()
    moved[name] = work[1] + (type(made) == "number" and 0 or made.bytes)
    if type(made) ~= "number" then made:close() end
    return {bytes = moved[name]}
  end}
end

local found, shares = gpu.compare("arrays", cases), {}
for name, measured in pairs(found) do
  shares[#shares + 1] = ("%s %.0f%%"):format(name, 100 * moved[name] / measured.seconds / gpu.copy_bandwidth())
end
gpu.report("of a copy's %.0f GB/s: %s", gpu.copy_bandwidth() / 1e9, table.concat(shares, ", "))
gpu.finish()
