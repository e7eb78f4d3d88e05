local runs = require("runs")
local support = require("support")

local can_pin = runs.has_program("taskset") and io.open("/proc/self/schedstat") ~= nil
local it_pins = can_pin and it or pending

describe("on a busy machine", function()
  it_pins("a sample that was pre-empted is taken again, and then marked in its row and in the finding", function()
    local project = runs.project [[
      local rows = sbl.sweep{inputs = {1}, axes = {{n = {1}}}, run = function()
        count()
        local stop = os.clock() + 0.04
        repeat until os.clock() > stop
      end}
      local study = require("sbl.study")
      study.conclude{name = "busy", measured = rows, summary = study.summarize(rows, {baseline = "best"}),
        finding = "so", plot = {x = "n", y = "relative"}}]]
    local ran = support.shell([[cpu=$(taskset -pc $$ | sed 's/.*[ ,-]//')
      taskset -c $cpu timeout 20 sh -c 'while :; do :; done' & rival=$!
      taskset -c $cpu "$SBL" --threads 1 --out run x.lua; kill $rival]], project.folder)
    support.contains(ran.err, "sweep-1 was disturbed")
    support.contains(project.read("run/finding.txt"), "The run was disturbed")
    assert.same({4, true}, {project.calls(), sbl.results.load(project.folder .. "/run/busy-summary.csv")[1].disturbed})
  end)

  it("OpenMP's spinning is bounded, but not that of the programs which a script runs", function()
    local ran = support.shell([[unset OMP_WAIT_POLICY
      OMP_DISPLAY_ENV=verbose "$SBL" -e 'print(os.getenv("GOMP_SPINCOUNT"), io.open("/proc/self/comm"):read())']])
    assert.same({"4000", "nil\tsbl\n"}, {ran.err:match(".*GOMP_SPINCOUNT = '(%d+)'"), ran.out})
  end)

  it("small work starts no other thread", function()
    local project = runs.project [[
      local function threads() return #require("sbl.native").list_folder("/proc/self/task") end
      sbl.threads(1)
      local small, large = sbl.graph.load("grid:30"), sbl.graph.load("grid:300")
      local matrix, x = small:matrix(), sbl.random{900}
      sbl.threads(3)
      small:pagerank()
      sbl.spmv(matrix, x)
      print(threads(), large:pagerank().converged and threads())]]
    assert.equal("1\t3\n", project.output("x.lua"))
  end)
end)
