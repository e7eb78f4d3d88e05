-- A 200 MB Matrix Market file to a graph, and on to ranks, beside scipy's mmread and tocsr.
local now = require("sbl.native").now
local peers = require("support.peers")

peers.print_machine()
for _, kind in ipairs({"real", "pattern"}) do
  local file <close> = peers.temporary("bench.mtx")
  peers.scipy("write", file.path, kind)
  local opened <close> = assert(io.open(file.path))
  local megabytes = opened:seek("end") / 1e6

  local best, memory, csr_memory, csr_bytes = {}, nil, nil, nil
  local function keep(name, seconds) best[name] = math.min(best[name] or math.huge, seconds) end
  for _ = 1, 2 * peers.ROUNDS do
    local start, graph
    local peak = sbl.memory.peak(function()
      start = now()
      graph = sbl.graph.load(file.path, {weighted = kind == "real"}) -- scipy keeps the values too
    end)
    keep("load", now() - start)
    memory = peak / graph.bytes
    local ranks = graph:pagerank().ranks
    keep("ranks", now() - start)

    local load_seconds, ranks_seconds, edges, probe = peers.scipy("load", file.path)
    peers.agree(graph.edges, edges, 0, "the edges")
    peers.agree(peers.probe(ranks), probe, 1e-4, "the ranks")
    keep("their load", load_seconds)
    keep("their ranks", ranks_seconds)
    graph:close()
    csr_memory = sbl.memory.peak(function()
      start = now()
      local csr <close> = sbl.sparse.load(file.path)
      keep("csr", now() - start)
      peers.agree(csr.nnz, edges, 0, "the entries")
      csr_bytes = csr.bytes
    end) / csr_bytes
  end

  print(("%s, %.0f MB; scipy loads it in %.3f s. The targets are 1.5 times that, and a peak of 2.5 times the result")
    :format(kind, megabytes, best["their load"]))
  for name, figures in pairs({csr = {best.csr, csr_memory}, ["a graph"] = {best.load, memory}}) do
    print(("  to %s in %.3f s: %.1f times scipy, with a peak of %.2f"):format(name, figures[1],
      best["their load"] / figures[1], figures[2]))
  end
  print(("  to ranks in %.3f s: %.1f times scipy (%.3f s); the target is 3"):format(
    best.ranks, best["their ranks"] / best.ranks, best["their ranks"]))
end
