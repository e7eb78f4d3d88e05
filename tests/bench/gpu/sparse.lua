-- SpMV and SpMM: each of our kernels beside cuSPARSE's best algorithm for the input.
local is_emulated = sbl.info().device:find("emulated")
local INPUTS = is_emulated and {"kron:5"} or {"kron:22", "uniform:22", "grid:3000", "128 x 1M"}
local WIDTHS, ROUNDS = {1, 16, 64}, is_emulated and 1 or 10

local function load(name)
  if name:find(":") then return sbl.sparse.load(name, {dtype = "f32"}) end
  return sbl.sparse.random{shape = {128, 1e6}, density = 0.01, dtype = "f32"}
end

local rows, failures, log_ratios = {}, 0, {spmv = {}, spmm = {}}
for _, name in ipairs(INPUTS) do
  local matrix <close> = load(name)
  for _, width in ipairs(WIDTHS) do
    local operation, best = width == 1 and "spmv" or "spmm", {}
    local right <close> = sbl.random({matrix.shape[2], width > 1 and width or nil}, {dtype = "f32"})
    local expected <close> = sbl[operation](matrix, right, {verify = width == 1}).output
    for _, kernel in ipairs({"auto", "rows", "cusparse"}) do
      local ok, fault = pcall(function()
        local out <close> = expected * 0
        for _ = 1, ROUNDS do
          local seconds = sbl[operation](matrix, right, {kernel = kernel, out = out}).seconds
          best[kernel] = math.min(best[kernel] or seconds, seconds)
        end
        assert(sbl.allclose(out, expected, {rtol = 1e-3}), "its output differs from auto's")
        rows[#rows + 1] = {input = name, width = width, kernel = kernel, seconds = best[kernel],
          device = sbl.info().device}
      end)
      if not ok then
        failures, best[kernel] = failures + 1, nil
        print(("%s on %s by %d: %s"):format(kernel, name, width, fault))
      end
    end
    if best.auto and best.cusparse then table.insert(log_ratios[operation], math.log(best.cusparse / best.auto)) end
  end
  if not is_emulated then sbl.results(rows):save(sbl.out("sparse.csv")) end
end

for _, operation in ipairs(is_emulated and {} or {"spmv", "spmm"}) do
  local logs = sbl.array(log_ratios[operation], {device = "cpu"})
  if #logs > 0 then
    print(("ratio: %s: auto is %.2f times cusparse by the geometric mean (target 1.2), from %.2f to %.2f")
      :format(operation, math.exp(logs:mean()), math.exp(logs:min()), math.exp(logs:max())))
  end
end
print(("%d cases checked, %d failed%s"):format(#rows, failures, is_emulated and "; emulated times are not kept" or ""))
os.exit(failures == 0, true)
