-- A hand-written SpMV, tuned inside PageRank. `sbl new tune-kernel mine.lua` gives a copy to change.
local study = require("sbl.study")
local options = sbl.options{
  description = "Which block size and unrolling suit a hand-written SpMV, and how near does it come to sbl's?",
  inputs = study.graphs{"kron:18", "grid:500"},
  {"blocks", study.default(sbl.range(32, 1024, 32), {32, 128}), "rows in a GPU's block, or in a CPU thread's chunk"},
  {"unrolls", study.default({1, 2, 3, 4, 6, 8, 12, 16}, {1, 4}), "edges taken at a time"},
  {"budget", 24, "the most settings to try"},
  study.repeats(),
}

local products, on_gpu = {}, study.on_gpu()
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
end

local function mine(setting, graph)
  return graph:pagerank{verify = true, spmv = function(edges, x, y)
    products[setting.unroll]{over = #y, offsets = edges.offsets, sources = edges.indices, x = x, y = y,
      [on_gpu and "block" or "chunk"] = setting.block}
  end}
end

local found = sbl.tune{
  inputs = options.inputs, load = sbl.graph.load, axes = {{block = options.blocks}, {unroll = options.unrolls}},
  budget = options.budget, max_seconds = 30, objective = study.cost(), run = mine,
}
found.probes:save(sbl.out("tune-probes.csv"))
local best = {block = found.best.block, unroll = found.best.unroll}

local measured = study.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats, max_seconds = 4,
  axes = {{kernel = {"mine", "auto", on_gpu and "cusparse" or nil}}},
  run = function(p, graph)
    return p.kernel == "mine" and mine(best, graph) or graph:pagerank{kernel = p.kernel, verify = true}
  end,
}

local summary = study.summarize(measured, {baseline = {kernel = "auto"}})
local loss = found.losses:sort("loss", {descending = true})[1]
study.conclude{
  name = "tune", measured = measured, summary = summary,
  drawn = found.probes:normalize{column = study.cost(), within = "input", baseline = "best"}:sort("unroll"),
  finding = ("block = %d, unroll = %d is the best setting tried, tied with %d more. It costs %.3g times as much as " ..
    "auto, and on %s %.3g times as much as the best setting there"):format(best.block, best.unroll, #found.tied - 1,
    summary[1].relative or (0 / 0), loss.input, loss.loss or 1),
  plot = {kind = "scatter", x = "block", y = "relative", by = "unroll", panel = "input", logx = false, logy = true,
    ylabel = "time relative to the best tried", size = {7, 3}, font_size = 8},
}
