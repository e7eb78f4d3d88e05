local runs = require("runs")
local support = require("support")

local on_gpu = support.device == "cuda"
local it = runs.can_compile() and it or pending -- luacheck: ignore

local function axpy()
  return sbl.kernel{params = "f64 a, const f64 *x, f64 *y", each = "y[i] += a * x[i];"}
end

describe("the each form", function()
  it("runs for every item, and no further", function()
    for _, over in ipairs({0, 1, 255, 1031}) do
      local x, y = sbl.random{1040}, sbl.zeros{1040}
      local result, wanted = axpy(){over = over, a = 2, x = x, y = y}, x:totable()
      for i, value in ipairs(wanted) do wanted[i] = i <= over and 2 * value or 0 end
      assert.same(wanted, y:totable())
      assert.is_true(result.seconds >= 0 and result.setup_seconds > 0)
    end
  end)

  it("runs once, whichever allocation fails and is tried again", function()
    local kernel = sbl.kernel{params = "f64 *y, sum f64 total", each = "total += ++y[i];"}
    local fail_allocation = require("sbl.native").fail_allocation
    for nth = 0, 4 do
      local y = sbl.zeros{4}
      local garbage = {sbl.zeros{99}} -- without any, there is no second try
      collectgarbage()
      table.remove(garbage)
      fail_allocation(nth)
      local total = kernel{over = 4, y = y}.total
      fail_allocation(0)
      assert.same({4, 4}, {total, y:sum()})
    end
  end)

  it("has least and greatest values, bytes and atomics on bits", function()
    local k = sbl.kernel{params = [[const f64 *x, bool is_on, u8 *marks, u32 *words, min f64 least, max f64 most,
      min i64 first, max i64 last]], each = [=[
      least = min(least, x[i]);
      if (-x[i] > most) most = -x[i];
      marks[i] = is_on && x[i] < 0.5 ? 200 : 0;
      if (marks[i]) { first = min(first, i); last = max(last, i); }
      atomic_or(words, 1u << i % 8);
      atomic_and(words + 1, ~(1u << i % 8));]=]}
    local x, marks = sbl.random{1001}, sbl.zeros({1001}, {dtype = "u8"})
    local words, below = sbl.array({0, 0xfff}, {dtype = "i32"}), x:less(0.5)
    for _ = 1, 3 do -- a later call may take one thread
      local found = k{over = #x, x = x, is_on = true, marks = marks, words = words}
      assert.same({x:min(), -x:min(), below:argmax() - 1, below:cumsum():argmax() - 1},
        {found.least, found.most, found.first, found.last})
    end
    assert.same({200 * below:sum(), {0xff, 0xf00}}, {marks:sum(), words:totable()})
    local none = k{over = 0, x = x, is_on = false, marks = marks, words = words}
    assert.same({math.huge, -math.huge, math.maxinteger, math.mininteger},
      {none.least, none.most, none.first, none.last})
    support.raises("compile", "hi = max(hi, value)", function()
      sbl.kernel{params = "const f64 *x, max f64 hi", each = "hi += x[i];"}{over = #x, x = x}
    end)
    support.raises("compile", "32 or 64 bits", sbl.kernel{params = "u8 *y", each = "atomic_or(y, 1);"},
      {over = 1, y = marks})
  end)

  it("has sums, atomics, helpers and defines", function()
    local kernel = sbl.kernel{defines = {BINS = 3, real = "f32"}, header = "static i64 square(i64 n) { return n * n; }",
      params = "i32 *counts, real *halves, i64 *extremes, f64 *least, i32 *owner, " ..
        "sum i64 big, sum f64 total, sum i64 won",
      each = [[
        atomic_add(&counts[i % BINS], 1);
        atomic_add(&halves[0], 0.5);
        atomic_min(&extremes[0], -square(i));
        atomic_max(&extremes[1], min(i, max(7, 2.5)));
        atomic_exchange(&extremes[2], 9);
        atomic_min(least, -0.25 * i);
        won += atomic_cas(owner, 0, i + 1) == 0;
        if (i % 2) return;
        big -= ((i64)1 << 53) + 1;
        total += i;]]}
    local given = {over = 700, counts = sbl.zeros({3}, {dtype = "i32"}), halves = sbl.zeros({1}, {dtype = "f32"}),
      extremes = sbl.zeros({3}, {dtype = "i64"}), least = sbl.zeros{1}, owner = sbl.zeros({1}, {dtype = "i32"})}
    local result = kernel(given)
    assert.same({{234, 233, 233}, 350, {-699 * 699, 7, 9}, -699 / 4},
      {given.counts:totable(), given.halves[1], given.extremes:totable(), given.least[1]})
    assert.same({-350 * ((1 << 53) + 1), 349 * 350, 1}, {result.big, result.total, result.won})
  end)

  it("takes the views of a csr array", function()
    local a, x, y = sbl.sparse.random{shape = {90, 70}, density = 0.1}, sbl.random{70}, sbl.zeros{90}
    sbl.kernel{params = "const i32 *offsets, const i32 *columns, const f64 *values, const f64 *x, f64 *y",
      each = "for (i32 e = offsets[i]; e < offsets[i + 1]; e++) y[i] += values[e] * x[columns[e]];",
    }{over = 90, offsets = a.offsets, columns = a.indices, values = a.values, x = x, y = y}
    assert.is_true(sbl.allclose(y, sbl.spmv(a, x, {kernel = "reference"}).output, {rtol = 1e-12}))
  end)
end)

describe("the whole-function forms", function()
  it("are bodies, or definitions whose arguments go by name", function()
    local x = sbl.random{200}
    local shape = on_gpu and {grid = {2, 2}, block = 50, shared = 400} or {}
    for _, sources in ipairs({
      {cuda = "int i = (blockIdx.y * 2 + blockIdx.x) * 50 + threadIdx.x; y[i] = x[n - 1 - i];",
        cpu = "\n#pragma omp parallel for\nfor (int i = 0; i < n; i++) y[i] = x[n - 1 - i];"},
      {cuda = [[
        extern "C" __global__ void __launch_bounds__(64) mirror(const double *__restrict__ x, double *y, int n) {
          extern __shared__ double held[];
          int first = (blockIdx.y * 2 + blockIdx.x) * 50;
          held[threadIdx.x] = x[n - 50 - first + threadIdx.x];
          __syncthreads();
          y[first + threadIdx.x] = held[49 - threadIdx.x];
        }]], cpu = [[
        void mirror(const double *x, double *y, int n) { for (int i = 0; i < n; i++) y[i] = x[n - 1 - i]; }
        static void unused(void) {} // void other(int n) {}]]},
    }) do
      sources.params, shape.n, shape.x, shape.y = "int n, f64 *y, const f64 *x", 200, x, sbl.zeros{200}
      local kernel = sbl.kernel(sources)
      kernel(shape)
      for i = 1, 200 do assert.equal(x[201 - i], shape.y[i]) end
      assert.equal(on_gpu, (kernel.registers or 0) > 0)
    end
  end)

  it("are found however they are spelled, and never passed over", function()
    local function run(source, name)
      local y = sbl.zeros({1}, {dtype = "i64"})
      sbl.kernel{params = "u64 *y", [support.device] = source, name = name,
        defines = {A = false, HALF = 2.0}}{over = 1, y = y}
      return y[1]
    end
    local body = "(unsigned long long *y) {\n#ifdef A\nif (0) {\n#else\nif (1) {\n#endif\n*y = 4 * abs(-1 / HALF); }}"
    if on_gpu then
      assert.equal(2, run('__device__ void help(int) {}\nextern "C" { void __global__ step' .. body .. "}"))
      assert.equal(2, run("namespace n { template <int B> __global__ __launch_bounds__(B) void f" .. body .. "}",
        "n::f<256>"))
    else
      assert.equal(2, run("static int min(int a, int b) { return a; }\nint step" .. body ..
        "\n#if 0\nvoid f() {}\n#endif"))
      support.raises("compile", "not used", run, "#define KERNEL(name) void name\nKERNEL(f)" .. body)
    end
    support.raises("compile", "never closed", run, "void f(u64 *y) { if (y) { }")
    support.raises("compile", "no function g", run, "void f(u64 *y) {}", "g")
    support.raises("compile", "only be added to", sbl.kernel, {params = "sum f64 most", each = "most = max(most, i);"})
  end)

  it("are never replaced by the other device's", function()
    support.raises("unsupported", "no " .. support.device, sbl.kernel{[on_gpu and "cpu" or "cuda"] = ";"}, {over = 1})
  end)
end)

describe("a call", function()
  it("is held against params", function()
    local kernel, x = axpy(), sbl.zeros{4}
    local function refuses(kind, wanted, changes)
      local given = {over = 4, a = 1, x = x, y = x}
      for name, value in pairs(changes) do given[name] = value or nil end
      support.raises(kind, wanted, kernel, given)
    end
    local sparse, closed = sbl.array{{1, 2, 3, 4}}:tostype("csr"), sbl.zeros{4}
    closed:close()
    refuses("argument", "x is declared const f64 *, but the array holds f32", {x = sbl.zeros({4}, {dtype = "f32"})})
    refuses("argument", "read-only", {y = sparse.values})
    refuses("argument", "pass its offsets", {x = sparse})
    refuses("argument", "needs an array", {x = {1, 2}})
    refuses("argument", "closed", {x = closed})
    refuses("argument", "a must be a number", {a = x})
    refuses("argument", "needs y", {y = false})
    refuses("argument", "needs over", {over = false})
    refuses("argument", "over is 5, but x has only 4", {over = 5})
    refuses("argument", 'did you mean "over"', {ovr = 1})
    refuses("unsupported", "no effect", {[on_gpu and "chunk" or "block"] = 32})
    if on_gpu then
      refuses("argument", "y is on cpu, but x is on cuda", {y = x:to("cpu")})
      refuses("argument", "one index", {block = {16, 16}})
      refuses("unsupported", "at most 1024 threads", {block = 2048})
    end
    support.raises("argument", "from -2147483648", sbl.kernel{params = "i32 n", each = ";"}, {over = 1, n = 1 << 31})
    for _, params in ipairs({"x", "f16 x", "f32 **x", "f32 i", "f32 x, f32 x", "sum f32 s", "f32 x[2]"}) do
      support.raises("argument", "params", sbl.kernel, {params = params, each = ";"})
    end
  end)

  it("that does not compile names the line in the script, or in its file", function()
    local project = runs.project("")
    project.write("x.lua", "--\r\nlocal k = sbl.kernel{each = [[\r\n  int a = 1;\r\n  a += slip;]]}\r\nk{over = 1}")
    project.refuses("x.lua", "\nx.lua:4:")
    project.write("x.lua", 'sbl.kernel{params = "const f64 *x", each = "k.c"}{over = 1, x = sbl.zeros{1}}')
    project.write("k.h", "#pragma once\n\n#define ONE 1\n")
    project.write("k.c", '\239\187\191#include "k.h"\r\n#include "k.h"\r\nx[i] = ONE;')
    project.refuses("x.lua", "\nk.c:3:")
    project.write("x.lua", "sbl.kernel{each = [[ y[i] = x[at[i]] + z[i]; for (;;) ]]}")
    project.refuses("x.lua", "quote it with [=[")
  end)

  it("is cached by content, safely among many runs, and compiling is in no sample", function()
    local project = runs.project([[
      local k = sbl.kernel{params = "sum i64 n", header = '#include "k.h"', each = "n += N;"}
      local first
      local row = sbl.sweep{run = function() first = k{over = 2} end}[1]
      print(first.n, not arg[1] or row.seconds < first.setup_seconds)]])
    project.write("k.h", "#define N 3")
    local ran = support.shell('for i in 1 2 3; do SBL_CACHE=cache "$SBL" x.lua & done; wait; ls cache/kernels | wc -l',
      project.folder)
    assert.equal(("6\ttrue\n"):rep(3) .. "1\n", ran.out, ran.err)
    assert.equal("700\n", support.shell("truncate -s 900 cache/kernels/*; stat -c %a cache/kernels",
      project.folder).out)
    assert.equal("6\ttrue\n", project.output("x.lua compiles", "SBL_CACHE=cache"))
    project.write("k.h", "#define N 4")
    assert.equal("8\ttrue\n", project.output("x.lua compiles", "SBL_CACHE=cache"))
    support.contains(support.shell('chmod 777 cache/kernels; SBL_CACHE=cache "$SBL" x.lua', project.folder).err,
      "others can write")
  end)

  it("names a missing compiler", function()
    local ran = runs.project('sbl.kernel{each = ";"}{over = 1, device = "cpu"}').run("x.lua", "CC=no-such-cc")
    support.contains(ran.err, "cannot run no-such-cc")
  end)

  it("that crashes under isolate costs one row", function()
    local project = runs.project([[
      local k = sbl.kernel{params = "i64 far, f64 *y", each = "y[far] = 1;"}
      local rows = sbl.sweep{axes = {{far = {0, 1 << 42, 1}}}, isolate = true,
        run = function(p) return k{over = 1, far = p.far, y = sbl.zeros{2}} end}
      print(rows[1].status, rows[2].status, rows[3].status)]])
    assert.equal("ok\terror\tok\n", project.output("x.lua"))
  end)
end)

describe("pagerank with a script's product", function()
  local function product(edges, x, y) sbl.spmv(edges, x, {out = y}) end

  it("agrees with the reference, with and without weights", function()
    local weighted = sbl.graph.from(sbl.sparse.random{shape = {70, 70}, density = 0.04}, {weighted = true})
    for _, graph in ipairs({sbl.graph.load("kron:7"), weighted}) do
      for _, dtype in ipairs({"f32", "f64"}) do
        local result = graph:pagerank{spmv = product, dtype = dtype, verify = true, personalization = {[3] = 1}}
        assert.same({"spmv", true}, {result.kernel_used, result.converged})
      end
    end
  end)

  it("gives the function a y of zeros, to add to", function()
    local add = sbl.kernel{params = "const i32 *offsets, const i32 *sources, const f32 *x, f32 *y",
      each = "for (i32 e = offsets[i]; e < offsets[i + 1]; e++) atomic_add(&y[i], x[sources[e]]);"}
    assert.is_true(sbl.graph.load("grid:6"):pagerank{verify = true, spmv = function(edges, x, y)
      add{over = #y, offsets = edges.offsets, sources = edges.indices, x = x, y = y}
    end}.converged)
  end)

  it("reports what goes wrong in it, and leaves the graph usable", function()
    local graph = sbl.graph.load("kron:6")
    local function refuses(kind, wanted, spmv) support.raises(kind, wanted, graph.pagerank, graph,
      {spmv = spmv, verify = true}) end
    refuses("verify", "from the reference", function(edges, x, y) product(edges * 0.9, x, y) end)
    refuses("argument", "must write into y", function(edges, x) return sbl.dot(edges, x) end)
    refuses("argument", "read-only", function(_, x) x[1] = 0 end)
    refuses("argument", "in use", function() graph:close() end)
    refuses("argument", "in use", function(_, _, y) y:close() end)
    refuses("argument", "inside its own", function() graph:pagerank() end)
    assert.is_true(graph:pagerank{verify = true, spmv = function(...)
      require("sbl.native").reclaim()
      product(...)
    end}.converged)
  end)
end)

it("tune-kernel verifies each case", function()
  local rows = runs.recipe("tune-kernel", "kron:6 --blocks 32,64 --unrolls 1,4 --repeats 1", "tune", "-probes")
  assert.equal(4, #rows)
  for _, row in ipairs(rows) do assert.is_true(row.error < 1e-5) end
end)

local it_compiles = runs.can_compile() and it or pending
it_compiles("a header that the flags find is part of the cache's key, and of the run", function()
  local project = runs.project [[
    local flags = "-Iinc -include first.h"
    local k = sbl.kernel{params = "sum f64 total", header = "#include <outer.h>", each = "total += INNER + FIRST;",
      cpu_flags = flags, cuda_flags = flags}
    print(sbl.sweep{run = function() return k{over = 1} end}[1].total)]]
  support.shell([[mkdir inc && echo '#include "inner.h"' >inc/outer.h]], project.folder)
  project.write("inc/inner.h", "#define INNER 1\n")
  project.write("first.h", "#define FIRST 10\n")
  assert.equal("11.0\n", project.output("--out run x.lua"))
  project.write("inc/inner.h", "#define INNER 2\n")
  assert.equal("12.0\n", project.output("x.lua"))
  project.refuses("--out run --resume x.lua", "inner.h was edited")
  project.write("first.h", "#define FIRST 20\n")
  assert.equal("22.0\n", project.output("--out run --resume --allow-edit x.lua"))
end)

it_compiles("a float on an axis stays one in a define", function()
  runs.keep_no_folder()
  local rows = sbl.sweep{axes = {{h = {1.5, 2.0}}}, run = function(p)
    return sbl.kernel{params = "sum f64 total", defines = {H = p.h}, each = "total += 1 / H;"}{over = 1}
  end}
  assert.same({1 / 1.5, 0.5}, runs.column(rows, "total"))
end)
