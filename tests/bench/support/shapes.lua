-- Six shapes of graph, each of 2^scale vertices or about that. Their weights are whole numbers from 1 to 255.
local shapes = {names = {"web", "road", "shuffled", "social", "citation", "kron"}}

local function whole_weights(graph, undirected)
  local matrix <close> = (graph:matrix() * 255):ceil()
  graph:close()
  return {matrix = matrix:clip(0, 255), undirected = undirected}
end

local function generated(name, undirected)
  return whole_weights(sbl.graph.load(name, {weighted = true, seed = 1}), undirected)
end

local function from_ends(n, sources, targets)
  local matrix <close> = sbl.sparse.coo{rows = sources, cols = targets, values = sbl.random({#sources}, {seed = 9}),
    shape = {n, n}}
  return whole_weights(sbl.graph.from(matrix, {weighted = true}), false)
end

local function skewed(count, power, seed)
  return sbl.random({count}, {seed = seed}) ^ power
end

local function shuffled(shape)
  local graph <close> = sbl.graph.from(shape.matrix, {weighted = true, undirected = shape.undirected})
  local ordered <close> = graph:reorder("random", {seed = 1})
  return {matrix = ordered:matrix(), undirected = shape.undirected}
end

local makers = {
  web = function(scale) return generated("web:" .. scale, false) end,
  road = function(scale) return generated("road:" .. math.floor(2 ^ (scale / 2)), true) end,
  kron = function(scale) return generated("kron:" .. scale, true) end,
  social = function(scale)
    local n = 1 << scale
    return shuffled(from_ends(n, (skewed(14 * n, 2, 1) * n):floor() + 1, (skewed(14 * n, 3, 2) * n):floor() + 1))
  end,
  citation = function(scale) -- each paper cites earlier ones, and mostly recent ones
    local n = 1 << scale
    local citing = (skewed(8 * n, 1, 1) * (n - 1)):floor() + 2
    return from_ends(n, citing, citing - 1 - (skewed(8 * n, 3, 2) * (citing - 1)):floor())
  end,
}

function makers.shuffled(scale)
  return shuffled(makers.road(scale))
end

-- Gives the graph without weights, the same with them, and whether it is undirected.
function shapes.make(name, scale)
  local shape = assert(makers[name], "no such shape: " .. name)(scale)
  local matrix <close> = shape.matrix
  return sbl.graph.from(matrix, {undirected = shape.undirected}),
    sbl.graph.from(matrix, {undirected = shape.undirected, weighted = true}), shape.undirected
end

return shapes
