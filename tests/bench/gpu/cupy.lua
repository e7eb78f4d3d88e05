-- Calls on arrays beside CuPy, by the wall clock. Its csr transpose is cuSPARSE's.
package.path = arg[0]:match("^.*/") .. "../?.lua;" .. package.path
local calls, peers = require("support.calls"), require("support.peers")

if sbl.info().device:find("emulated") or not os.execute("python3 -c 'import cupy' 2>/dev/null") then
  return print("skipped: it needs CuPy and a real GPU")
end
peers.interpreter, peers.build, calls.library, calls.rounds = "python3", sbl.out(""), "cupy", 1

local rows = {}
for _, case in ipairs({{100, "f64", "kron:10"}, {6000, "f32", "kron:20"}}) do
  local options, side = {dtype = case[2]}, case[1]
  local a = sbl.sparse.load(case[3], options)
  local found = calls.compare(("%d^2 %s, %s"):format(side, case[2], case[3]), {m = sbl.random({side, side}, options),
    x = sbl.random({side * side // 4}, options), a = a, v = sbl.random({#a}, options),
      t = a:take(sbl.random{#a}:argsort())},
    {{"m + m", "m + m"}, {"m:exp()", "np.exp(m)"}, {"m:sum()", "float(m.sum())"}, {"m:sum(1)", "m.sum(0)"},
      {"m:max(2)", "m.max(1)"}, {"m:astype('f64')", "m.astype('f8')"}, {"m:transpose()", "m.T.copy()"},
      {"x:cumsum()", "x.cumsum()", unchecked = true}, {"x:argsort()", "x.argsort()", unchecked = true},
      {"a:transpose()", "a.tocsc().T"}, {"sbl.dot(a, v)", "a @ v"}, {"sbl.dot(a, v, {transpose_a = true})", "a.T @ v"},
      {"a + t", "a + t"}})
  table.move(found, 1, #found, #rows + 1, rows)
end
for _, row in ipairs(rows) do
  print(("ratio: %.2f times CuPy: %s on %s, %.4g us"):format(row.ratio, row.call, row.input, row.seconds * 1e6))
end
calls.report("arrays", rows, 0)
