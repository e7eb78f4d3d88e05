-- usage: graphs.lua [SCALE] [SHAPE...] [pagerank|update|bfs|components|sssp...]
-- Converged ranks, updates and traversals on six shapes of graph, beside gapbs. Each time of sbl's is that of a whole
-- call on a graph with no cached forms. gapbs's leave out its loading, in which it lays out both directions.
local now = require("sbl.native").now
local peers = require("support.peers")
local shapes = require("support.shapes")

local TRUE_ERROR = 1e-5
-- Its folder is not for PATH, where its `cc` would hide the compiler.
local gapbs_folder = os.getenv("GAPBS")
local has_gapbs = gapbs_folder ~= nil
local ratios = {}

local function timed(work, ...)
  local start = now()
  local result = work(...)
  return now() - start, result
end

local function release(result)
  for _, value in pairs(type(result) == "table" and result or {result}) do
    if type(value) == "userdata" then value:close() end
  end
end

-- The time of a call on a fresh copy, and of a second call on that.
local function first_and_second(graph, method, options)
  local copy <close> = graph:to("cpu")
  local first, result = timed(copy[method], copy, options)
  release(result)
  local second, again = timed(copy[method], copy, options)
  release(again)
  return first, second
end

-- Each contender gives one time or more. This gives the least of each over the rounds, in which they take turns.
local function least(...)
  local best = {}
  for _ = 1, peers.ROUNDS do
    local at = 0
    for _, contender in ipairs({...}) do
      for _, seconds in ipairs({contender()}) do
        at = at + 1
        best[at] = math.min(best[at] or math.huge, seconds)
      end
    end
  end
  return table.unpack(best)
end

local function gapbs(program, path, ...)
  local output, best = peers.run(gapbs_folder .. "/" .. program, "-f", path, "-n", 2, ...), math.huge
  for seconds in output:gmatch("Trial Time:%s*(%S+)") do best = math.min(best, tonumber(seconds)) end
  return best, output
end

local function note(name, ratio)
  ratios[name] = ratios[name] or {}
  table.insert(ratios[name], ratio)
  return ratio
end

local function race(work, graph, options, peer, detail)
  local first, second, theirs = least(function() return first_and_second(graph, work, options) end,
    has_gapbs and function() return (peer()) end or nil)
  local group = work == "pagerank" and work or "traversals"
  print(("  %-10s %7.1f ms, again %7.1f ms%s%s"):format(work, first * 1e3, second * 1e3,
    theirs and ("; gapbs %7.1f ms: %.2f and %.2f times"):format(theirs * 1e3, note(group, theirs / first),
      note(group .. " with cached forms", theirs / second)) or "", detail or ""))
end

local function error_of(ranks, exact)
  return (ranks:astype("f64") / ranks:sum() - exact):norm(1)
end

-- gapbs does not print its ranks, so this finds its sweeps by the same recurrence: Gauss-Seidel in order of id, where
-- the rank of dead ends is lost. Scaled to sum to 1, that has the same solution.
local function gapbs_sweeps(graph, exact)
  local sweep = sbl.kernel{params = "i64 n, const i64 *starts, const i64 *from, const f64 *out, f64 *ranks", each = [=[
    for (i64 v = 0; v < n; v++) {
      f64 sum = 0;
      for (i64 e = starts[v]; e < starts[v + 1]; e++) sum += ranks[from[e]] / out[from[e]];
      ranks[v] = 0.15 / n + 0.85 * sum;
    }]=]}
  local in_edges <close> = graph:matrix{transpose = true}
  local arguments = {over = 1, n = graph.vertices, starts = in_edges.offsets:astype("i64"),
    from = in_edges.indices:astype("i64"), out = graph:degrees("out"):astype("f64"),
    ranks = sbl.full({graph.vertices}, 1 / graph.vertices)}
  for sweeps = 1, 500 do
    sweep(arguments)
    if error_of(arguments.ranks, exact) <= TRUE_ERROR then return sweeps end
  end
end

local works = {}

-- Both stop as soon as they can for that error.
function works.pagerank(on)
  local exact = on.graph:to("cpu"):pagerank{dtype = "f64", tolerance = 1e-9, kernel = "direct"}.ranks
  local options = {method = "fastest", tolerance = 8 * TRUE_ERROR}
  local result
  repeat
    options.tolerance = options.tolerance / 1.5
    local copy <close> = on.graph:to("cpu")
    result = copy:pagerank(options)
  until error_of(result.ranks, exact) <= TRUE_ERROR
  local sweeps = has_gapbs and gapbs_sweeps(on.graph, exact)
  race("pagerank", on.graph, options, function() return gapbs("pr", on.stem .. ".sg", "-t", 0, "-i", sweeps) end,
    ("; %d sweeps by %s, and gapbs %s"):format(result.iterations, result.kernel_used, sweeps or "none"))
