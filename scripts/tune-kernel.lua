-- A hand-written SpMV, tuned inside PageRank. `sbl new tune-kernel mine.lua` gives a copy to change.
local study = require("sbl.study")
local options = sbl.options{
  description = "Which block size and unrolling suit a hand-written SpMV, and how near does it come to sbl's?",
  inputs = study.graphs{"kron:18", "grid:500"},
  {"blocks", {64, 128, 256, 512}, "rows in a GPU's block, or in a CPU thread's chunk"},
  {"unrolls", {1, 2, 4, 8}, "edges taken at a time"},
  {"repeats", study.default(5, 1), "runs of each case"},
}

local products, cases = {}, {kernel = {}, block = {}, unroll = {}}
local function add_case(kernel, block, unroll)
  table.insert(cases.kernel, kernel)
  table.insert(cases.block, block)
  table.insert(cases.unroll, unroll)
end
for _, unroll in ipairs(options.unrolls) do
  products[unroll] = sbl.kernel{
    params = "const i32 *offsets, const i32 *sources, const f32 *x, f32 *y", defines = {UNROLL = unroll},
    each = [=[
      f64 parts[UNROLL] = {0}, total = 0;
      i64 edge = offsets[i], end = offsets[i + 1];
      for (; edge + UNROLL <= end; edge += UNROLL)
        for (int k = 0; k < UNROLL; k++) parts[k] += x[sources[edge + k]];
      for (; edge < end; edge++) total += x[sources[edge]];
      for (int k = 0; k < UNROLL; k++) total += parts[k];
      y[i] = total;]=],
  }
  for _, block in ipairs(options.blocks) do add_case("mine", block, unroll) end
end
local on_gpu = study.on_gpu()
add_case("auto", 0, 0)
if on_gpu then add_case("cusparse", 0, 0) end

local measured = sbl.sweep{
  inputs = options.inputs, load = sbl.graph.load, axes = {cases}, repeats = options.repeats,
  run = function(p, graph)
    if p.kernel ~= "mine" then return graph:pagerank{kernel = p.kernel, verify = true} end
    return graph:pagerank{verify = true, spmv = function(edges, x, y)
      products[p.unroll]{over = #y, offsets = edges.offsets, sources = edges.indices, x = x, y = y,
        [on_gpu and "block" or "chunk"] = p.block}
    end}
  end,
}

local summary = study.summarize(measured, {baseline = {kernel = "auto"}})
local mine = summary:filter(function(row) return row.kernel == "mine" end)
study.conclude{
  name = "tune", measured = measured, summary = summary:sort("relative", {descending = true}), drawn = mine,
  finding = "of the hand-written kernels, " .. study.fastest(mine, {"block", "unroll"}, "auto"),
  plot = {kind = "line", x = "block", y = "relative", by = "unroll", logx = true, ylabel = "time relative to auto"},
}
