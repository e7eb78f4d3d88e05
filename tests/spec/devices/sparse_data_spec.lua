-- Published matrices, against what scipy makes of them.
local support = require("support")

if not support.data then return pending("published matrices: SBL_TEST_DATA is not set") end

local function weights(count, period)
  local list = {}
  for i = 1, count do list[i] = i % period + 1 end
  return sbl.array(list)
end

describe("a published matrix", function()
  for _, row in ipairs(support.expected("matrices.tsv")) do
    it(row.file, function()
      local s = sbl.sparse.load(support.data .. "/" .. row.file)
      assert.same({row.rows, row.cols, row.nnz}, {s.shape[1], s.shape[2], row.nnz ~= "-" and s.nnz or "-"})
      local left, right, tolerance = weights(row.rows, 5), weights(row.cols, 2), 1e-10 * math.abs(row.probe)
      for _, kernel in ipairs(sbl.kernels("spmv")) do
        assert.near(row.probe, sbl.dot(left, sbl.spmv(s, right, {kernel = kernel, verify = true}).output), tolerance)
      end
      assert.near(row.probe, sbl.dot(sbl.dot(s, left, {transpose_a = true}), right), tolerance)
    end)
  end

  it("is refused as listed", function()
    support.refuses_as_listed("sparse", sbl.sparse.load)
  end)
end)
