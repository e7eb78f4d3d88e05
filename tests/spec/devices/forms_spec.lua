-- An object keeps several layouts, and no sample counts the time to make one.
local support = require("support")

local on_gpu = support.device == "cuda"
local kernels = on_gpu and {"thread", "classes"} or {"direct", "tiled"}

it("a graph keeps each kernel's layout", function()
  local graph <close> = sbl.graph.load("kron:7")
  local function setup(kernel) return graph:pagerank{kernel = kernel, max_iterations = 1}.setup_seconds end
  local first = {setup(kernels[1]), setup(kernels[2])}
  local bytes = graph.bytes
  assert.same(first, {setup(kernels[1]), setup(kernels[2])})
  assert.equal(bytes, graph.bytes)
end)

it("a matrix keeps each kernel's layout, and a tensor each block size's", function()
  local a, tensor = sbl.sparse.load("kron:6"), sbl.tensor.load("zipf:9x9x9:99")
  local x, factors = sbl.random{#a}, tensor:random_factors(2)
  local function setups()
    local found = {}
    for _, kernel in ipairs(sbl.kernels("spmv")) do found[kernel] = sbl.spmv(a, x, {kernel = kernel}).setup_seconds end
    for size = 8, 10 do
      found[size] = tensor:mttkrp(factors, 1, {max_block_size = size, stream = on_gpu}).setup_seconds
    end
    return found
  end
  assert.same(setups(), setups())
end)

it("layouts give way to an allocation, the least recently used first", function()
  local old, new = sbl.graph.load("kron:8"), sbl.graph.load("kron:8")
  local plain = old.bytes
  require("sbl.native").reclaim()
  for _, graph in ipairs({old, new}) do graph:pagerank{kernel = "thread", sort_edges = "asc", max_iterations = 1} end
  collectgarbage()
  finally(function() sbl.memory.limit(nil) end)
  sbl.memory.limit(sbl.memory.live())
  local _ <close> = sbl.zeros{100}
  assert.same({true, true}, {old.bytes == plain, new.bytes > plain})
end)

it("a sample by the wall clock leaves out the layout", function()
  local shares = {}
  for i = 1, 5 do -- the best of several, since the process may be held up just outside the function
    local timed = sbl.time(function()
      local start = require("sbl.native").now()
      local graph <close> = sbl.graph.load(on_gpu and "kron:7" or "kron:12")
      local setup = graph:pagerank{kernel = "thread", sort_edges = "desc", max_iterations = 1}.setup_seconds
      graph:close()
      return {setup = setup, whole = require("sbl.native").now() - start}
    end, {repeats = 1, warmup = 0})
    shares[i] = (timed.whole - timed.seconds) / timed.setup
  end
  assert.is_true(math.max(table.unpack(shares)) > 0.5)
end)

it("every measured operation takes threads on the CPU, and refuses it on a GPU", function()
  local csr, tensor = sbl.sparse.load("kron:5"), sbl.tensor.load("zipf:9x9x9:99")
  local on = {graph = sbl.graph.from(csr), iterations = 2, csr = csr, vector = sbl.random{#csr},
    dense = sbl.random{#csr, 3}, tensor = tensor, factors = tensor:random_factors(2), mode = 1}
  local calls = {function(_, options) return tensor:cpd(options) end}
  for _, operation in ipairs(require("measured")) do calls[#calls + 1] = operation.call end
  local team = sbl.threads()
  for _, call in ipairs(calls) do
    if on_gpu then
      support.raises("unsupported", "threads has no effect on cuda", call, on, {threads = 3})
    else
      assert.is_true(call(on, {threads = 3, verify = true}).error < 1e-6)
      support.raises("unsupported", 'no effect on kernel "reference"', call, on, {threads = 3, kernel = "reference"})
    end
    assert.equal(team, sbl.threads())
  end
end)

if not on_gpu then
  it("auto takes a leaner kernel when its choice has no room", function()
    local graph <close> = sbl.graph.load("kron:15")
    local a, x = graph:matrix(), sbl.random{graph.vertices}
    local function used() return {graph:pagerank{max_iterations = 1}.kernel_used, sbl.spmv(a, x).kernel_used} end
    assert.same({"tiled", "tiled"}, used())
    require("sbl.native").reclaim()
    finally(function() sbl.memory.limit(nil) end)
    sbl.memory.limit(sbl.memory.live() + 1500000)
    assert.same({"direct", "balanced"}, used())
  end)
end