end

function works.update(on)
  local graph <close> = on.graph:to("cpu")
  local batch, ranks = graph:random_batch{fraction = 1e-5}, graph:pagerank{method = "fastest"}.ranks
  local copy, update = least(function() return (first_and_second(graph, "to", "cpu")) end,
    function() return (first_and_second(graph, "update", batch)) end)
  local options = {method = "fastest", init = ranks, changed = batch}
  local changed <close> = graph:update(batch)
  assert(changed:pagerank{init = ranks, changed = batch, verify = true}.converged)
  local cold, _, first, second = least(
    function() return first_and_second(changed, "pagerank", {method = "fastest"}) end,
    function() return first_and_second(changed, "pagerank", options) end)
  print(("  update     %7.1f ms, %.2f copies (at most 2)"):format(update * 1e3, update / copy))
  print(("  frontier   %7.1f ms, again %7.1f ms; cold %7.1f ms: %.2f and %.2f times (5 on web and road)"):format(
    first * 1e3, second * 1e3, cold * 1e3, cold / first, cold / second))
end

local function agree(ours, output, pattern, what)
  peers.agree(ours, tonumber(output:match(pattern)), 0, what)
end

function works.bfs(on)
  local reached = on.graph:bfs{source = on.source, verify = true}.reached
  local function peer(...) return gapbs("bfs", on.stem .. ".sg", "-r", on.source - 1, ...) end
  if has_gapbs then agree(reached, select(2, peer("-a")), "Tree has (%d+) nodes", "the vertices reached") end
  race("bfs", on.graph, {source = on.source}, peer)
end

function works.components(on)
  local count = on.graph:components{verify = true}.count
  local function peer(...) return gapbs("cc", on.stem .. ".sg", ...) end
  if has_gapbs then agree(count, select(2, peer("-a")), "There are (%d+) components", "the components") end
  race("components", on.graph, {}, peer)
end

-- gapbs gets its best delta, and sbl its default.
function works.sssp(on)
  local result = on.weighted:sssp{source = on.source, verify = true}
  local function peer(delta, ...) return gapbs("sssp", on.stem .. ".wsg", "-r", on.source - 1, "-d", delta, ...) end
  local best, best_seconds = nil, math.huge
  for _, delta in ipairs(has_gapbs and {1, 4, 16, 64, 256, 1024} or {}) do
    local seconds, output = peer(delta, "-a")
    agree(result.distances:less(math.huge):sum(), output, "reaches (%d+) nodes", "the vertices reached")
    if seconds < best_seconds then best, best_seconds = delta, seconds end
  end
  race("sssp", on.weighted, {source = on.source}, function() return peer(best) end,
    ("; delta %.3g, and gapbs %s"):format(result.delta, best or "none"))
end

local function export(on, is_undirected)
  local matrix <close> = on.weighted:matrix()
  local parts = {"offsets", "indices", "values"}
  for _, part in ipairs(parts) do matrix[part]:save(("%s-%s.npy"):format(on.stem, part)) end
  peers.python("gapbs_graph.py", on.stem, is_undirected and "undirected" or "directed")
  for _, part in ipairs(parts) do os.remove(("%s-%s.npy"):format(on.stem, part)) end
end

local scale, names, wanted = 21, {}, {}
for _, word in ipairs(arg) do
  scale = math.tointeger(tonumber(word)) or scale
  if not tonumber(word) then table.insert(works[word] and wanted or names, word) end
end

peers.print_machine()
if not has_gapbs then print("gapbs is left out: GAPBS does not name the folder of its programs") end
for _, name in ipairs(names[1] and names or shapes.names) do
  local plain <close>, weighted, is_undirected = shapes.make(name, scale)
  local _ <close> = peers.temporary("bench.sg")
  local _ <close> = peers.temporary("bench.wsg")
  local on = {graph = plain, weighted = weighted, stem = peers.build .. "/bench",
    source = name == "citation" and plain.vertices - 1 or plain:degrees("out"):argmax()}
  if has_gapbs then export(on, is_undirected) end
  print(("%s: %d vertices, %d edges"):format(name, plain.vertices, plain.edges))
  for _, work in ipairs(wanted[1] and wanted or {"pagerank", "update", "bfs", "components", "sssp"}) do
    works[work](on)
    collectgarbage()
  end
  weighted:close()
end

for _, group in ipairs({{"pagerank", "2, and none under 1.2"}, {"traversals", "1.5, and none under 1"},
  {"traversals with cached forms", "the same"}}) do
  local values, logs = ratios[group[1]], 0
  for _, ratio in ipairs(values or {}) do logs = logs + math.log(ratio) end
  if values then
    print(("%s: geometric mean %.2f times gapbs, least %.2f; the target is %s"):format(group[1],
      math.exp(logs / #values), math.min(table.unpack(values)), group[2]))
  end
end
