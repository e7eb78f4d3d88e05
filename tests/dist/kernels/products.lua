for _, dtype in ipairs({"f32", "f64"}) do
  local csr = sbl.sparse.load("kron:5", {dtype = dtype})
  for _, options in ipairs({{kernel = "rows"}, {kernel = "balanced", piece = 768}, {kernel = "balanced", piece = 1792},
    {kernel = "balanced", piece = 2816}, {kernel = "sell", sigma = 4}}) do
    options.verify = true
    sbl.spmv(csr, sbl.random({#csr}, {dtype = dtype}), options)
  end
  local hub = sbl.random({1, 99}, {dtype = dtype}):tostype("csr")
  for width = 3, 4 do
    sbl.spmm(hub, sbl.random({99, width}, {dtype = dtype}), {kernel = "balanced", piece = 1, verify = true})
    local factor = sbl.random({#csr, width}, {dtype = dtype})
    sbl.sddmm(csr, factor, factor, {verify = true})
  end
  sbl.spgemm(csr, csr, {verify = true})
end
sbl.spmv(sbl.eye(1 << 16, {stype = "csr"}), sbl.zeros{1 << 16}) -- for which `auto` looks at the rows
