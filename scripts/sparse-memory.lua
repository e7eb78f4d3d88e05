-- MXNet's four tables of peak memory, in f32. Its own figures, in MB, for the first row, the last and
-- the dense case were 29, 1626 and 1456; 52, 2399 and 2903; 52, 1480 and 1575; and 52, 1480 and 3380.
local study = require("sbl.study")
local options = sbl.options{
  description = "How much memory do sparse arrays and their products need, beside dense ones and the floor?",
  {"length", 1000000, "n, in the 128 x n and n x 256 operands"},
}

local SHAPES = {csr = {128, options.length}, row_sparse = {options.length, 256}}
local function make(side, stype, density)
  if stype == "dense" then return sbl.random(SHAPES[side], {dtype = "f32"}) end
  return sbl.sparse.random{shape = SHAPES[side], stype = stype, density = density, dtype = "f32"}
end

-- The floor is what the operands and the result hold, which no method can go under.
local function measure(left, right, density)
  return sbl.remember(("%s %s %g"):format(left, right, density), function()
    local peak, floor = sbl.memory.peak(function()
      local a <close> = left and make("csr", left, density)
      local b <close> = right and make("row_sparse", right, density)
      local product <close> = a and b and sbl.dot(a, b)
      return (a and a.bytes or 0) + (b and b.bytes or 0) + (product and product.bytes or 0)
    end)
    return {peak = peak / 1e6, floor = floor / 1e6}
  end)
end

local TABLES = {
  {"csr", sparse = {"csr", false}, dense = {"dense", false}, last = 1024},
  {"row_sparse", sparse = {false, "row_sparse"}, dense = {false, "dense"}, last = 8192},
  {"dot against dot(csr, dense)", sparse = {"csr", "row_sparse"}, dense = {"csr", "dense"}, last = 1024},
  {"dot against dot(dense, dense)", sparse = {"csr", "row_sparse"}, dense = {"dense", "dense"}, last = 1024},
}
local rows, known, worst = {}, {}, 0
local function cached(stypes, density)
  local key = ("%s %s %g"):format(stypes[1], stypes[2], density)
  known[key] = known[key] or measure(stypes[1], stypes[2], density)
  return known[key]
end
for _, case in ipairs(TABLES) do
  for _, parts in ipairs(sbl.pow2(1, case.last)) do
    local sparse, dense = cached(case.sparse, parts / 1e4),
      cached(case.dense, case.dense[1] == "csr" and parts / 1e4 or 1)
    rows[#rows + 1] = {table = case[1], percent = parts / 100, peak_mb = sparse.peak, floor_mb = sparse.floor,
      dense_peak_mb = dense.peak, dense_floor_mb = dense.floor, of_dense = sparse.peak > 0 and
        sparse.peak / dense.peak or nil}
    worst = math.max(worst, sparse.peak - 1.1 * sparse.floor, dense.peak - 1.1 * dense.floor)
  end
end

study.report{
  name = "memory",
  rows = sbl.results(rows, {"table", "percent", "peak_mb", "floor_mb", "dense_peak_mb", "dense_floor_mb", "of_dense"}),
  finding = ("no peak is more than %.2f MB above 1.1 times its floor"):format(worst),
  plot = {kind = "line", x = "percent", y = "of_dense", by = "table", logx = 10, logy = 10, xlabel = "density (%)",
    ylabel = "peak memory over the dense case's", size = {7.5, 4}},
}
