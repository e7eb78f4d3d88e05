-- A call of each operation in the registry, on a table of operands. The fault tests and the benchmark of `auto` run
-- every kernel through these.
local calls = {
  pagerank = function(on, options)
    options.tolerance, options.max_iterations = 0, on.iterations
    return on.graph:pagerank(options), "ranks"
  end,
  bfs = function(on, options)
    options.source = on.source or 1
    return on.graph:bfs(options), "depths"
  end,
  components = function(on, options) return on.graph:components(options), "labels" end,
  sssp = function(on, options)
    options.source = on.source or 1
    return on.graph:sssp(options), "distances"
  end,
  spmv = function(on, options) return sbl.spmv(on.csr, on.vector, options), "output" end,
  spmm = function(on, options) return sbl.spmm(on.csr, on.dense, options), "output" end,
  spgemm = function(on, options) return sbl.spgemm(on.thin or on.csr, on.csr, options), "output" end,
  sddmm = function(on, options) return sbl.sddmm(on.csr, on.dense, on.dense, options), "output" end,
  mttkrp = function(on, options) return on.tensor:mttkrp(on.factors, on.mode, options), "output" end,
}

-- Each `call` gives the result, and the name of the array in it.
local operations = {}
for _, name in ipairs(require("sbl.native").operations) do
  operations[#operations + 1] = {name = name, takes_tensors = name == "mttkrp",
    call = assert(calls[name], name .. " has no call in measured.lua")}
end
return operations
