-- Sums that lose terms, wrap or cancel.
local support = require("support")

local scale = support.is_emulated and 0.02 or 1
local TENTH = sbl.array({0.1}, {dtype = "f32"})[1]

local function filled(shape, value)
  return sbl.zeros(shape, {dtype = "f32"}) + value
end

describe("a long sum in f32", function()
  it("keeps its digits in a dense product", function()
    local n = 4e6 * scale
    local tenths, ones = filled({n}, 0.1), filled({n}, 1)
    for _, found in ipairs({sbl.dot(tenths, ones), sbl.dot(tenths:reshape{1, n}, ones)[1],
      2 * sbl.dot(tenths:reshape{n / 2, 2}, ones:slice(1, n / 2), {transpose_a = true})[2],
      2 * sbl.dot(tenths:reshape{2, n / 2}, ones:reshape{n / 2, 2}):get(2, 2)}) do
      assert.near(1, found / (n * TENTH), support.is_emulated and 1e-3 or 1e-4)
    end
  end)

  it("keeps its digits in every MTTKRP kernel", function()
    local side = support.is_emulated and 150 or 1000
    local all = sbl.tensor.random{dims = {2, side, side}, nnz = 2 * side * side, skew = 0}
    local tensor = sbl.tensor.coo{indices = {all:indices(1), all:indices(2), all:indices(3)},
      values = filled({all.nnz}, 0.1), dtype = "f32"}
    local factors = {filled({2, 3}, 1), filled({side, 3}, 1), filled({side, 3}, 1)}
    for _, kernel in ipairs(sbl.kernels("mttkrp")) do
      local output = tensor:mttkrp(factors, 1, {kernel = kernel}).output
      for _, found in ipairs({output:min(), output:max()}) do
        assert.near(1, found / (side * side * TENTH), support.is_emulated and 1e-6 or 2e-4, kernel)
      end
    end
  end)
end)

it("a sum of integers never wraps", function()
  local large = sbl.array({{1 << 62, 1}, {1 << 62, 2}, {1 << 62, 3}}, {dtype = "i64"})
  assert.same({3 * 2.0 ^ 62, 2.0 ^ 61}, {large:sum(), large:mean()})
  assert.equal((1 << 62) + 3, large:sum(2)[3])
  assert.equal(math.maxinteger, sbl.array({math.maxinteger, 5, -5}, {dtype = "i64"}):sum())
  support.raises("argument", "past the range of i64", large.sum, large, 1)
end)

it("a difference of matrices deletes edges", function()
  local a = sbl.sparse.coo{rows = {1, 2, 3}, cols = {2, 3, 1}}
  local deleted = sbl.sparse.coo{rows = {2}, cols = {3}, shape = {3, 3}}
  assert.same({2, 1}, {sbl.graph.from(a - deleted).edges, sbl.graph.from(a * deleted:tostype("dense")).edges})
end)

it("indices that count from 0 are not taken for positions", function()
  local w = sbl.array{{1}, {2}, {3}}:tostype("row_sparse")
  local g = sbl.array{{0}, {0}, {9}}:tostype("row_sparse")
  support.raises("argument", "a.indices + 1", w.retain, w, g.indices)
  support.raises("argument", "a.indices + 1", sbl.sparse.coo, {rows = {1}, cols = g.indices})
  assert.same({{0}, {0}, {3}}, w:retain(g.indices + 1):totable())
end)
