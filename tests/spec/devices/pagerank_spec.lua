-- Every kernel of the run's device. A new row in the table of kernels joins these tests by itself.
local graphs = require("graphs")
local support = require("support")

local edges = graphs.irregular(200)
local plain, weighted = graphs.from_edges(edges), graphs.from_edges(edges, {weighted = true})

for _, kernel in ipairs(sbl.kernels("pagerank")) do
  describe("kernel " .. kernel, function()
    local function run(graph, options)
      options.kernel = kernel
      return graph:pagerank(options)
    end

    it("follows the definition, in both types, with and without weights", function()
      for graph, has_weights in pairs({[plain] = false, [weighted] = true}) do
        local expected = graphs.pagerank(edges, 4, 0.7, has_weights)
        for dtype, allowed in pairs({f32 = 3e-7, f64 = 1e-14}) do
          local r = run(graph, {dtype = dtype, damping = 0.7, tolerance = 0, max_iterations = 4})
          assert.near(0, graphs.distance(graph, r.ranks, expected), allowed)
          assert.same({4, false, dtype, support.device}, {r.iterations, r.converged, r.ranks.dtype, r.ranks.device})
          assert.near(graph.edges * 4 / r.seconds, r.edges_per_second, 1e-3)
        end
      end
    end)

    it("teleports by the personalization", function()
      local personalization = {[3] = 2, [30] = 6, [33] = 0}
      local r = run(weighted, {personalization = personalization, tolerance = 0, max_iterations = 5, verify = true})
      assert.near(0, graphs.distance(weighted, r.ranks, graphs.pagerank(edges, 5, 0.85, true, personalization)), 3e-7)
    end)

    it("gives the same ranks and residual under every scaling", function()
      local expected, change = graphs.pagerank(edges, 3, 0.85)
      for norm, residual in pairs(change) do
        for _, scaling in ipairs({"none", "l1", "l2"}) do
          local r = run(plain, {dtype = "f64", norm = norm, scaling = scaling, max_iterations = 3})
          assert.near(residual, r.residual, 1e-14)
          assert.near(0, graphs.distance(plain, r.ranks, expected), 1e-14)
        end
      end
    end)

    it("stops at the first iteration whose residual is below the tolerance", function()
      for _, iterations in ipairs({1, 2, 7, 12}) do
        local expected, change = graphs.pagerank(edges, iterations, 0.85)
        local r = run(plain, {dtype = "f64", tolerance = change.l1 * 1.001})
        assert.same({iterations, true}, {r.iterations, r.converged})
        assert.near(0, graphs.distance(plain, r.ranks, expected), 1e-14)
      end
    end)

    it("takes a graph with no edges, one vertex or only self loops", function()
      local banner = "%%MatrixMarket matrix coordinate pattern general\n"
      for text, rank in pairs({["4 4 0"] = 0.25, ["1 1 0"] = 1, ["2 2 2\n1 1\n2 2"] = 0.5}) do
        local r = run(sbl.graph.load(support.file("g.mtx", banner .. text)), {verify = true})
        assert.same({1, true}, {r.iterations, r.converged})
        assert.near(rank, r.ranks:min(), 1e-7)
        assert.near(rank, r.ranks:max(), 1e-7)
      end
    end)

    it("converges on a star, where f32 sums would not", function()
      local slow = support.is_emulated and (kernel == "block" and 300 or 4500)
      local leaves = slow or 100000
      local r = run(graphs.star(leaves), {verify = true})
      -- How cuSPARSE orders its f32 sums is its own affair.
      assert.is_true(r.converged or kernel == "cusparse")
      assert.near((0.15 / (leaves + 1) + 0.85) / 1.85, r.ranks[1], kernel == "cusparse" and 1e-5 or 1e-6)
    end)
  end)
end

