-- The traversals' `auto` beside the textbook kernels and other settings, and PageRank's methods.
local gpu = dofile(arg[0]:match("^.*/") .. "../support/gpu.lua")

for _, name in ipairs(gpu.is_emulated and {"web:4"} or {"kron:21", "web:21", "road:1500"}) do
  local graph <close> = sbl.graph.load(name, {weighted = true})
  local source = graph:degrees("out"):argmax()
  local delta = graph:sssp{source = source}.delta
  for _, work in ipairs({
    {"bfs", {{kernel = "top_down"}, {kernel = "hybrid", alpha = 4}, {kernel = "hybrid", alpha = 60}}, source},
    {"components", {{kernel = "shiloach_vishkin"}}},
    {"sssp", {{kernel = "delta_stepping", delta = delta / 4}, {kernel = "delta_stepping", delta = delta * 4}}, source},
    {"pagerank", {{kernel = "classes", method = "gauss_seidel"}, {kernel = "switched"}}},
  }) do
    local operation, rivals, from = table.unpack(work)
    local function call(case, verify)
      local options = {source = from, verify = verify}
      for key, value in pairs(case) do options[key] = value end
      return graph[operation](graph, options)
    end
    table.insert(rivals, 1, {kernel = "auto"})
    call(rivals[operation == "pagerank" and 2 or 1], true)
    local cases, others = gpu.cases(call, rivals), {}
    local found = gpu.compare(name .. " " .. operation, cases)
    for i = 2, #cases do
      others[i - 1] = ("%s %.2f"):format(cases[i].name, found.auto.seconds / gpu.best(found, cases[i].name).seconds)
    end
    gpu.report("%s: %s auto %.3f ms; speed beside it: %s", name, operation, found.auto.seconds * 1e3,
      table.concat(others, ", "))
  end
end
gpu.finish()
