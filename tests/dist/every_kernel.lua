-- Launches each of sbl's GPU kernels on a small input, for the sanitizers. emulator_spec.lua sees to it.
local graph = sbl.graph.load("kron:5", {weighted = true})
for _, dtype in ipairs({"f32", "f64"}) do
  for _, options in ipairs({{kernel = "switched", switch_degree = 8, switch_limit = 1},
    {kernel = "classes", switch_degree = 4, hub_degree = 16, column_block = 20}}) do
    options.dtype, options.max_iterations, options.verify = dtype, 2, true
    graph:pagerank(options)
  end

  local csr = graph:matrix{dtype = dtype}
  for _, options in ipairs({{kernel = "rows"}, {kernel = "balanced", piece = 768}, {kernel = "balanced", piece = 1792},
    {kernel = "balanced", piece = 2816}}) do
    options.verify = true
    sbl.spmv(csr, sbl.random({#csr}, {dtype = dtype}), options)
  end
  local hub = sbl.random({1, 99}, {dtype = dtype}):tostype("csr")
  for width = 3, 4 do
    sbl.spmm(hub, sbl.random({99, width}, {dtype = dtype}), {kernel = "balanced", piece = 1, verify = true})
  end

  local tensors = {sbl.tensor.load("zipf:4x5x6:40", {dtype = dtype})}
  tensors[2] = dtype == "f32" and sbl.tensor.load("zipf:1x150x150:17000", {dtype = dtype}) or nil -- sums in f64
  for i, tensor in ipairs(tensors) do
    local factors = tensor:random_factors(i == 1 and 4 or 1)
    tensor:mttkrp(factors, 1, {kernel = "atomic", verify = true})
    for _, kernel in ipairs({"register", "hierarchical"}) do
      for _, packed in ipairs(i == 1 and {false, true} or {false}) do
        tensor:mttkrp(factors, 1, {kernel = kernel, packed = packed, verify = true})
      end
    end
  end
  tensors[1]:cpd{rank = 2, max_iterations = 1, stream = true}
end

local dense = sbl.random{50, 50}
local csr, rows = dense:tostype("csr"), dense:tostype("row_sparse")
assert(sbl.allclose(csr:transpose(), dense:transpose()) and sbl.allclose(csr * dense, dense * dense))
assert(sbl.allclose(dense:sum(1), dense:transpose():sum(2)) and sbl.allclose(csr + csr, dense:astype("f32") * 2))
assert(rows:slice(2, 9):retain{1}.nnz == 50 and csr:retain{1}.nnz == 50)
assert(sbl.random{600, 112}:tostype("csr").nnz == 600 * 112) -- whose scan has several tiles
sbl.dot(sbl.zeros({3e5}, {dtype = "f32"}), sbl.zeros({3e5}, {dtype = "f32"})) -- which is added up in parts

sbl.spatter.run{kernel = "multigather", pattern = "0,2", pattern_gather = "1,0", count = 9, nruns = 1, verify = true}
sbl.spatter.run{sparsity = 2, length = 9, nruns = 1, verify = true}
sbl.bandwidth{bytes = 4096, nruns = 1}

for _, allocator in ipairs(require("sbl.heap_study").ALLOCATORS) do
  local heap <close> = sbl.heap{allocator = allocator, bytes = "256KiB"}
  sbl.workloads.scalability(heap, {threads = 40, per_thread = 2, verify = true})
  sbl.workloads.nbody(heap, {bodies = 70, steps = 1, verify = true})
  sbl.workloads.wator(heap, {width = 6, height = 6, steps = 2, verify = true})
  if allocator == "soa" or allocator == "system" then
    sbl.workloads.churn(heap, {threads = 40, per_thread = 2, rounds = 1})
    local Point = sbl.class("Point", "f32 x")
    sbl.heap{allocator = allocator, bytes = "256KiB", classes = {Point}}:column(Point, "x")
  end
end
print("every kernel was launched")