describe("the row kernels", function()
  it("return ranks in id order, however the rows are sorted", function()
    local expected = graphs.pagerank(edges, 2, 0.85, true)
    for _, kernel in ipairs({"thread", "block", "switched"}) do
      for _, vertices in ipairs({"none", "asc", "desc"}) do
        for _, sources in ipairs({"none", "asc", "desc"}) do
          local r = weighted:pagerank{kernel = kernel, sort_vertices = vertices, sort_edges = sources,
            max_iterations = 2, switch_degree = kernel == "switched" and 3 or nil}
          assert.near(0, graphs.distance(weighted, r.ranks, expected), 3e-7)
        end
      end
    end
  end)

  it("split at switch_degree, unless a group is below switch_limit", function()
    local low, n = 0, plain.vertices
    for _, degree in ipairs(plain:degrees("in"):totable()) do low = low + (degree < 4 and 1 or 0) end
    assert.is_true(low > n - low)
    for _, case in ipairs({{4, 1, low}, {4, n - low, low}, {4, n - low + 1, n}, {4, low + 1, 0}, {0, 1, 0}}) do
      local r = plain:pagerank{kernel = "switched", switch_degree = case[1], switch_limit = case[2],
        max_iterations = 2, verify = true}
      assert.same({case[3], n - case[3]}, {r.thread_vertices, r.block_vertices})
    end
  end)

  -- The two loops add in different orders, which shows in the last bits.
  it("really run other code on each side of the split", function()
    local function ranks(options)
      options.dtype, options.max_iterations = "f64", 2
      return weighted:pagerank(options).ranks:totable()
    end
    local by_thread, by_block = ranks{kernel = "thread"}, ranks{kernel = "block"}
    assert.are_not.same(by_thread, by_block)
    assert.same(by_thread, ranks{kernel = "switched", switch_degree = 10000})
    assert.same(by_block, ranks{kernel = "switched", switch_degree = 0})
    assert.are_not.same(by_thread, ranks{kernel = "switched", switch_degree = 2, switch_limit = 1})
  end)
end)

describe("g:pagerank", function()
  it("keeps its layout, counts it, and reports its cost again", function()
    local graph = graphs.from_edges(edges)
    local bare = graph.bytes
    local first = graph:pagerank{max_iterations = 1}
    assert.is_true(graph.bytes > bare and first.setup_seconds > 0)
    assert.equal(first.setup_seconds, graph:pagerank{max_iterations = 2}.setup_seconds)
    sbl.memory.peak(function() end)
    assert.equal(bare, graph.bytes)
  end)

  it("refuses an option that could have no effect", function()
    local foreign = support.device == "cpu" and {thread_launch = {block = 64}} or {threads = 2}
    foreign.kernel = "thread"
    support.raises("unsupported", "has no effect on " .. support.device, plain.pagerank, plain, foreign)
    support.raises("unsupported", 'kernel "switched" has it', plain.pagerank, plain, {switch_degree = 8})
    support.raises("unsupported", "no kernel", plain.pagerank, plain,
      {kernel = support.device == "cpu" and "cusparse" or "tiled"})
  end)

  it("refuses wrong options, and names the nearest right one", function()
    for wanted, options in pairs({
      ['did you mean "damping"'] = {dampening = 0.5},
      ['did you mean "switched"'] = {kernel = "switch"},
      ["from 0 to 1"] = {damping = 1.5},
      ["tolerance"] = {tolerance = 0 / 0},
      ["max_iterations must be an integer"] = {max_iterations = 2.5},
      ["id 4, which is not in the graph"] = {personalization = {[4] = 1}},
      ["a weight above 0"] = {personalization = {[3] = 0}},
      ["at least 0"] = {personalization = {[3] = -1}},
      ["from 1 to 1024"] = {kernel = "block", block_launch = {block = 2048}},
    }) do
      support.raises("argument", wanted, plain.pagerank, plain, options)
    end
  end)

  it("leaves nothing behind when any allocation fails", function()
    local native = require("sbl.native")
    local function live() return sbl.memory.live("cpu") + sbl.memory.live() end
    for _, kernel in ipairs(sbl.kernels("pagerank")) do
      local options = {kernel = kernel, max_iterations = 1, verify = true, personalization = {[3] = 1}}
      local failures = 0
      for nth = 1, 48 do -- more than any kernel makes; one that follows a layout is retried, and passes
        sbl.memory.peak(function() end)
        local before = live()
        native.fail_allocation(nth)
        local ok, outcome = pcall(weighted.pagerank, weighted, options)
        native.fail_allocation(0)
        if ok then outcome.ranks:close() else failures = failures + 1 end
        assert.is_true(ok or (outcome.kind == "oom" and nth < 48))
        sbl.memory.peak(function() end)
        assert.equal(before, live())
      end
      assert.is_true(failures > 0)
    end
  end)
end)
