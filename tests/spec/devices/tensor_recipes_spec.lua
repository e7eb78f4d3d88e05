local runs = require("runs")
local support = require("support")
local tensors = require("tensors")

local is_gpu, INPUT = support.device == "cuda", "zipf:6x5x7:60"

describe("the recipe", function()
  it("cpd decomposes, and saves its model", function()
    local prefix = support.folder() .. "/model"
    local rows = runs.recipe("cpd", ("-i %s --rank 2 -m 3 -e 0 -x 5 -o %s"):format(INPUT, prefix), "cpd")
    local found = sbl.tensor.load(INPUT):cpd{rank = 2, max_iterations = 3, tolerance = 0, seed = 5}
    assert.near(found.fit, rows[3].fit, 1e-10)
    assert.is_true(sbl.allclose(found.factors[3], sbl.load(prefix .. ".mode3.npy"), {atol = 1e-9}))
    assert.is_true(sbl.allclose(found.weights, sbl.load(prefix .. ".weights.npy")))
  end)

  it("cpd takes BLCO's command lines", function()
    local function rows_of(words)
      local project = runs.project("")
      sbl.tensor.load(INPUT):save(project.folder .. "/tensor.tns")
      sbl.tensor.load(INPUT):save(project.folder .. "/tensor", {format = "bin"})
      project.output("--out run cpd " .. words)
      return sbl.results.load(project.folder .. "/run/mttkrp.csv")
    end
    assert.same({0}, runs.column(rows_of("-k 10 --rank 16 -m 3 -i tensor.tns -p -t 0"), "target_mode"))
    local checked = rows_of("-b tensor -r 3 -c -t -1 --max_block_size 16")
    assert.same({3, true}, {#checked, checked[3].error < 1e-14})
    for flags, kernel in pairs(is_gpu and {["-k 1 --device 0"] = "register", ["-k 3 -n 2"] = "hierarchical",
      ["-k 1 --batch"] = "batched", ["-k 13 -n 4 --stream-data --max-block-size 8"] = "atomic"} or
        {["-k partitioned"] = "partitioned"}) do
      assert.equal(kernel, rows_of("-i tensor.tns -c " .. flags)[1].kernel_used)
    end
    runs.project("").refuses(("cpd -i %s -p -k %s"):format(INPUT, is_gpu and "privatized" or 1), "there is no kernel")
    runs.project("").refuses(("cpd -i %s -p -t 3"):format(INPUT), "-t counts from 0")
  end)

  it("cpd runs the lines of BLCO's own scripts", function()
    local function output(line)
      return runs.project("").output(("cpd %s -i %s -t 1 --device %s"):format(line, INPUT, is_gpu and 0 or "cpu"))
    end
    support.contains(output("-r 32 -m 25 -p -k 10 --thread-cf 11"), "Total time")
    if not is_gpu then return end
    support.contains(output("-r 7 -k 3 -m 25 -p --thread-cf 2 -c --stream-data -n 2"), "mode 1 is correct")
  end)

  it("cpd generates counts, converts files and gives its version", function()
    local project = runs.project("")
    support.contains(project.output("cpd -v"), sbl.info().version)
    local name = project.output("cpd -d 6,5,4 -s 0.5 -r 2 -m 2 -f 1 --nonnegative --starts 2"):match("3D_%d+")
    local path = project.folder .. "/" .. name
    local made = sbl.tensor.load(path .. ".tns")
    assert.same({{6, 5, 4}, 60, "3D_" .. made.nnz}, {made.dims, made:values():sum(), name})
    for flag, extensions in pairs({["-i"] = {".tns", ".bin"}, ["-b"] = {".bin", ".tns"}}) do
      os.remove(path .. extensions[2])
      project.output(("cpd %s %s%s -f 1 -c -r 1"):format(flag, name, extensions[1]))
      assert.equal(tensors.text(made), tensors.text(sbl.tensor.load(path .. extensions[2])))
    end
    sbl.tensor.load(INPUT):save(path .. ".bin")
    project.refuses(("cpd -i %s.tns -f 1"):format(name), "holds something else")
    project.refuses(("--out . cpd -i %s.tns -f 1"):format(name), "holds something else")
    assert.equal(tensors.text(sbl.tensor.load(INPUT)), tensors.text(sbl.tensor.load(path .. ".bin")))
    project.refuses("cpd -d 6,5 -i " .. INPUT, "name one tensor")
    project.refuses("cpd -d 6,5 -s 0.001", "no entries")
  end)

  it("mttkrp-kernels verifies every kernel on every mode", function()
    local rows = runs.recipe("mttkrp-kernels", INPUT .. " zipf:4x4:5 --ranks 2 --repeats 1", "kernels")
    assert.equal(5 * (#sbl.kernels("mttkrp") - 1), #rows)
    for _, row in ipairs(rows) do assert.is_true(row.error < 1e-14 and row.of_ceiling > 0) end
  end)

  it("mttkrp-streaming sweeps the block size, or says that it needs a GPU", function()
    local words = "zipf:20x20x20:2000 --sizes 16,32,4096 --rank 2 --repeats 1"
    if not is_gpu then return support.contains(runs.project("").output("mttkrp-streaming " .. words), "unsupported") end
    assert.same({16, 32}, runs.column(runs.recipe("mttkrp-streaming", words, "streaming"), "block_size"))
  end)

  it("cpd-rank has a fit that grows with the rank", function()
    local rows = runs.recipe("cpd-rank", INPUT .. " --ranks 1,4 --starts 2 --max-iterations 3", "rank")
    assert.is_true(#rows == 2 and rows[1].fit < rows[2].fit)
  end)
end)
