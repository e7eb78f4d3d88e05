-- The emulator as users have it: --device emulator, in any build.
local runs = require("runs")
local support = require("support")

local function emulate(code, environment)
  local project = runs.project(code)
  local ran = project.run("--device emulator x.lua", environment)
  assert.same({0, ""}, {ran.status, ran.err})
  return ran.out, project
end

describe("--device emulator", function()
  it("needs no variables, and gives every measured call its counts", function()
    local out = emulate([[
      local graph, tensor = sbl.graph.load("kron:4"), sbl.tensor.load("zipf:4x5x6:30")
      local a, heap = graph:matrix(), sbl.heap{bytes = "64KiB"}
      for _, r in ipairs({graph:pagerank{verify = true}, sbl.spmv(a, sbl.random{#a}), sbl.spmm(a, sbl.random{#a, 2}),
        tensor:mttkrp(tensor:random_factors(2), 1), sbl.spatter.run{pattern = "0,1", count = 4},
        sbl.workloads.scalability(heap, {threads = 4, per_thread = 2}),
        sbl.workloads.nbody("soa", {bodies = 3, steps = 1}),
      }) do
        assert(r.requests > 0 and r.sectors >= r.requests and r.lanes_per_request >= 1 and r.lanes_per_request <= 32)
        assert(r.bank_conflicts >= 0 and r.atomics >= 0 and r.fences >= 0)
      end
      print(sbl.info().device, graph:pagerank{kernel = "cusparse"}.sectors, graph:pagerank{device = "cpu"}.sectors)]],
      "CUDA_VISIBLE_DEVICES=")
    assert.equal("cuda:0 emulated GPU\tnil\tnil\n", out)
  end)

  it("counts each load of sbl's own kernels once", function()
    assert.equal("3\t65\n", (emulate([[
      local function multiply(length)
        return sbl.spmv(sbl.random{32, length}:tostype("csr"), sbl.random{length}, {kernel = "rows", lanes = 1})
      end
      local short, long = multiply(8), multiply(16) -- for each entry: an index, a value, and one element for all lanes
      print((long.requests - short.requests) // 8, (long.sectors - short.sectors) // 8)]])))
  end)

  it("draws no conclusion from its times", function()
    local out = emulate([[
      local graph = sbl.graph.load("kron:4")
      local function run(kernel) return function() return graph:pagerank{kernel = kernel, max_iterations = 1} end end
      local rows = sbl.compare{{thread = run("thread")}, {block = run("block")}, repeats = 9}
      print(rows[2].verdict, #rows:ties("sectors"), select(2, pcall(rows.best, rows, "seconds")))]])
    support.contains(out, "unclear\t1\tthe emulator's times mean nothing")
  end)

  it("counts the same under any schedule", function()
    local code = [[
      local graph = sbl.graph.load("kron:6")
      for _, kernel in ipairs({"thread", "switched", "classes"}) do
        local r = graph:pagerank{kernel = kernel}
        print(r.requests, r.sectors, r.lanes_per_request, r.bank_conflicts, r.atomics, r.fences)
      end]]
    assert.equal((emulate(code, "SBL_EMULATOR_SEED=1")), (emulate(code, "SBL_EMULATOR_SEED=2")))
  end)

  it("ranks the switch-point study by sectors, and a replay on the CPU agrees", function()
    local project = runs.project("")
    local study = "--out run pagerank-switch-point --limits 1 --degrees 2,16,128"
    local out = project.output("--device emulator " .. study)
    support.contains(out, "counting sectors), switch_degree matters, up to ")
    assert.is_nil(out:find("seconds"))
    assert.equal(out, project.output("--device cpu --resume " .. study))
  end)

  it("passes over an algorithm of cuSPARSE that fails, or that gives zeros", function()
    for _, flaw in ipairs({"fails", "zeros"}) do
      emulate([[
        local graph = sbl.graph.load("kron:4")
        local a = graph:matrix()
        sbl.spmv(a, sbl.zeros{#a}, {kernel = "cusparse"})
        sbl.spmv(a, sbl.random{#a}, {kernel = "cusparse", verify = true})
        sbl.spmm(a, sbl.random{#a, 3}, {kernel = "cusparse", verify = true})
        graph:pagerank{kernel = "cusparse", verify = true}]], "SBL_EMULATOR_CUSPARSE_ALG1=" .. flaw)
    end
  end)

  it("gives the size that the driver chose for the system heap", function()
    assert.equal("131072\n", (emulate('print(sbl.heap{allocator = "system", bytes = 70000}.bytes)')))
    local project = runs.project("")
    project.output("--device emulator --out run heap-bisect --workload scalability --size 1 --allocators system " ..
      "--most 2MiB --step 1000000")
    local row = sbl.results.load(project.folder .. "/run/bisect.csv")[1]
    assert.same({31 << 16, 16 << 16}, {row.bytes, row.fails_at})
  end)

  local it_lists = runs.has_program("nm") and it or pending
  it_lists("sees every kernel launched by the sanitizers' script", function()
    local script = ("arg[0] = %q dofile(arg[0])"):format(support.root .. "/tests/dist/every_kernel.lua")
    local _, project = emulate(script, "SBL_EMULATOR_PROFILE=p.csv")
    local was_launched, missing = {}, {}
    for _, row in ipairs(sbl.results.load(project.folder .. "/p.csv")) do was_launched[row.kernel] = true end
    local listing = support.shell([[for file in "$SBL_TEST_BUILD"/emulator/kernels/*.so; do
      case $file in *_test.so) ;; *) nm -D --defined-only "$file" ;; esac; done]]).out
    for name in listing:gmatch(" [DR] (%S+)") do missing[#missing + 1] = not was_launched[name] and name or nil end
    support.contains(listing, "pagerank_classes_f32")
    assert.same({}, missing)
  end)
end)

describe("with NVML", function()
  local function measure(state, work)
    local project = runs.project(([[
      local row = sbl.sweep{run = function() io.write("."); %s; return {seconds = 1} end}[1]
      print(row.sm_mhz, row.memory_mhz, row.throttled, row.disturbed, row.joules)]]):format(work or "sbl.zeros{1}"))
    return support.shell(('LD_LIBRARY_PATH="$SBL_TEST_BUILD/tests/mocks" MOCK_NVML="%s" "$SBL" --device emulator x.lua')
      :format(state), project.folder)
  end

  it("a sample records the clocks", function()
    assert.equal(".1950\t2600\tnil\tnil\tnil\n", measure("1950 4").out)
    assert.equal(".300\t2600\tnil\tnil\tnil\n", measure("300 1").out) -- it is only idle
  end)

  it("a throttled sample is taken again, and then marked", function()
    local ran = measure("1200 0x20")
    assert.equal("....1200\t2600\ttrue\ttrue\tnil\n", ran.out)
    support.contains(ran.err, "disturbed by the GPU's throttling")
  end)

  it("a long sample has its joules", function()
    local joules = tonumber(measure("2000 0", "os.execute('sleep 1.1')").out:match("(%S+)\n"))
    assert.is_true(joules >= 110 and joules < 3000) -- the mock draws 100 W
  end)
end)

local can_compile = support.shell([["$SBL" --device emulator -e 'sbl.kernel{each = ";"}{over = 1}']]).status == 0
local it_compiles = can_compile and it or pending
it_compiles("kernels with known counts give them exactly", function()
  local out = emulate([=[
    local x, y = sbl.random({32 * 1024}, {dtype = "f32"}), sbl.zeros({32 * 1024}, {dtype = "f32"})
    local function show(body)
      local r = sbl.kernel{params = "const f32 *x, f32 *y", cuda = "int i = blockIdx.x * 256 + threadIdx.x;" .. body}{
        grid = 4, block = 256, x = x, y = y}
      print(r.requests, r.sectors, r.lanes_per_request, r.bank_conflicts, r.atomics, r.fences)
    end
    show("y[i] = x[i];")
    show("y[i] = x[i * 8];")
    show("if (i % 2) y[i] = x[0];")
    show([[__shared__ float s[32 * 32]; int lane = i % 32, warp = threadIdx.x / 32;
      s[lane * 32 + warp] = x[i]; __syncthreads(); y[i] = s[(31 - lane) * 32 + warp];]])
    show([[__shared__ float s[32 * 33]; int lane = i % 32, warp = threadIdx.x / 32;
      s[lane * 33 + warp] = x[i]; __syncthreads(); y[i] = s[(31 - lane) * 33 + warp];]])
    show("atomicAdd(y, 1.0f); __threadfence();")
    show("assert(i >= 0); y[i] = __ldg(x + i) + __ldcs(x + 1024 + i);")
    show("float4 v = ((const float4 *)x)[i]; y[i] = v.x + v.y + v.z + v.w;")
    show("float4 v = {0}; v = ((const float4 *)x)[i]; v.x *= 2; ((float4 *)y)[i] = v;")]=])
  assert.equal(table.concat({ -- there are 32 warps
    "64\t256\t32.0\t0\t0\t0", "64\t1152\t32.0\t0\t0\t0", "64\t160\t16.0\t0\t0\t0", "64\t256\t32.0\t1984\t0\t0",
    "64\t256\t32.0\t0\t0\t0", "32\t32\t32.0\t0\t1024\t1024", "96\t384\t32.0\t0\t0\t0", "64\t640\t32.0\t0\t0\t0",
    "64\t1024\t32.0\t0\t0\t0", ""}, "\n"), out)
end)

it_compiles("compiling leaves the script's environment alone", function()
  local out = emulate('sbl.kernel{each = ";"}{over = 1}; print(os.getenv("WORK"))', "WORK=mine SBL_CACHE=.")
  assert.equal("mine\n", out)
end)

local has_cuda = support.shell([[LD_LIBRARY_PATH="$SBL_TEST_BUILD/emulator" "$SBL" --device cuda info]]).status == 0
local it_opens = can_compile and has_cuda and runs.has_program("ld.so") and it or pending
it_opens("NVRTC compiles although the loader does not know its folder", function()
  local ran = support.shell([[LD_LIBRARY_PATH="$SBL_TEST_BUILD/emulator" SBL_CACHE=. ld.so --inhibit-cache "$SBL" \
    --device cuda -e 'local y = sbl.zeros{1}; sbl.kernel{params = "f64 *y", each = "y[i] = 7;"}{over = 1, y = y}
      print(y:sum())']])
  assert.same({"7.0\n", ""}, {ran.out, ran.err})
end)
