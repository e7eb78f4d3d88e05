local graphs = require("graphs")
local support = require("support")

describe("launch shapes", function()
  local graph = graphs.from_edges(graphs.irregular(90), {weighted = true})

  it("all give the reference's ranks", function()
    for _, block in ipairs({1, 20, 32, 77, 256, 1024}) do
      for _, grid in ipairs({1, 7, "max"}) do
        local shape = {block = block, grid = grid}
        local r = graph:pagerank{kernel = "switched", switch_degree = 3, switch_limit = 1, max_iterations = 2,
          thread_launch = shape, block_launch = shape, verify = true}
        assert.is_true(r.error < 3e-7 and r.thread_vertices > 0 and r.block_vertices > 0)
      end
    end
  end)

  it("belong to the kernel that has that half", function()
    support.raises("unsupported", "block_launch", graph.pagerank, graph, {kernel = "thread", block_launch = {}})
    support.raises("argument", "from max", graph.pagerank, graph, {kernel = "block", block_launch = {grid = "all"}})
  end)
end)

describe("the degree classes", function()
  local edges = {}
  for target, degree in ipairs({1, 63, 64, 65, 1023, 1024, 4096, 4097, 8200}) do
    for source = 1, degree do edges[#edges + 1] = {source, target, source % 3 + 1} end
  end

  it("meet without a gap", function()
    for _, weighted in ipairs({false, true}) do
      local graph <close> = graphs.from_edges(edges, {weighted = weighted})
      local r = graph:pagerank{dtype = "f64", max_iterations = 3}
      assert.equal("classes", r.kernel_used)
      assert.near(0, graphs.distance(graph, r.ranks, (graphs.pagerank(edges, 3, 0.85, weighted))), 1e-12)
    end
  end)

  it("follow their thresholds, in either order", function()
    local graph <close>, layout_bytes = graphs.from_edges(graphs.irregular(90)), {}
    for _, degrees in ipairs({{0, 1}, {0, 1024}, {3, 9}, {9, 3}, {math.maxinteger, 1 << 20}}) do
      local r = graph:pagerank{kernel = "classes", switch_degree = degrees[1], hub_degree = degrees[2],
        dtype = "f64", max_iterations = 2}
      assert.near(0, graphs.distance(graph, r.ranks, (graphs.pagerank(graphs.irregular(90), 2, 0.85))), 1e-12)
      assert.is_nil(layout_bytes[graph.bytes])
      layout_bytes[graph.bytes] = true
    end
    support.raises("unsupported", 'kernel "classes" has it', graph.pagerank, graph, {hub_degree = 9})
  end)

  it("give the same ranks in blocks of columns, and with any size of a hub's pieces", function()
    local irregular = graphs.irregular(150)
    for _, weighted in ipairs({false, true}) do
      local graph <close> = graphs.from_edges(irregular, {weighted = weighted})
      local expected = graphs.pagerank(irregular, 3, 0.85, weighted)
      for _, sizes in ipairs({{3, 32}, {31, 33}, {graph.vertices - 1, 50}, {1000, 4096}}) do
        local r = graph:pagerank{kernel = "classes", column_block = sizes[1], hub_piece = sizes[2], switch_degree = 2,
          hub_degree = 8, dtype = "f64", max_iterations = 3}
        assert.near(0, graphs.distance(graph, r.ranks, expected), 1e-12)
      end
      support.raises("unsupported", "over 64 blocks", graph.pagerank, graph, {kernel = "classes", column_block = 1})
    end
  end)

  it("give the same bits on every run", function()
    local graph <close> = sbl.graph.load(support.is_emulated and "kron:9" or "kron:18")
    assert.is_true(sbl.allclose(graph:pagerank().ranks, graph:pagerank().ranks, {rtol = 0}))
  end)
end)

describe("a GPU run", function()
  it("names its card in every result", function()
    require("runs").keep_no_folder()
    local graph <close> = sbl.graph.load("grid:4")
    local rows = sbl.sweep{axes = {{switch_degree = {2, 4}}}, repeats = 2, run = function(p)
      return graph:pagerank{kernel = "switched", switch_degree = p.switch_degree, switch_limit = 1}
    end}
    assert.equal(2, #rows)
    for _, row in ipairs(rows) do assert.same({"ok", "cuda:0 " .. sbl.info().gpu}, {row.status, row.device}) end
  end)

  it("keeps a graph on the host until a kernel needs it", function()
    sbl.memory.peak(function() end)
    local before = sbl.memory.live()
    local graph <close> = sbl.graph.load("grid:20")
    assert.equal(before, sbl.memory.live())
    graph:pagerank{max_iterations = 1}.ranks:close()
    assert.is_true(sbl.memory.live() > before + 4 * graph.edges)
  end)

  it("does not mix devices", function()
    local on_gpu = sbl.array({1, 2})
    support.raises("argument", "on cuda and 2 f64 on cpu", function() return on_gpu + on_gpu:to("cpu") end)
    assert.equal("cpu", sbl.graph.load("grid:3"):to("cpu"):pagerank().ranks.device)
  end)

  it("takes the GPU under auto, and the CPU when it is hidden", function()
    local show = [["$SBL" --device auto -e 'print(sbl.zeros(1).device)']]
    assert.equal("cuda\n", support.shell(show).out)
    assert.equal("cpu\n", support.shell("CUDA_VISIBLE_DEVICES= " .. show).out)
    support.contains(support.sbl("--device", "cuda:99", "-e", "").err, "there is no cuda:99")
  end)
end)

if not support.is_emulated then return end

describe("under the emulator", function()
  it("no kernel raises an alarm in 20 schedules", function()
    local script = support.file("all.lua", [[
      local lines = {}
      for v = 1, 1100 do lines[v] = ("%d 0\n%d %d"):format(v, v, v <= 70 and 1 or v % 97 + 2) end
      local file <close> = io.open("g.txt", "w"); file:write(table.concat(lines, "\n")):flush()
      for _, kernel in ipairs(sbl.kernels("pagerank")) do
        local graph = sbl.graph.load(kernel == "block" and "kron:6" or "g.txt")
        local limit = kernel == "switched" and 1 or nil
        local ranks = graph:pagerank{kernel = kernel, switch_limit = limit, max_iterations = 3, verify = true}.ranks
        assert(math.abs((ranks + ranks):sum() - 2) < 1e-5)
      end]])
    for seed = 1, 20 do
      local run = support.shell(('SBL_EMULATOR_SEED=%d "$SBL" %s'):format(seed, support.quote(script)))
      assert.same({0, ""}, {run.status, run.err})
    end
  end)

  it("a broken GPU is an error under auto, never a quiet run on the CPU", function()
    local run = support.shell([[SBL_EMULATOR_FAIL=cuInit=999 "$SBL" --device auto -e 'sbl.zeros(1)']])
    assert.equal(1, run.status)
    support.contains(run.err, "cuInit failed: unknown error (CUDA error 999); --device cpu")
  end)

  it("the driver's own lack of memory is oom", function()
    local run = support.shell([[SBL_EMULATOR_FAIL=cuMemAlloc_v2=2 "$SBL" -e '
      print(select(2, pcall(sbl.zeros, 1)).kind, sbl.memory.live())']])
    assert.equal("oom\t0\n", run.out)
  end)

  it("a poisoned context refuses further GPU work, and the CPU goes on", function()
    local run = support.shell([[SBL_EMULATOR_FAIL=cusparseSpMV=700 "$SBL" -e '
      local g = sbl.graph.load("grid:3")
      print(select(2, pcall(g.pagerank, g, {kernel = "cusparse"})).kind, g:pagerank{max_iterations = 1}.iterations)']])
    assert.equal("device\t1\n", run.out)
    run = support.shell([[SBL_EMULATOR_FAIL=cuCtxSynchronize=700 "$SBL" -e '
      local g = sbl.graph.load("grid:3")
      pcall(g.pagerank, g)
      print(select(2, pcall(sbl.zeros, 1)), g:pagerank{device = "cpu"}.converged)']])
    support.contains(run.out, "can do no more GPU work\ttrue")
  end)
end)
