-- Published graphs, against answers computed elsewhere.
local graphs = require("graphs")
local support = require("support")

if not support.data then
  pending("the published graphs: SBL_TEST_DATA is not set")
  return
end

-- Only power iteration from uniform ranks keeps equal ranks exactly equal.
local function check_answer(graph, expected, result)
  local probe, ranks = 0, result.ranks:totable()
  for v, id in ipairs(graph:ids():totable()) do
    probe = probe + ranks[v] * (id % 7 + 1)
    if id == expected.top_id then assert.near(expected.top_rank, ranks[v], 3e-6) end
  end
  local top = graph:top(result.ranks, 1)[1]
  assert.is_true(result.converged)
  if result.method_used == "power" and not result.frontier_edges then assert.equal(expected.top_id, top.id) end
  -- Stopping at a residual of 1e-6 leaves up to 0.85 / 0.15 times that.
  assert.near(expected.top_rank, top.value, 3e-6)
  assert.near(expected.probe, probe, 2e-5)
end

for _, expected in ipairs(support.expected("graphs.tsv")) do
  it("every kernel matches " .. expected.file, function()
    local graph <close> = sbl.graph.load(support.data .. "/" .. expected.file)
    assert.same({expected.vertices, expected.edges}, {graph.vertices, graph.edges})
    for _, kernel in ipairs(sbl.kernels("pagerank")) do
      for _, threads in ipairs(support.device == "cpu" and kernel ~= "reference" and {1, 2, 5} or {false}) do
        check_answer(graph, expected, graph:pagerank{kernel = kernel, threads = threads or nil})
      end
    end
  end)

  it("every method matches " .. expected.file, function()
    local graph <close> = sbl.graph.load(support.data .. "/" .. expected.file)
    for _, method in ipairs({"gauss_seidel", "fastest"}) do
      check_answer(graph, expected, graph:pagerank{method = method, verify = true})
    end
    if support.is_emulated then return end
    local batch = graph:random_batch{insert = 1, fraction = 1e-5}
    local before <close> = graph:update(batch)
    check_answer(graph, expected, graph:pagerank{init = before:pagerank().ranks, changed = {delete = batch.insert}})
  end)
end

it("every traversal matches the LDBC example", function()
  local path = support.data .. "/graphs/ldbc-example-directed"
  local graph <close> = sbl.graph.load(path .. ".e", {weighted = true})
  local special = {Infinity = math.huge, ["9223372036854775807"] = -1}
  for _, case in ipairs({{"bfs", "BFS", "depths", 1}, {"components", "WCC", "labels"},
    {"sssp", "SSSP", "distances", 1}}) do
    local name, suffix, field, source = table.unpack(case)
    for _, kernel in ipairs(sbl.kernels(name)) do
      local found, count = graph[name](graph, {source = source, kernel = kernel})[field]:totable(), 0
      for id, text in support.read(path .. "-" .. suffix):gmatch("(%d+) (%S+)") do
        local value, wanted = found[tonumber(id)], special[text] or tonumber(text)
        assert(value == wanted or math.abs(value - wanted) < 1e-14, ("%s by %s at %s"):format(name, kernel, id))
        count = count + 1
      end
      assert.equal(graph.vertices, count)
    end
  end
end)

it("every kernel matches the LDBC example after 2 iterations", function()
  local graph <close> = sbl.graph.load(support.data .. "/graphs/ldbc-example-directed.e")
  local expected = {}
  for id, rank in support.read(support.data .. "/graphs/ldbc-example-directed-PR"):gmatch("(%d+) (%S+)") do
    expected[tonumber(id)] = tonumber(rank)
  end
  for _, kernel in ipairs(sbl.kernels("pagerank")) do
    local ranks = graph:pagerank{kernel = kernel, tolerance = 0, max_iterations = 2}.ranks
    assert.near(0, graphs.distance(graph, ranks, expected), 2e-7)
  end
end)

for _, refused in ipairs(support.expected("refused.tsv")) do
  if refused.loader == "graph" then
    it("refuses " .. refused.file, function()
      local path = support.data .. "/" .. refused.file
      support.raises("input", path .. ":" .. (refused.line == "-" and "" or refused.line .. ": "), sbl.graph.load, path)
    end)
  end
end
