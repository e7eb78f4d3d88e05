-- SpGEMM and SDDMM beside cuSPARSE.
local folder = arg[0]:match("^.*/") .. "../support/"
local gpu, matrices = dofile(folder .. "gpu.lua"), dofile(folder .. "matrices.lua")

local function compare(operation, inputs, settings, run_on)
  local ratios = {}
  for _, input in ipairs(gpu.is_emulated and {{"kron:4", 4}} or inputs) do
    local matrix <close> = matrices.load(input[1], "f32")
    local run, label = run_on(matrix, input[2]), table.concat(input, " by ")
    local expected <close> = run{}.output
    local found = gpu.compare(operation .. " " .. label, gpu.cases(run, settings), function(result)
      assert(sbl.allclose(result.output, expected, {rtol = 1e-4}), "its output differs from auto's")
    end)
    if found.auto and found.cusparse then
      ratios[#ratios + 1] = found.cusparse.seconds / found.auto.seconds
      gpu.report("%s on %s: auto %.3f ms, %.2f times cusparse; the best is %s", operation, label,
        found.auto.seconds * 1e3, ratios[#ratios], gpu.best(found, "").name)
    end
  end
  gpu.report("%s: auto is %.2f times cusparse by the geometric mean (target 1), from %.2f to %.2f", operation,
    gpu.geometric_mean(ratios))
end

compare("spgemm", {{"grid:2000"}, {"kron:14"}, {"uniform:17"}, {"fem:24"}, {"1e6 x 1e6, 8 a row"}, {"kron:10"}},
  {{kernel = "auto"}, {kernel = "cusparse"}}, function(a)
    return function(options) return sbl.spgemm(a, a, options) end
  end)

compare("sddmm", {{"kron:20", 32}, {"kron:20", 128}, {"uniform:19", 10}, {"grid:2000", 64}, {"kron:14", 256}},
  {{kernel = "auto"}, {kernel = "cusparse"}, {kernel = "balanced", lanes = 4}, {kernel = "balanced", lanes = 32}},
  function(s, width)
    local u, v = sbl.random({#s, width}, {dtype = "f32"}), sbl.random({#s, width}, {dtype = "f32"})
    return function(options) return sbl.sddmm(s, u, v, options) end
  end)
gpu.finish()
