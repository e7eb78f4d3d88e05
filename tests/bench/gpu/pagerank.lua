-- One PageRank iteration: auto beside cuSPARSE and beside the best switched.
local now = require("sbl.native").now

local is_emulated = sbl.info().device:find("emulated")
local GRAPHS = is_emulated and {"kron:5"} or {"kron:24", "uniform:24", "grid:4000"}
local ITERATIONS = is_emulated and 2 or 20
local ROUNDS = is_emulated and 1 or 3

local cases = {{kernel = "auto"}, {kernel = "cusparse"}}
for _, degree in ipairs(sbl.pow2(8, 1024)) do
  for _, block in ipairs({32, 256}) do
    cases[#cases + 1] = {kernel = "switched", switch_degree = degree, block = block}
  end
end
-- These lay the graph out anew, so they run in the first round only.
for _, degrees in ipairs({{16, 1024}, {256, 1024}, {64, 256}, {64, 8192}}) do
  cases[#cases + 1] = {kernel = "classes", switch_degree = degrees[1], hub_degree = degrees[2]}
end

local function solve(graph, case)
  return graph:pagerank{
    kernel = case.kernel, tolerance = 0, max_iterations = ITERATIONS, switch_degree = case.switch_degree,
    hub_degree = case.hub_degree, block_launch = case.block and {block = case.block, grid = 32768},
  }
end

local rows, failures = {}, 0
for _, name in ipairs(GRAPHS) do
  local start = now()
  -- A graph keeps one layout, so each kernel gets its own copy.
  local graph <close> = sbl.graph.load(name)
  local for_cusparse <close>, for_switched = graph:to("cuda"), graph:to("cuda")
  local copies = {auto = graph, cusparse = for_cusparse, switched = for_switched, classes = for_switched}
  graph:pagerank{tolerance = 0, max_iterations = 2, verify = true}
  local expected <close> = solve(graph, cases[1]).ranks

  local best = {}
  for round = 1, ROUNDS do
    for _, case in ipairs(cases) do
      if round > 1 and case.kernel == "classes" then break end
      local ok, result = pcall(solve, copies[case.kernel], case)
      if ok and (result.ranks - expected):norm(1) > 1e-5 then ok, result = false, "its ranks differ from auto's" end
      if ok then
        best[case.kernel] = math.min(best[case.kernel] or math.huge, result.seconds / ITERATIONS)
        rows[#rows + 1] = {input = name, kernel = case.kernel, switch_degree = case.switch_degree, block = case.block,
          hub_degree = case.hub_degree, iteration_seconds = result.seconds / ITERATIONS,
          setup_seconds = result.setup_seconds, device = result.device}
      else
        failures = failures + 1
        print(("%s on %s: %s"):format(case.kernel, name, result))
      end
    end
  end
  for_switched:close()

  if not is_emulated then
    local function against(kernel) return best[kernel] and ("%.2f"):format(best[kernel] / best.auto) or "?" end
    print(("ratio: %s: auto %.3f ms, %.0f G edges/s; %s times cusparse (target 1.5), %s times the best switched")
      :format(name, best.auto * 1e3, graph.edges / best.auto / 1e9, against("cusparse"), against("switched")))
    print(("ratio: %s: the best other thresholds of classes take %s of auto's time"):format(name, against("classes")))
    sbl.results(rows):save(sbl.out("pagerank.csv"))
  end
  print(("%s took %.0f s"):format(name, now() - start))
  io.flush()
end
print(("%d runs checked, %d failed%s"):format(#rows, failures, is_emulated and "; emulated times are not kept" or ""))
os.exit(failures == 0, true)
