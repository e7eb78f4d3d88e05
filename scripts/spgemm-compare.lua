-- A square matrix is multiplied by itself, and any other by its transpose. Each kernel is checked once against the
-- serial reference, which is too slow to time here.
local study = require("sbl.study")
local options = sbl.options{
  description = "How do the SpGEMM kernels compare on the squares of your matrices, in time and memory? " ..
    "One that is not square is multiplied by its transpose.",
  inputs = {default = study.default({"kron:12", "uniform:13", "grid:500"}, {"kron:6", "grid:12"}),
    help = "Matrix Market or LibSVM files, or generators"},
  {"dtype", "f32", "or f64"},
  study.repeats(),
}

local kernels = study.kernels_but_the_reference("spgemm")

local measured = study.sweep{
  inputs = options.inputs, axes = {{kernel = kernels}},
  repeats = options.repeats, warmup = 1,
  load = function(path)
    local a = sbl.sparse.load(path, {dtype = options.dtype})
    local b, errors = a.shape[1] == a.shape[2] and a or a:transpose(), {}
    for _, kernel in ipairs(kernels) do
      local ok, outcome = pcall(sbl.spgemm, a, b, {kernel = kernel, verify = true})
      -- The sweep records a lack of memory when it meets it again.
      if not ok and (outcome --[[@as sbl.Error]]).kind ~= "oom" then error(outcome, 0) end
      errors[kernel] = ok and outcome.error or nil
    end
    return {a = a, b = b, errors = errors}
  end,
  run = function(p, on)
    local peak, result = sbl.memory.peak(function() return sbl.spgemm(on.a, on.b, {kernel = p.kernel}) end)
    local output <close> = result.output
    result.output, result.error = nil, on.errors[p.kernel]
    result.nnz, result.peak_over_result = output.nnz, peak / output.bytes
    return result
  end,
}

local summary = study.summarize(measured, {baseline = {kernel = "auto"}})
study.conclude{
  name = "compare", measured = measured, summary = summary:sort("relative", {descending = true}),
  finding = study.fastest(summary, {"kernel"}, "auto"),
  plot = {kind = "bar", x = "kernel", y = "relative", ylabel = "time relative to auto", labels = true, size = {6, 3.6}},
}
