-- Small graphs for the specs, and PageRank in plain Lua, as an oracle that shares nothing with C.
local support = require("support")

local graphs = {}

-- Loads a list of {source, target, weight}.
function graphs.from_edges(edges, options)
  local lines = {}
  for i, edge in ipairs(edges) do lines[i] = ("%d %d %.17g"):format(edge[1], edge[2], edge[3] or 1) end
  return sbl.graph.load(support.file("g.txt", "source target weight\n" .. table.concat(lines, "\n")), options)
end

-- Directed, with gaps in the ids, duplicates, self loops, dead ends, zero weights and two hubs.
function graphs.irregular(vertices)
  local edges = {}
  math.randomseed(7)
  for v = 1, vertices do
    for _ = 1, v % 5 do
      edges[#edges + 1] = {3 * v, 3 * math.random(vertices), v % 7 == 0 and 0 or math.random(9) / 4}
    end
    if v % 5 > 0 then edges[#edges + 1] = {3 * v, 3 * (1 + v % 2), v % 7 == 0 and 0 or 1} end
  end
  return edges
end

function graphs.star(leaves)
  local edges = {}
  for leaf = 1, leaves do edges[leaf] = {0, leaf} end
  return graphs.from_edges(edges, {undirected = true})
end

local function normalized(values)
  local sum, scaled = 0, {}
  for _, value in pairs(values) do sum = sum + value end
  for id, value in pairs(values) do scaled[id] = value / sum end
  return scaled
end

-- The ranks by id after this many iterations, and the last change in each norm.
function graphs.pagerank(edges, iterations, damping, weighted, personalization)
  local links, ranks, totals = {}, {}, {}
  for _, edge in ipairs(edges) do
    local from, to = edge[1], edge[2]
    links[from], links[to] = links[from] or {}, links[to] or {}
    links[from][to] = weighted and (links[from][to] or 0) + edge[3] or 1
  end
  for id, targets in pairs(links) do
    ranks[id], totals[id] = 1, 0
    for _, weight in pairs(targets) do totals[id] = totals[id] + weight end
  end
  ranks = normalized(ranks)
  local teleport, change = personalization and normalized(personalization) or ranks, nil
  for _ = 1, iterations do
    local pushed, spread = {}, 1 - damping
    for id, targets in pairs(links) do
      if totals[id] == 0 then spread = spread + damping * ranks[id] end
      for target, weight in pairs(totals[id] > 0 and targets or {}) do
        pushed[target] = (pushed[target] or 0) + damping * ranks[id] * weight / totals[id]
      end
    end
    change = {l1 = 0, l2 = 0, linf = 0}
    for id in pairs(links) do
      pushed[id] = (pushed[id] or 0) + spread * (teleport[id] or 0)
      local gap = math.abs(pushed[id] - ranks[id])
      change = {l1 = change.l1 + gap, l2 = (change.l2 ^ 2 + gap ^ 2) ^ 0.5, linf = math.max(change.linf, gap)}
    end
    ranks = pushed
  end
  return ranks, change
end

-- The L1 distance of an array of ranks from ranks by id.
function graphs.distance(graph, ranks, by_id)
  local values, total = ranks:totable(), 0
  for v, id in ipairs(graph:ids():totable()) do total = total + math.abs(values[v] - by_id[id]) end
  return total
end

-- All that tells one graph from another, as text.
function graphs.fingerprint(graph)
  local parts = {graph.vertices, graph.edges}
  local ranks = graph:pagerank{kernel = "reference", max_iterations = 3}.ranks
  for _, array in ipairs({graph:ids(), graph:degrees("in"), graph:degrees("out"), ranks}) do
    parts[#parts + 1] = table.concat(array:totable(), " ")
  end
  return table.concat(parts, "\n")
end

return graphs
