-- Updates, batches, reordering, ids, and the web and road generators.
local graphs = require("graphs")
local support = require("support")

local function same_edges(a, b)
  assert.same({a.vertices, a.edges}, {b.vertices, b.edges})
  assert.is_true(sbl.allclose(a:matrix(), b:matrix(), {rtol = 0, atol = 0}))
  assert.equal(graphs.fingerprint(a), graphs.fingerprint(b))
end

describe("update", function()
  for variant = 0, 3 do
    local options = {weighted = variant % 2 == 1, undirected = variant > 1}
    it(("after a long chain matches a graph built afresh (variant %d)"):format(variant), function()
      local weights = {} -- by source * 1000 + target; the self loops keep every id in the file
      local function key(u, v) return options.undirected and math.min(u, v) * 1000 + math.max(u, v) or u * 1000 + v end
      local function afresh()
        local edges = {}
        for at, weight in pairs(weights) do edges[#edges + 1] = {at // 1000, at % 1000, weight} end
        return graphs.from_edges(edges, options)
      end
      for v = 1, 40 do weights[key(3 * v, 3 * v)] = v % 4 end
      local graph = afresh()
      graph:bfs{source = 3}
      graph:sssp{source = 3}
      math.randomseed(variant)
      for step = 1, 100 do
        local batch = {insert = {}, delete = {}}
        for _ = 1, math.random(0, 30) do
          local u, v = 3 * math.random(40), 3 * math.random(40)
          if u ~= v and weights[key(u, v)] then batch.delete[#batch.delete + 1], weights[key(u, v)] = {u, v}, nil end
        end
        for i = 1, math.random(0, 4) do
          local u, v, weight = 3 * math.random(40), 3 * math.random(40), math.random(0, 8) / 4
          if i == 1 and batch.delete[1] then u, v = table.unpack(batch.delete[1]) end
          batch.insert[i] = {u, v, options.weighted and weight or nil}
          weights[key(u, v)] = (weights[key(u, v)] or 0) + weight
        end
        graph = graph:update(batch)
        if step % 20 == 0 then
          local fresh <close> = afresh()
          same_edges(fresh, graph)
          assert.same(fresh:bfs{source = 3}.depths:totable(), graph:bfs{source = 3}.depths:totable())
          assert.same(fresh:sssp{source = 3}.distances:totable(), graph:sssp{source = 3}.distances:totable())
        end
      end
    end)
  end

  it("is undone by the opposite batch, on a graph of many pieces", function()
    for _, name in ipairs({"web:14", "road:120"}) do
      local graph <close> = sbl.graph.load(name)
      local batch = graph:random_batch{fraction = 0.02}
      local changed <close> = graph:update(batch)
      assert.equal((#batch.insert - #batch.delete) * (name == "web:14" and 1 or 2), changed.edges - graph.edges)
      same_edges(graph, changed:update{insert = batch.delete, delete = batch.insert})
    end
  end)

  it("keeps a symmetric array's graph undirected", function()
    local graph <close> = sbl.graph.from(sbl.graph.load("grid:3"):matrix(), {undirected = true})
    assert.equal(graph.edges + 2, graph:update{insert = {{1, 9}}}.edges)
  end)

  it("names what is wrong", function()
    local graph <close> = graphs.from_edges{{10, 20}, {20, 30}}
    for wanted, batch in pairs({["no edge from 20 to 10"] = {delete = {{20, 10}}},
      ["insert names the id 15"] = {insert = {{10, 15}}}, ["delete[1] must be"] = {delete = {10, 20}},
      ["with no weight"] = {insert = {{10, 30, 2}}}, ["an integer, got"] = {insert = {{10, 2.5}}},
      ["takes a batch"] = 3, inserts = {inserts = {}}}) do
      support.raises("argument", wanted, graph.update, graph, batch)
    end
  end)
end)

describe("random_batch", function()
  it("has the size and the share asked for, by its seed", function()
    local graph <close> = sbl.graph.load("grid:11", {weighted = true})
    local batch = graph:random_batch{fraction = 0.5, insert = 0.3, seed = 5}
    assert.same({33, 77, 3}, {#batch.insert, #batch.delete, #batch.insert[1]})
    assert.same(batch, graph:random_batch{fraction = 0.5, insert = 0.3, seed = 5})
    assert.are_not.same(batch, graph:random_batch{fraction = 0.5, insert = 0.3, seed = 6})
    assert.equal(0, graph:update(graph:random_batch{fraction = 1, insert = 0}).edges)
  end)

  it("refuses more than there is room for", function()
    local full, bare = sbl.graph.from(sbl.ones{3, 3}), sbl.graph.from(sbl.zeros{3, 3})
    support.raises("argument", "lacks only 0 edges", full.random_batch, full, {insert = 1})
    support.raises("argument", "no edge to delete", bare.random_batch, bare, {insert = 0})
  end)
end)

describe("reorder", function()
  local graph = graphs.from_edges(graphs.irregular(200), {weighted = true})

  it("gives the same graph under new ids, which sbl.graph.from can take back", function()
    for _, order in ipairs({"degree", "rcm", "random", sbl.random{graph.vertices}:argsort()}) do
      local ordered, old_ids = graph:reorder(order)
      assert.same(sbl.arange(graph.vertices):totable(), ordered:ids():totable())
      same_edges(graph, sbl.graph.from(ordered:matrix(), {ids = old_ids, weighted = true}))
      if type(order) ~= "string" then assert.same(graph:ids():take(order):totable(), old_ids:totable()) end
    end
  end)

  it("by degree puts the busiest first", function()
    local ordered = graph:reorder("degree")
    local degrees = (ordered:degrees("in") + ordered:degrees("out")):totable()
    for v = 2, #degrees do assert.is_true(degrees[v] <= degrees[v - 1]) end
  end)

  it("by rcm gives a shuffled grid a narrow band again", function()
    local function band(of)
      local triples = of:matrix():coo()
      return (triples.rows - triples.cols):max()
    end
    local shuffled = sbl.graph.load("grid:30"):reorder("random")
    assert.is_true(band(shuffled) > 700)
    assert.is_true(band((shuffled:reorder("rcm"))) <= 31)
  end)

  it("refuses what is not an order, as sbl.graph.from does what are not ids", function()
    local small = sbl.graph.load("grid:2")
    support.raises("argument", "positions", small.reorder, small, {1, 2, 2, 4})
    support.raises("argument", "rcm", small.reorder, small, "rmc")
    support.raises("argument", "seed", small.reorder, small, "rcm", {seed = 1})
    for wanted, ids in pairs({["7 twice"] = {7, 1, 7, 2}, ["ids[2] is -1"] = {0, -1, 2, 3}, ["4 vertices"] = {1},
      ["needs an i64 array"] = {1, 2, 3, 1 << 60}}) do
      support.raises("argument", wanted, sbl.graph.from, small:matrix(), {ids = ids})
    end
    local huge = {0, 5, 1 << 60, math.maxinteger}
    assert.same(huge, sbl.graph.from(small:matrix(), {ids = sbl.array(huge, {dtype = "i64"})}):ids():totable())
  end)
end)

describe("the generator", function()
  it("road is a grid without a third of its edges", function()
    local road, grid = sbl.graph.load("road:100"), sbl.graph.load("grid:100")
    assert.near(2 / 3, road.edges / grid.edges, 0.02)
    assert.equal(road.edges, (road:matrix() * grid:matrix()):sum())
    assert.is_true(road:describe().symmetric)
  end)

  it("web is directed and local, with hubs and dead ends", function()
    local web = sbl.graph.load("web:15")
    local facts, triples = web:describe(), web:matrix():coo()
    assert.is_false(facts.symmetric)
    assert.near(0.15, facts.dead_ends / web.vertices, 0.01)
    assert.is_true(facts.max_in_degree > 100 * facts.mean_degree)
    assert.near(0.9, (triples.rows - triples.cols):abs():less(1024):sum() / web.edges, 0.04)
    assert.is_true(sbl.graph.load("web:6", {undirected = true}):describe().symmetric)
    assert.equal(2, sbl.graph.load("web:1", {undirected = false}).vertices)
  end)
end)
