-- Repeats a study of puzzlef/pagerank-cuda, which found blocks of 64 best for `block` and 128 for
-- `thread` on a V100, and 256 and 512 within `switched`. A CPU has threads and chunks instead.
local study = require("sbl.study")
local options = sbl.options{
  description = "Which launch shape suits each PageRank kernel? On the CPU, which threads and chunk?",
  inputs = study.graphs{"kron:17", "uniform:17"},
  {"blocks", sbl.pow2(32, study.default(1024, 256)), "on a GPU, the threads in a block"},
  {"grids", study.default(sbl.pow2(1024, 32768), {4, 1024}), "on a GPU, the most blocks in a grid"},
  {"chunks", {16, 64, 256, 1024, 4096, 16384}, "on the CPU, the vertices that a thread takes at a time"},
  study.repeats(),
}

local machine = sbl.remember("machine", sbl.info)
local teams = sbl.pow2(1, machine.threads)
if teams[#teams] < machine.threads then teams[#teams + 1] = machine.threads end
local kernels = {thread = {"thread", "thread_launch"}, block = {"block", "block_launch"}, switched = {"switched"},
  ["switched, thread half"] = {"switched", "thread_launch"}, ["switched, block half"] = {"switched", "block_launch"}}

local measured = study.sweep{
  inputs = options.inputs, load = sbl.graph.load, repeats = options.repeats, within = "kernel",
  axes = machine.gpu and {
    {kernel = {"thread", "block", "switched, thread half", "switched, block half"}},
    {block = options.blocks}, {grid = options.grids},
  } or {{kernel = {"thread", "block", "switched"}}, {chunk = options.chunks}, {threads = teams}},
  run = function(p, graph)
    local kernel, launch = table.unpack(kernels[p.kernel])
    local settings = {kernel = kernel, threads = p.threads, chunk = p.chunk, verify = true}
    if p.block then settings[launch] = {grid = p.grid, block = p.block} end
    return graph:pagerank(settings)
  end,
}

local x, by = table.unpack(machine.gpu and {"block", "grid"} or {"chunk", "threads"})
local summary = study.summarize(measured, {within = {"kernel"}, baseline = "best"})
study.conclude{
  name = "launch", measured = measured, summary = summary, effects = study.effects(measured, {x, by}),
  finding = study.matters_to_each(measured, "kernel", {x, by}),
  plot = {kind = "line", x = x, y = "relative", by = by, panel = "kernel", ylabel = "time relative to the best",
    xlabel = machine.gpu and "block (threads)" or "chunk (vertices)", legend = machine.gpu and "grid (blocks)",
    size = {7, machine.gpu and 4.6 or 2.3}, font_size = 8},
}
