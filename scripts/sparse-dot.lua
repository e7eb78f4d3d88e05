-- It takes the options of MXNet's benchmark of sparse dot. The operands are f32, as there.
local study = require("sbl.study")
local options = sbl.options{
  description = "What does a batch times a weight matrix cost, in time and memory, when the batch is csr or dense?",
  {"num-omp-threads", 0, "on the CPU; 0 leaves the run's"},
  {"batch-size", 128, "rows of the batch"},
  {"feature-dim", 100000, "columns of the batch, and rows of the weights"},
  {"output-dim", 256, "columns of the weights"},
  {"arraytype", {"sparse", "dense"}, "of the batch"},
  {"density", {0.001}, "of the batch"},
  {"repeats", 5, "runs of each product"},
}
for _, name in ipairs(options.arraytype) do
  if name ~= "sparse" and name ~= "dense" then error("--arraytype is sparse or dense, not " .. name, 0) end
end
if options.num_omp_threads ~= 0 then sbl.threads(options.num_omp_threads) end

local rows, features, outputs = options.batch_size, options.feature_dim, options.output_dim
local measured = sbl.sweep{
  inputs = options.density, axes = {{product = {"forward", "gradient"}}, {arraytype = options.arraytype}},
  repeats = options.repeats, warmup = 2,
  load = function(density)
    local batch = sbl.sparse.random{shape = {rows, features}, density = density, dtype = "f32"}
    local on = {forward = sbl.random({features, outputs}, {dtype = "f32"}),
      gradient = sbl.random({rows, outputs}, {dtype = "f32"})}
    for _, name in ipairs(options.arraytype) do on[name] = batch:tostype(name == "sparse" and "csr" or "dense") end
    return on
  end,
  run = function(p, on)
    local batch, right = on[p.arraytype], on[p.product]
    local peak = sbl.memory.peak(function()
      sbl.dot(batch, right, {transpose_a = p.product == "gradient"}):close()
    end)
    return {peak_mb = (peak + batch.bytes + right.bytes) / 1e6}
  end,
}:rename{input = "density"}

local function is_headline(row) return row.product == "forward" and row.density == options.density[1] end

local shown = measured:select{"density", "product", "arraytype", "status", "seconds", "peak_mb"}
study.report{
  name = "dot", rows = measured, shown = shown,
  finding = study.enumerate(shown:filter(is_headline), function(row)
    if row.status ~= "ok" then return ("the %s product failed (%s)"):format(row.arraytype, row.status) end
    return ("the %s product takes %.3g ms and %.4g MB"):format(row.arraytype, row.seconds * 1e3, row.peak_mb)
  end) .. (" at a density of %g"):format(options.density[1]),
  plot = {kind = "bar", x = "product", y = "seconds", by = "arraytype", panel = "density", logy = 10, size = {6, 3.6}},
}
