local runs = require("runs")
local support = require("support")

local is_gpu = support.device == "cuda"
local it_draws = runs.has_program("gnuplot") and it or pending
local RECIPES = {
  {"switch-point", "--degrees 2,4 --limits 1,2", 4},
  {"launch", "--blocks 32,64 --grids 4 --chunks 16,64", is_gpu and 4 * 2 or 3 * 2 * 2},
  {"sorting", "--kernels thread", 9},
  {"scaling", "", 9},
  {"convergence", "--dampings 0.5 --tolerances 1e-2,1e-4", 6},
  {"compare", "", #sbl.kernels("pagerank")},
}

describe("the recipe", function()
  for _, recipe in ipairs(RECIPES) do
    local name, words, cases = table.unpack(recipe)
    local project = runs.project("")
    it("pagerank-" .. name .. " ends with a table and a finding, and replays on the CPU", function()
      local command = ("--out run pagerank-%s kron:3 grid:3 --repeats 2 %s"):format(name, words)
      local out = project.output("--threads 2 " .. command)
      support.contains(out, project.read("run/finding.txt"))
      support.contains(out, "By the geometric mean over 2 inputs")

      local measured = sbl.results.load(("%s/run/%s.csv"):format(project.folder, name))
      local summary = sbl.results.load(("%s/run/%s-summary.csv"):format(project.folder, name))
      local uncounted = support.is_emulated and name == "compare" and 2 or 0 -- the reference and cuSPARSE
      assert.same({2 * cases, cases - uncounted}, {#measured, #summary})
      assert.equal(support.is_emulated, out:find("sectors") ~= nil)
      for _, row in ipairs(measured) do
        assert.same({"ok", true, true}, {row.status, row.iterations > 0, row.error < 1e-4}, tostring(row))
      end
      assert.equal(out, project.output("--device cpu --threads 1 --resume " .. command))
    end)

    it_draws("pagerank-" .. name .. " has drawn its figure with gnuplot", function()
      support.contains(project.read("run/" .. name .. ".svg"), "</svg>")
    end)
  end
end)

describe("a recipe's summary", function()
  it("is the geometric mean of each graph's own ratio", function()
    runs.keep_no_folder()
    local times = {small = {1, 4}, large = {1000, 250}}
    local measured = sbl.sweep{inputs = {"small", "large"}, axes = {{case = {1, 2}}},
      run = function(p) return {seconds = times[p.input][p.case], sectors = times[p.input][p.case]} end}
    assert.near(1, require("sbl.study").summarize(measured, {baseline = {case = 1}})[2].relative, 1e-12)
  end)
end)
