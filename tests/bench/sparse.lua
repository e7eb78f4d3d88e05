-- SpMV and SpMM in f32, beside MKL with `optimize`, GraphBLAS and scipy.
local peers = require("support.peers")

local function generated(name) return function() return sbl.sparse.load(name, {dtype = "f32"}) end end
local CASES = {
  {"kron:20", generated("kron:20"), width = 1, target = 1.5},
  {"uniform:20", generated("uniform:20"), width = 1},
  {"grid:2000", generated("grid:2000"), width = 1},
  {"kron:20", generated("kron:20"), width = 64, target = 1.2},
  {"grid:1000", generated("grid:1000"), width = 20},
  {"128 x 1M at 0.1%", width = 256, target = 1, [2] = function()
    return sbl.sparse.random{shape = {128, 1e6}, density = 1e-3, dtype = "f32"}
  end},
}

local function best_time(multiply)
  local best, spent, runs = math.huge, 0, 0
  while runs < 3 or spent < 0.5 do
    local seconds = multiply().seconds
    best, spent, runs = math.min(best, seconds), spent + seconds, runs + 1
  end
  return best
end

local function compare(case, names)
  local matrix <close> = case[2]()
  local right <close> = sbl.random({matrix.shape[2], case.width > 1 and case.width or nil}, {dtype = "f32"})
  local files = {}
  for part, array in pairs({offsets = matrix.offsets, indices = matrix.indices, values = matrix.values,
    right = right}) do
    files[#files + 1] = array:save(("%s/bench-%s.npy"):format(peers.build, part))
  end
  local multiply = case.width == 1 and sbl.spmv or sbl.spmm
  local checked = multiply(matrix, right, {verify = true})
  local out <close> = checked.output

  local ours, theirs, versions = math.huge, {}, {}
  for round = 1, peers.ROUNDS do
    ours = math.min(ours, best_time(function() return multiply(matrix, right, {out = out}) end))
    for _, name in ipairs(names) do
      if name == "mkl" or round == 1 or theirs[name] < 2 * ours then -- a peer far behind needs no more rounds
        local version, seconds, sum = peers.python("sparse_peer.py", name, peers.build .. "/bench")
        peers.agree(out:sum(), sum, 1e-5, name .. "'s result")
        theirs[name], versions[name] = math.min(theirs[name] or math.huge, seconds), version
      end
    end
  end
  for _, path in ipairs(files) do os.remove(path) end

  print(("%s, %d columns: auto (%s) %.2f ms, set-up %.2f s"):format(case[1], case.width, checked.kernel_used,
    ours * 1e3, checked.setup_seconds))
  for _, name in ipairs(names) do
    print(("  %.2f times %s %s (%.2f ms)%s"):format(theirs[name] / ours, name, versions[name], theirs[name] * 1e3,
      name == "mkl" and case.target and "; the target is " .. case.target or ""))
  end
  io.flush()
end

peers.print_machine()
local has_mkl = peers.run("uname", "-m"):find("x86_64")
if not has_mkl then print("MKL is left out: it is for x86-64") end
for _, case in ipairs(CASES) do compare(case, #arg > 0 and arg or {"scipy", "graphblas", has_mkl and "mkl" or nil}) end
