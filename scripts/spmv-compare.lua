-- Every result is checked against the serial reference. Set-up is paid once for a matrix, and is
-- not in the times.
local study = require("sbl.study")
local options = sbl.options{
  description = "How do the SpMV or SpMM kernels compare on your matrices, and with cuSPARSE?",
  inputs = {default = study.default({"kron:18", "uniform:18", "grid:1000"}, {"kron:10", "uniform:10", "grid:50"}),
    help = "Matrix Market or LibSVM files, or generators"},
  {"width", 1, "columns of the dense operand; above 1 it is SpMM"},
  {"dtype", "f32", "or f64"},
  study.repeats(),
}

local operation = options.width == 1 and "spmv" or "spmm"
local kernels = sbl.remember("kernels", function() return sbl.kernels(operation) end)
local measured = study.sweep{
  inputs = options.inputs, axes = {{kernel = kernels}},
  repeats = options.repeats, warmup = 1,
  load = function(path)
    local matrix = sbl.sparse.load(path, {dtype = options.dtype})
    local shape = {matrix.shape[2], options.width > 1 and options.width or nil}
    return {matrix = matrix, right = sbl.random(shape, {dtype = options.dtype})}
  end,
  run = function(p, on)
    local checked = sbl[operation](on.matrix, on.right, {kernel = p.kernel, verify = true})
    -- The check has emptied the caches and let the threads sleep, so a second run is the one timed.
    local result = sbl[operation](on.matrix, on.right, {kernel = p.kernel, out = checked.output})
    result.error = checked.error
    return result
  end,
}

if not study.counts_sectors() then measured = study.add_ceiling(measured) end
local summary = study.summarize(measured, {baseline = {kernel = "rows"}})
study.conclude{
  name = "compare", measured = measured, summary = summary:sort("relative", {descending = true}),
  finding = study.fastest(summary, {"kernel"}, "rows"),
  plot = {kind = "bar", x = "kernel", y = "relative", ylabel = "time relative to rows", labels = true, size = {6, 3.6}},
}
