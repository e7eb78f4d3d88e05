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

  it("sparse-train learns, and to the same loss with either gradient", function()
    local lines = {}
    for i = 1, 30 do lines[i] = ("%d %d:2 %d:0.5"):format((i - 1) // 10, (i - 1) // 10 + 1, 4 + i) end
    local path = support.file("three.svm", table.concat(lines, "\n"))
    local rows = runs.recipe("sparse-train",
      path .. " synthetic " .. support.file("twin.svm", table.concat(lines, "\n")) ..
      " --examples 24 --features 90 --batch-size 16 --repeats 1", "train")
    assert.same({6, 3, 1, 1}, {#rows, rows[1].classes, rows[1].accuracy, rows[2].accuracy})
    assert.near(rows[1].loss, rows[5].loss, 1e-6)
    for i = 1, 3, 2 do
      assert.near(rows[i].loss, rows[i + 1].loss, 1e-6)
      assert.is_true(rows[i].loss < math.log(2) - 0.01)
    end
  end)

  it("sparse-dot takes MXNet's options", function()
    local rows = runs.recipe("sparse-dot", "--num-omp-threads 4 --batch-size 8 --feature-dim 1000 --output-dim 4 " ..
      "--arraytype sparse --density 0.001 --repeats 1", "dot")
    assert.same({2, "forward", "sparse"}, {#rows, rows[1].product, rows[1].arraytype})
    assert.near((1000 + 8) * 4 * 4 / 1e6, rows[1].peak_mb, 1e-3)
  end)

  it("spgemm-compare verifies every kernel", function()
    local rows = runs.recipe("spgemm-compare", "grid:4 --repeats 2", "compare")
    assert.equal(#sbl.kernels("spgemm") - 1, #rows)
    for _, row in ipairs(rows) do assert.same({true, 16 + 2 * 16 + 4 * 9}, {row.error < 1e-6, row.nnz}) end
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
