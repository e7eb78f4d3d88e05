-- Dense arrays beside numpy, by the whole call. SBL_BENCH_CALL="a|b" picks calls, and lists their rows.
local calls = require("support.calls")
require("support.peers").print_machine()

local function on_vectors(other_dtype)
  return {{"x + y", "x + y"}, {"x * 0.5", "x * 0.5"}, {"x / y", "x / y"}, {"-x", "-x"}, {"x ^ 2", "x ** 2"},
    {"x:sqrt()", "np.sqrt(x)"}, {"x:clip(0.2, 0.8)", "x.clip(0.2, 0.8)"}, {"x:less(y)", "x < y"},
    {"sbl.where(mask, x, y)", "np.where(mask, x, y)"}, {"z:add(y)", "np.add(z, y, out=z)", unchecked = true},
    {"x:sum()", "x.sum()"}, {"x:max()", "x.max()"}, {"x:norm()", "np.linalg.norm(x)"}, {"sbl.dot(x, y)", "x @ y"},
    {"x:argmax()", "x.argmax() + 1"},
    {("x:astype(%q)"):format(other_dtype), ("x.astype('f%d')"):format(other_dtype:sub(2) // 8)}}
end

local ON_MATRICES = {{"m * row", "m * row"}, {"m - column", "m - column"}, {"m:sum(1)", "m.sum(0)"},
  {"m:sum(2)", "m.sum(1)"}, {"m:max(1)", "m.max(0)"}, {"m:argmax(2)", "m.argmax(1) + 1"},
  {"m:norm(2, 2)", "np.linalg.norm(m, axis=1)"}}

local OTHERS = {{"x:exp()", "np.exp(x)"}, {"x:log()", "np.log(x)"}, {"x:tanh()", "np.tanh(x)"},
  {"x:sigmoid()", "special.expit(x)", "1 / (1 + np.exp(-x))"}, {"x ^ y", "x ** y"}, {"x:sin()", "np.sin(x)"},
  {"x:copy()", "x.copy()"}, {"x:cumsum()", "x.cumsum(dtype=float)"}, {"x:take(p)", "x.take(p0)"},
  {"x:argsort()", "x.argsort()", unchecked = true}, {"m:transpose()", "m.T.copy()"}, {"m:take(r)", "m.take(r0, 0)"},
  {"sbl.concat{x, y}", "np.concatenate((x, y))"}, {"sbl.ones(n, {dtype = x.dtype})", "np.ones(n, x.dtype)"},
  {"sbl.random(n, {dtype = x.dtype})", "rng.random(n, x.dtype)", unchecked = true},
  {"sbl.random(n, {dtype = x.dtype, distribution = 'normal'})", "rng.standard_normal(n, x.dtype)", unchecked = true}}

local function matrix_operands(rows, columns, dtype)
  local options = {dtype = dtype}
  return {m = sbl.random({rows, columns}, options), row = sbl.random({columns}, options),
    column = sbl.random({rows, 1}, options) * 0.5, r = sbl.random({rows}, {dtype = "i64", below = rows}) + 1}
end

for _, size in ipairs({{100, 0.7, {10, 10}}, {1e4, 1, {125, 80}}, {1e5, 1, {2500, 40}},
  {1e6, 1.5, {700, 1429}, {333333, 3}}, {1e7, 1.5, {100, 1e5}}}) do
  local n, rows, other_rows = math.tointeger(size[1]), {}, {}
  local function add(list, found) table.move(found, 1, #found, #list + 1, list) end
  for dtype, other_dtype in pairs({f32 = "f64", f64 = "f32"}) do
    local options, operands = {dtype = dtype}, matrix_operands(size[3][1], size[3][2], dtype)
    operands.n, operands.x, operands.y = n, sbl.random({n}, options) + 0.01, sbl.random({n}, options) + 0.01
    operands.z, operands.p = sbl.zeros({n}, options), sbl.random({n}, {dtype = "i64", below = n}) + 1
    operands.mask = operands.x:less(0.5)
    add(rows, calls.compare(("%d %s"):format(n, dtype), operands, on_vectors(other_dtype)))
    add(other_rows, calls.compare(("%d %s"):format(n, dtype), operands, OTHERS))
    for k = 3, #size do
      add(rows, calls.compare(("%dx%d %s"):format(size[k][1], size[k][2], dtype),
        matrix_operands(size[k][1], size[k][2], dtype), ON_MATRICES))
    end
  end
  calls.report(("arithmetic, reductions and astype of %d"):format(n), rows, size[2])
  calls.report(("other calls on %d"):format(n), other_rows, math.min(size[2], 1))
end
