-- A sample of the array operations, against numpy and scipy.
local runs = require("runs")
local support = require("support")

local function python_with(modules)
  for _, program in ipairs({"python3", "/usr/bin/python3"}) do
    if support.shell(("%s -c 'import %s'"):format(program, modules)).status == 0 then return program end
  end
end

local python = runs.has_program("python3") and python_with("scipy")
local it = python and it or pending -- luacheck: ignore

local CASES = {
  {"x:cbrt() + x:erf() + x:erfc() * x:asinh()", "np.cbrt(x) + special.erf(x) + special.erfc(x) * np.arcsinh(x)"},
  {"(x:abs() + 1):acosh() + (x / 9):atanh()", "np.arccosh(abs(x) + 1) + np.arctanh(x / 9)"},
  {"x:atan2(row) + x:hypot(row)", "np.arctan2(x, row) + np.hypot(x, row)"},
  {"(x * 4):round() + (x * 3):trunc() + x:sign() + x % -0.3",
    "np.round(x * 4) + np.trunc(x * 3) + np.sign(x) + x % -0.3"},
  {"(x * 1e-12):log1p() + (x * 1e-12):expm1()", "np.log1p(x * 1e-12) + np.expm1(x * 1e-12)"},
  {"x:argsort{axis = 1} + x:argmax(1)", "x.argsort(0) + x.argmax(0) + 2"},
  {"x:cumsum(2) / x:norm(3, 1)", "x.cumsum(1) / np.linalg.norm(x, 3, axis=0)"},
  {"sbl.dot(s, s:transpose())", "s @ s.T"}, {"sbl.dot(s, x, {transpose_a = true})", "s.T @ x"},
  {"sbl.dot(x, s, {transpose_a = true})", "x.T @ s"},
    {"s:max(1) + s:mean(1)", "s.toarray().max(0) + s.toarray().mean(0)"},
  {"sbl.sddmm(s, x, x:slice(1, 41)).output", "s.multiply(x @ x[:41].T)"},
  {"s:permute(x:sum(2):argsort()):tanh()", "s[x.sum(1).argsort()].tanh()"},
}

local with_archives = runs.can_unpack() and it or pending
with_archives("scipy's files are read, and it reads sbl's", function()
  local folder, a = support.folder(), sbl.sparse.random{shape = {31, 31}, density = 0.2}
  a:save(folder .. "/own.npz")
  sbl.graph.from(a, {weighted = true}):save(folder .. "/graph.mtx")
  support.write(folder .. "/check.py", [=[
import scipy.io, scipy.sparse as sp
a = sp.load_npz('own.npz')
assert (a != scipy.io.mmread('graph.mtx').tocsr()).nnz == 0
for kind in ('csr', 'csc', 'coo', 'dia'): sp.save_npz(kind, a.asformat(kind), compressed=kind != 'csc')
sp.save_npz('unsorted', sp.csr_matrix(([1., 2, 4, 8], [2, 0, 1, 1], [0, 2, 4]), (2, 3)))
sp.save_npz('after_gap', sp.csr_matrix(([1., 2, 4], [2, 1, 0], [0, 1, 1, 3]), (3, 3)))
sp.save_npz('outside', sp.csr_matrix(([1., 2], [0, 3], [0, 2]), (1, 3)))
scipy.io.hb_write('a.hb', sp.csc_matrix(a))
scipy.io.hb_write('signed.hb', sp.csc_matrix([[1.5, 0], [-2, -3]], dtype='f4'))]=])
  local ran = support.shell(python .. " check.py", folder)
  assert.equal(0, ran.status, ran.err)
  for _, name in ipairs({"own.npz", "csr.npz", "csc.npz", "coo.npz", "a.hb"}) do
    assert.is_true(sbl.allclose(a, sbl.sparse.load(folder .. "/" .. name), {rtol = 1e-15}), name)
  end
  assert.same({{1.5, 0}, {-2, -3}}, sbl.sparse.load(folder .. "/signed.hb"):totable())
  local assembled = sbl.sparse.load(folder .. "/unsorted.npz")
  assert.same({{0, 2, 1}, {2, 1, 12}}, {assembled.indices:totable(), assembled.values:totable()})
  assert.same({2, 0, 1}, sbl.sparse.load(folder .. "/after_gap.npz").indices:totable())
  support.raises("input", "index 3 is not one of", sbl.sparse.load, folder .. "/outside.npz")
  support.raises("input", "tocsr()", sbl.sparse.load, folder .. "/dia.npz")
end)

it("arrays agree with numpy and scipy", function()
  local folder = support.folder()
  local scope = {sbl = sbl, x = sbl.random({53, 19}, {distribution = "normal"}), row = sbl.random{19},
    s = sbl.sparse.random{shape = {53, 41}, density = 0.1}}
  local lines = {"import numpy as np, scipy.sparse as sp, scipy.special as special",
    "x, row, s = np.load('x.npy'), np.load('row.npy'), sp.csr_matrix(np.load('s.npy'))",
    "def check(k, wanted):",
    "  wanted = wanted.toarray() if sp.issparse(wanted) else wanted",
    "  np.testing.assert_allclose(np.load(f'{k}.npy'), wanted, 1e-11, 0, err_msg=str(k))"}
  for _, name in ipairs({"x", "row", "s"}) do scope[name]:tostype("dense"):save(("%s/%s.npy"):format(folder, name)) end
  for k, case in ipairs(CASES) do
    load("return " .. case[1], case[1], "t", scope)():tostype("dense"):save(("%s/%d.npy"):format(folder, k))
    lines[#lines + 1] = ("check(%d, %s)"):format(k, case[2])
  end
  support.write(folder .. "/check.py", table.concat(lines, "\n"))
  local ran = support.shell(python .. " check.py", folder)
  assert.equal(0, ran.status, ran.err)
end)
