-- How loading grows up to 2 GB of input, and how soon each long operation stops when it is asked to.
-- It needs 5 GB of disk and 8 GB of memory.
local native = require("sbl.native")
local peers = require("support.peers")

local function write_rows(path, bytes, row)
  local file <close>, lines, number = assert(io.open(path, "wb")), {}, 0
  for i = 1, 1 << 16 do lines[i] = row(math.random(1e6, 4e6), math.random(1e6, 4e6), math.random()) end
  local block = table.concat(lines)
  while file:seek() < bytes do -- each copy gets other leading digits, so that few rows repeat
    number = number + 1
    assert(file:write((block:gsub("@", ("%04d"):format(1000 + number)))))
  end
end

local FORMATS = {
  {"an edge list", "e.txt", sbl.graph.load, function(a, b) return ("@%d %d\n"):format(a % 1000, b) end},
  {"a tensor", "t.tns", sbl.tensor.load, function(a, b, x) return ("@ %d %d %.6f\n"):format(a, b, x) end},
  {"LibSVM", "s.svm", sbl.sparse.load, function(a, b, x) return ("@ %d:%.6f %d:1 9999999:2\n"):format(a, x, b) end},
}

-- The longest wait after a request at any tenth of the operation. A time-out takes Ctrl-C's path.
local function report_wait(name, work)
  native.reclaim()
  local whole, worst = native.timed_call(nil, work), 0
  for tenth = 0.5, 9.5 do
    native.reclaim()
    worst = math.max(worst, native.timed_call(whole * tenth / 10, work) - whole * tenth / 10)
  end
  print(("%s takes %.1f s, and stops within %.2f s"):format(name, whole, worst))
end

for _, format in ipairs(FORMATS) do
  local name, file_name, load, row = table.unpack(format)
  local file <close> = peers.temporary(file_name)
  for _, bytes in ipairs({5e8, 1e9, 2e9}) do
    write_rows(file.path, bytes, row)
    local start = native.clock()
    local peak = sbl.memory.peak(function() load(file.path):close() end)
    print(("%s of %.1f GB: %.2f s and %.2f GB for each GB"):format(name, bytes / 1e9,
      (native.clock() - start) * 1e9 / bytes, peak / bytes))
  end
  report_wait("loading it", function() load(file.path) end)
end

do
  report_wait("generating a graph", function() sbl.graph.load("kron:21") end)
  local graph <close> = sbl.graph.load("kron:22")
  report_wait("PageRank with its layout", function() graph:pagerank{max_iterations = 3} end)
  report_wait("sorted, verified PageRank", function()
    graph:pagerank{kernel = "switched", sort_vertices = "asc", sort_edges = "desc", max_iterations = 1, verify = true}
  end)
end
do
  report_wait("generating csr", function() sbl.sparse.random{shape = {1e6, 1e6}, density = 1e-4} end)
  local a <close> = sbl.sparse.random{shape = {1e6, 1e6}, density = 5e-5}
  local file <close> = peers.temporary("a.mtx")
  report_wait("transposing, adding and describing", function() (a:transpose() + a):describe() end)
  report_wait("verified SpMM", function() sbl.spmm(a, sbl.random{1e6, 16}, {verify = true}) end)
  report_wait("saving", function() a:save(file.path) end)
  report_wait("a dense product", function() sbl.dot(sbl.random{5000, 5000}, sbl.random{5000, 5000}) end)
end
report_wait("a tensor's generation and CP-ALS", function()
  sbl.tensor.load("zipf:1000000x1000000x1000000:1e7"):cpd{max_iterations = 1}
end)
report_wait("wa-tor", function() sbl.workloads.wator(sbl.heap{bytes = "1GiB"}, {steps = 4, verify = true}) end)
report_wait("nbody", function() sbl.workloads.nbody("soa", {bodies = 30000, steps = 1, verify = true}) end)
report_wait("a verified scatter", function() sbl.spatter.run{kernel = "scatter", sparsity = 2, length = 1e8, nruns = 1,
  verify = true} end)
