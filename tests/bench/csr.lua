-- Calls on csr arrays beside scipy and MKL, by the whole call. SBL_BENCH_CALL="a|b" picks calls, and lists their rows.
local calls = require("support.calls")
local matrices = require("support.matrices")
require("support.peers").print_machine()

local function run(title, target, inputs, operands_for, cases)
  local rows = {}
  for k, name in ipairs(inputs) do
    local dtype = k % 2 == 0 and "f32" or "f64"
    local found = calls.compare(name .. " " .. dtype, operands_for(matrices.load(name, dtype), {dtype = dtype}), cases)
    table.move(found, 1, #found, #rows + 1, rows)
  end
  calls.report(title, rows, target)
end

local INPUTS = {"grid:70", "kron:11", "grid:900", "kron:18", "fem:24", "3e5 x 3e5, 12 a row", "2e4 x 2e5, 100 a row"}

run("transposed products and sums along an axis", 1, INPUTS, function(a, options)
  return {a = a, x = sbl.random({#a}, options), b = sbl.random({#a, 16}, options), c = sbl.random({12, #a}, options)}
end, {{"sbl.dot(a, x, {transpose_a = true})", "a.T @ x", "mkl.transposed_product(a, x)"},
  {"sbl.dot(a, b, {transpose_a = true})", "a.T @ b", "mkl.transposed_product(a, b)"}, {"sbl.dot(c, a)", "c @ a"},
  {"a:sum(1)", "a.sum(0)"}, {"a:sum(2)", "a.sum(1)"}})

run("transposes, sums and assembly", 1.5, INPUTS, function(a, options)
  local triples, order = a:coo(), sbl.random{a.nnz}:argsort()
  return {a = a, b = sbl.sparse.random{shape = a.shape, density = a.nnz / #a / a.shape[2], dtype = options.dtype},
    twin = a * 2, rows = triples.rows:take(order):astype("i32"), cols = triples.cols:take(order):astype("i32"),
    values = triples.values:take(order)}
end, {{"a:transpose()", "a.T.tocsr()"}, {"a + b", "a + b"}, {"a + twin", "a + twin"},
  {"sbl.sparse.coo{rows = rows, cols = cols, values = values, shape = a.shape, dtype = a.dtype}",
    "sp.csr_array((values, (rows0, cols0)), a.shape)"}})

run("other calls", 1, INPUTS, function(a, options)
  return {a = a, x = sbl.random({a.shape[2]}, options), p = sbl.random{#a}:argsort(),
    q = sbl.random{a.shape[2]}:argsort()}
end, {{"sbl.dot(a, x)", "a @ x"}, {"a * x", "(a * x).tocsr()"}, {"a:sqrt()", "a.sqrt()"},
  {"a:diagonal()", "a.diagonal()"}, {"a:take(p)", "a[p0]"}, {"a:permute(p, q)", "a[p0][:, q0].sorted_indices()"},
  {"a:max(2)", "a.max(1).toarray()"}})

local SQUARED = {"grid:70", "kron:10", "grid:900", "kron:14", "fem:16", "uniform:15", "4e5 x 4e5, 6 a row",
  "3e3 x 3e3, 60 a row"}
run("SpGEMM", 1.2, SQUARED, function(a) return {a = a} end, {{"sbl.dot(a, a)", "mkl.spgemm(a, a)"}})
local peaks = {}
for k, name in ipairs(SQUARED) do
  local a = matrices.load(name, "f32")
  collectgarbage()
  local peak, square = sbl.memory.peak(function() return sbl.dot(a, a) end)
  peaks[k] = peak / square.bytes
end
print(("SpGEMM's peak memory: %.2f to %.2f times the result; the target is 1.5"):format(math.min(table.unpack(peaks)),
  math.max(table.unpack(peaks))))

rawset(_G, "cg", function(a, b, steps)
  local x, r, p = sbl.zeros({#b}, {dtype = b.dtype}), b, b
  local rr = sbl.dot(r, r)
  for _ = 1, steps do
    local q = sbl.dot(a, p)
    local alpha, old = rr / sbl.dot(p, q), rr
    x, r = x + alpha * p, r - alpha * q
    rr = sbl.dot(r, r)
    p = r + (rr / old) * p
  end
  return x
end)
for _, case in ipairs({{"grid:100", 1.2}, {"grid:1000", 2}}) do
  run("50 steps of CG on " .. case[1], case[2], {case[1]}, function(grid)
    return {a = 4 * sbl.eye(#grid, {stype = "csr"}) - grid:sign(), b = sbl.random{#grid}}
  end, {{"cg(a, b, 50)", "cg(a, b, 50)", "sp.linalg.cg(a, b, rtol=0, maxiter=50)[0]"}})
end
