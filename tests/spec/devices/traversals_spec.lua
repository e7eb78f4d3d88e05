-- BFS, components and SSSP: against relaxation in plain Lua on small graphs, and against the references on larger ones.
local graphs = require("graphs")
local support = require("support")

local on_cpu = support.device == "cpu"

-- Lowers values[target] to values[source] + cost(edge) until nothing changes.
local function relax(edges, values, cost)
  repeat
    local changed = false
    for _, edge in ipairs(edges) do
      local through = values[edge[1]] and values[edge[1]] + cost(edge)
      if through and through < (values[edge[2]] or math.huge) then values[edge[2]], changed = through, true end
    end
  until not changed
  return values
end

local function in_order(graph, by_id, missing)
  local values = graph:ids():totable()
  for v, id in ipairs(values) do values[v] = by_id[id] or missing end
  return values
end

local function random_edges(seed)
  math.randomseed(seed)
  local vertices, edges, seen = math.random(2, 90), {}, {}
  for _ = 1, math.random(3 * vertices) do
    local u, v = 5 * math.random(vertices), 5 * math.random(vertices)
    if not seen[u * 1000 + v] then edges[#edges + 1] = {u, v, math.random(0, 9) / 7} end
    seen[u * 1000 + v], seen[v * 1000 + u] = true, true
  end
  return edges
end

describe("every kernel", function()
  for seed = 1, support.is_emulated and 4 or 30 do
    it("agrees with plain Lua on random graph " .. seed, function()
      local edges, both_ways, own_ids = random_edges(seed), {}, {}
      local graph <close> = graphs.from_edges(edges, {weighted = true, undirected = seed % 2 == 0})
      for _, edge in ipairs(edges) do
        table.move({edge, {edge[2], edge[1], edge[3]}}, 1, 2, #both_ways + 1, both_ways)
        own_ids[edge[1]], own_ids[edge[2]] = edge[1], edge[2]
      end
      local followed, source = seed % 2 == 0 and both_ways or edges, edges[1][1]
      local depths = relax(followed, {[source] = 0}, function() return 1 end)
      for _, kernel in ipairs(sbl.kernels("bfs")) do
        local found = graph:bfs{source = source, kernel = kernel, verify = true}
        assert.same(in_order(graph, depths, -1), found.depths:totable(), kernel)
        assert.same({found.depths:greater(-1):sum(), found.depths:max() + 1}, {found.reached, found.levels})
        for v, parent in ipairs(found.parents:totable()) do
          assert.is_true(found.depths[v] < 1 or depths[parent] == found.depths[v] - 1)
        end
      end
      local distances = relax(followed, {[source] = 0}, function(edge) return edge[3] end)
      for _, kernel in ipairs(sbl.kernels("sssp")) do
        assert.same(in_order(graph, distances, math.huge),
          graph:sssp{source = source, kernel = kernel}.distances:totable(), kernel)
      end
      local labels, count = relax(both_ways, own_ids, function() return 0 end), 0
      for id, label in pairs(labels) do count = count + (id == label and 1 or 0) end
      for _, kernel in ipairs(sbl.kernels("components")) do
        local found = graph:components{kernel = kernel}
        assert.same({in_order(graph, labels), count}, {found.labels:totable(), found.count}, kernel)
      end
    end)
  end

  for _, name in ipairs(support.is_emulated and {"kron:8", "web:9", "road:20"} or {"kron:14", "web:15", "road:150"}) do
    it("agrees with the reference on " .. name, function()
      local graph <close> = sbl.graph.load(name, {weighted = true})
      for _, operation in ipairs({"bfs", "components", "sssp"}) do
        for _, kernel in ipairs(sbl.kernels(operation)) do
          assert.equal(0, graph[operation](graph, {kernel = kernel, verify = true,
            source = operation ~= "components" and graph:degrees("out"):argmax() or nil,
            threads = on_cpu and kernel ~= "reference" and 3 or nil}).error)
        end
      end
    end)
  end

  -- The references read the same out-edges, and neighbouring ids take a path of their own in laying those out.
  it("gives the same distances after the ids are shuffled", function()
    local graph <close> = sbl.graph.load(support.is_emulated and "web:9" or "web:15", {weighted = true})
    local shuffled <close>, old_ids = graph:reorder("random")
    local ids, source = old_ids:totable(), shuffled:degrees("out"):argmax()
    local found, expected = graph:sssp{source = ids[source]}.distances:totable(), {}
    for v, id in ipairs(ids) do expected[v] = found[id] end
    assert.same(expected, shuffled:sssp{source = source}.distances:totable())
  end)

  it("finds the components that are left when one tree has nearly all the edges", function()
    local grid <close> = sbl.graph.load("grid:20")
    local cut = {{380, 400}, {399, 400}, {360, 380}, {379, 380}, {378, 398}, {397, 398}}
    for _, graph in ipairs({grid:update{delete = cut}, sbl.graph.from(grid:update{delete = cut}:matrix())}) do
      assert.same({1, 1, 1, 400}, graph:components{verify = true}.labels:slice(397, 400):totable())
    end
  end)

  it("joins to the giant a vertex whose one edge only the giant has", function()
    local edges = {{5, 100}, {6, 7}, {7, 101}, {8, 9}, {9, 8}}
    for v = 100, 130 do
      table.move({{1, v}, {200, v}, {v, 1}}, 1, 3, #edges + 1, edges)
    end
    local graph <close> = graphs.from_edges(edges)
    assert.same({1, 1, 1, 1, 8, 8, 1}, graph:components{verify = true}.labels:slice(1, 7):totable())
  end)

  it("takes a hub whose edges are several items, and a graph with no edges", function()
    local star <close> = graphs.star(1100)
    assert.equal(1 + 2 * 1099, star:bfs{source = 7, kernel = "top_down"}.depths:sum())
    assert.equal(1 + 2 * 1099, star:sssp{source = 7}.distances:sum())
    local bare <close> = sbl.graph.from(sbl.zeros{3, 3})
    assert.same({-1, 2, -1}, bare:bfs{source = 2}.parents:totable())
    assert.same({math.huge, 0, math.huge}, bare:sssp{source = 2}.distances:totable())
    for _, kernel in ipairs(sbl.kernels("components")) do assert.equal(3, bare:components{kernel = kernel}.count) end
  end)
end)

describe("a first search of a directed graph", function()
  if not on_cpu then return end

  local function search(graph)
    local found = graph:bfs{source = graph:degrees("out"):argmax()}
    local exact = graph:to("cpu"):bfs{source = graph:degrees("out"):argmax(), kernel = "reference"}
    assert.same({0, exact.reached, exact.levels}, {(found.depths - exact.depths):norm(1), found.reached, found.levels})
    return found
  end

  it("does without the out-edges if it is shallow, and the second lays them out", function()
    local graph <close> = sbl.graph.from(sbl.graph.load("uniform:14"):matrix())
    local bytes = graph.bytes
    local first = search(graph)
    assert.same({"lazy_hybrid", first.levels - 1}, {first.kernel_used, first.bottom_up_levels})
    assert.is_true(graph.bytes < bytes + graph.edges)
    assert.equal("hybrid", search(graph).kernel_used)
    assert.is_true(graph.bytes > bytes + 4 * graph.edges)
  end)

  it("lays them out on the way if it is deep", function()
    local graph <close> = sbl.graph.from(sbl.graph.load("grid:90"):matrix())
    local found = search(graph)
    assert.equal("lazy_hybrid", found.kernel_used)
    assert.is_true(found.bottom_up_levels > 0 and found.bottom_up_levels < found.levels / 10)
    assert.equal(0, graph:to("cpu"):bfs{source = 1, verify = true}.error)
  end)
end)

describe("the switch points", function()
  local graph = sbl.graph.load("kron:7", {weighted = true})
  local source = graph:degrees("out"):argmax()

  it("of BFS move with alpha and beta", function()
    local function upward(alpha, beta)
      local found = graph:bfs{source = source, alpha = alpha, beta = beta, verify = true}
      return found.bottom_up_levels, found.levels
    end
    assert.equal(0, (upward(0, 18)))
    local always, levels = upward(1e9, 1e9)
    assert.equal(levels - 1, always)
    local early = upward(1e9, 0)
    assert.is_true(early > 0 and early <= always)
  end)

  it("of SSSP give the same bits for any delta", function()
    for _, delta in ipairs({1e-320, 1e-4, 0.05, 1e300, math.huge}) do
      local found = graph:sssp{source = source, delta = delta, verify = true}
      assert.same({0, delta}, {found.error, found.delta})
    end
  end)

  it("are refused where they mean nothing, and so is a bad source", function()
    support.raises("unsupported", "alpha has no effect", graph.bfs, graph, {source = 1, kernel = "top_down", alpha = 2})
    support.raises("argument", "delta must be above 0", graph.sssp, graph, {source = 1, delta = 0})
    support.raises("argument", "source names the id 999", graph.bfs, graph, {source = 999})
    support.raises("argument", "source", graph.sssp, graph, {})
    local named <close> = sbl.graph.load(support.file("named.txt", "ash birch\nbirch cedar\n"))
    support.raises("argument", "position in g:names()", named.bfs, named, {source = "ash"})
  end)
end)
