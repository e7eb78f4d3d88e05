-- SpMV and SpMM: each of our kernels and its settings, beside cuSPARSE's best algorithm for the input.
local gpu = dofile(arg[0]:match("^.*/") .. "../support/gpu.lua")

local INPUTS = gpu.is_emulated and {"kron:5"} or {"kron:22", "uniform:22", "grid:3000", "kron:15", "128 x 1M"}
local SETTINGS = {
  spmv = {{kernel = "balanced", piece = 768}, {kernel = "balanced", piece = 2816}, {kernel = "sell"},
    {kernel = "rows", lanes = 8}},
  spmm = {{kernel = "balanced", piece = 64}, {kernel = "balanced", piece = 512}},
}

local function load(name)
  if name:find(":") then return sbl.sparse.load(name, {dtype = "f32"}) end
  return sbl.sparse.random{shape = {128, 1e6}, density = 0.01, dtype = "f32"}
end

local ratios = {spmv = {}, spmm = {}}
for _, name in ipairs(INPUTS) do
  local matrix <close> = load(name)
  for _, width in ipairs({1, 16, 64}) do
    local operation = width == 1 and "spmv" or "spmm"
    local right <close> = sbl.random({matrix.shape[2], width > 1 and width or nil}, {dtype = "f32"})
    local expected <close> = sbl[operation](matrix, right, {verify = width == 1}).output
    local out <close> = expected * 0
    local cases = gpu.cases(function(case)
      return sbl[operation](matrix, right, {kernel = case.kernel, piece = case.piece, lanes = case.lanes, out = out})
    end, {{kernel = "auto"}, {kernel = "cusparse"}, {kernel = "rows"}, table.unpack(SETTINGS[operation])})
    local label = ("%s by %d"):format(name, width)
    local found = gpu.compare(label, cases, function()
      assert(sbl.allclose(out, expected, {rtol = 1e-3}), "its output differs from auto's")
      out:set(table.unpack(width == 1 and {1, -1} or {1, 1, -1}))
    end)
    if found.auto and found.cusparse then
      table.insert(ratios[operation], found.cusparse.seconds / found.auto.seconds)
      gpu.report("%s: auto %.0f%% of a copy, %.2f times cusparse; the best is %s", label, 100 * found.auto.of_copy,
        found.cusparse.seconds / found.auto.seconds, gpu.best(found, "").name)
    end
  end
end

for _, operation in ipairs({"spmv", "spmm"}) do
  gpu.report("%s: auto is %.2f times cusparse by the geometric mean (target 1.2), from %.2f to %.2f", operation,
    gpu.geometric_mean(ratios[operation]))
end
gpu.finish()
