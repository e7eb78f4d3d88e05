-- One iteration of `auto`, beside scipy's SpMV and gapbs's pr_spmv on the same graph.
local peers = require("support.peers")

local ITERATIONS, CHECKED_ITERATIONS = 20, 3
local TARGETS = {["kron:22"] = 4, ["uniform:22"] = 2.5}

-- gapbs lets the rank of isolated vertices leak away, which scales all the others alike.
local function time_gapbs(path, graph, ranks)
  local output = peers.run("pr_spmv", "-f", path, "-i", ITERATIONS, "-t", 0, "-n", 1, "-a")
  local vertex, rank = output:match("\n(%d+):(%S+)")
  local scale = 0.15 / (0.15 + 0.85 * graph:describe().isolated * ranks:min())
  peers.agree(ranks[vertex + 1] * scale, tonumber(rank), 0.02, "gapbs's top rank")
  return tonumber(output:match("Trial Time:%s*(%S+)")) / ITERATIONS
end

peers.print_machine()
local has_gapbs = peers.on_path("pr_spmv")
if not has_gapbs then print("gapbs is left out: pr_spmv is not on PATH") end

for _, name in ipairs(#arg > 0 and arg or {"kron:22", "uniform:22", "grid:2000", "kron:18"}) do
  local file <close> = peers.temporary("bench.sg")
  peers.run(peers.build .. "/export-graph", name, file.path)
  local graph <close> = sbl.graph.load(name)
  local checked = graph:pagerank{tolerance = 0, max_iterations = CHECKED_ITERATIONS, verify = true}
  local probe = peers.probe(checked.ranks)

  local ours, scipy, gapbs = math.huge, math.huge, math.huge
  for _ = 1, peers.ROUNDS do
    local result = graph:pagerank{tolerance = 0, max_iterations = ITERATIONS}
    ours = math.min(ours, result.seconds / ITERATIONS)
    local seconds, their_probe = peers.scipy("spmv", file.path, CHECKED_ITERATIONS)
    peers.agree(probe, their_probe, 1e-4, "scipy's ranks")
    scipy = math.min(scipy, seconds)
    if has_gapbs then gapbs = math.min(gapbs, time_gapbs(file.path, graph, result.ranks)) end
  end

  print(("%s: auto (%s) %.1f ms an iteration, %.0f M edges/s, set-up %.2f s"):format(
    name, checked.kernel_used, ours * 1e3, graph.edges / ours / 1e6, checked.setup_seconds))
  print(("  %.1f times scipy's SpMV (%.1f ms)"):format(scipy / ours, scipy * 1e3))
  if has_gapbs then
    print(("  %.1f times gapbs (%.1f ms)%s"):format(gapbs / ours, gapbs * 1e3,
      TARGETS[name] and "; the target is " .. TARGETS[name] or ""))
  end
end
