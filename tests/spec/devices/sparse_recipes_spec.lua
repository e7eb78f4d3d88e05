local runs = require("runs")
local support = require("support")

describe("the recipe", function()
  it("sparse-memory has the four tables, each near its floor", function()
    local rows = runs.recipe("sparse-memory", "--length 100", "memory")
    assert.equal(11 + 14 + 11 + 11, #rows)
    assert.near((129 * 4 + 1311 * 8) / 1e6, rows[11].floor_mb, 1e-12)
    assert.near((128 * 100 + 100 * 256 + 128 * 256) * 4 / 1e6, rows[#rows].dense_floor_mb, 1e-12)
    for _, row in ipairs(rows) do
      assert.is_true(row.floor_mb <= row.peak_mb and row.peak_mb <= 1.1 * row.floor_mb + 1)
    end
  end)

  it("sparse-crossover finds where the memory crosses", function()
    local rows = runs.recipe("sparse-crossover", "--size 20 --width 2 --step 0.1 --repeats 1", "crossover", "-summary")
    assert.same({"memory", 0.4, 0.5}, {rows[1].measure, rows[1].csr_wins_up_to, rows[1].dense_wins_from})
    assert.equal(3, #rows)
  end)

  it("spmv-compare verifies every kernel", function()
    for operation, width in pairs({spmv = 1, spmm = 3}) do
      local rows = runs.recipe("spmv-compare", "kron:4 grid:4 --repeats 2 --width " .. width, "compare")
      assert.equal(2 * #sbl.kernels(operation), #rows)
      for _, row in ipairs(rows) do
        assert.is_true(row.error < 1e-6 and (support.is_emulated or row.of_ceiling > 0))
      end
    end
  end)
end)
