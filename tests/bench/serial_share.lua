-- The share of each operation that one thread does alone, which bounds its gain from more cores. It needs
-- OMP_WAIT_POLICY=passive, so that an idle thread uses no processor time.
local clock = require("sbl.native").clock
local peers = require("support.peers")

if os.getenv("OMP_WAIT_POLICY") ~= "passive" then
  return io.write(peers.run("env", "OMP_WAIT_POLICY=passive", peers.build .. "/sbl", "--device", "cpu", "--quiet",
    arg[0]))
end
sbl.threads(2)

local function report(name, work)
  local least, made = math.huge, nil
  for _ = 1, 5 do
    collectgarbage()
    local wall, busy = clock(), os.clock()
    made = work()
    wall, busy = clock() - wall, os.clock() - busy
    least = math.min(least, (2 * wall - busy) / busy)
  end
  print(("%-28s%4.1f%%"):format(name, 100 * least))
  return made
end

local file <close> = peers.temporary("bench.mtx")
local graph = report("generating a graph", function() return sbl.graph.load("kron:20") end)
report("PageRank's layout", function() return graph:to("cpu"):pagerank{max_iterations = 1} end)
report("PageRank", function() return graph:pagerank() end)
local matrix = report("a graph to csr", function() return graph:matrix{dtype = "f32"} end)
report("csr to a graph", function() return sbl.graph.from(matrix) end)
matrix:save(file.path)
report("loading", function() return sbl.sparse.load(file.path) end)
report("transposing", function() return matrix:transpose() end)
local x, dense = sbl.random({#matrix}, {dtype = "f32"}), sbl.random({#matrix, 64}, {dtype = "f32"})
local y = x * 0
report("SpMV", function() for _ = 1, 20 do sbl.spmv(matrix, x, {out = y}) end end)
report("SpMM", function() return sbl.spmm(matrix, dense) end)
local tensor = report("generating a tensor", function() return sbl.tensor.load("zipf:12092x9184x28818:5e6") end)
report("CP-ALS", function() return tensor:cpd{max_iterations = 5} end)
report("wa-tor", function() return sbl.workloads.wator(sbl.heap{bytes = "128MiB"},
  {width = 1024, height = 1280, steps = 20}) end)
