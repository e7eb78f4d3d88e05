-- One PageRank iteration: auto beside cuSPARSE, the best switched, and other settings of its own.
local gpu = dofile(arg[0]:match("^.*/") .. "../support/gpu.lua")

local ITERATIONS = gpu.is_emulated and 2 or 10
local GRAPHS = gpu.is_emulated and {"kron:5"} or {"kron:24", "uniform:24", "grid:4000"}

local rivals = {{kernel = "auto"}, {kernel = "cusparse"}}
for _, degree in ipairs({8, 32, 128, 512}) do
  for _, block in ipairs({32, 256}) do
    rivals[#rivals + 1] = {kernel = "switched", switch_degree = degree, block_launch = {block = block, grid = 32768}}
  end
end

for _, name in ipairs(GRAPHS) do
  local graph <close> = sbl.graph.load(name)
  local function solve(case)
    local options = {tolerance = 0, max_iterations = ITERATIONS}
    for key, value in pairs(case) do options[key] = value end
    return graph:pagerank(options)
  end
  graph:pagerank{tolerance = 0, max_iterations = 1, verify = true}
  local expected <close> = solve{}.ranks
  local function check(result) assert((result.ranks - expected):norm(1) < 1e-5, "its ranks differ from auto's") end

  local found = gpu.compare(name, gpu.cases(solve, rivals), check)
  local auto, switched = found.auto, gpu.best(found, "switched")
  gpu.report("%s: auto %.3f ms, %.0f%% of a copy; %.2f times cusparse (target 1.5), %.2f times %s", name,
    auto.seconds / ITERATIONS * 1e3, 100 * auto.of_copy, gpu.best(found, "cusparse").seconds / auto.seconds,
    switched.seconds / auto.seconds, switched.name)

  -- Each is a layout of its own, and they would not all be kept.
  local gains = {}
  for _, guess in ipairs({{column_block = graph.vertices}, {column_block = graph.vertices // 6}, {switch_degree = 16},
    {switch_degree = 256}, name:find("kron") and {hub_degree = 8192, hub_piece = 16384} or nil}) do
    guess.kernel = "classes"
    found = gpu.compare(name, gpu.cases(solve, {{kernel = "auto"}, guess}), check)
    local other = gpu.best(found, "classes")
    gains[#gains + 1] = ("%s %.2f"):format(other.name:gsub("^classes ", ""), other.speedup or 0)
  end
  gpu.report("%s: speed beside auto: %s", name, table.concat(gains, ", "))
end
gpu.finish()
