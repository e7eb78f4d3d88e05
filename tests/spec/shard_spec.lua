local runs = require("runs")
local support = require("support")

local SCRIPT = [[
local function run(p) count(); return {seconds = 1 + p.n, draw = math.random(1e9)} end
local by_input = sbl.sweep{inputs = {"a", "b", "c", "d", "a"}, axes = {{n = {1, 2}}}, repeats = 2, run = run,
  load = function(name) assert(io.open("loads", "a")):write(name):close() end}
local by_point = sbl.sweep{inputs = {"e", "f"}, axes = {{n = sbl.range(1, tonumber(os.getenv("POINTS") or 5))}},
  where = function(p) return p.n ~= 3 end, run = run, isolate = arg[1] ~= nil}
print(by_input:samples())
print(by_point)
]]

describe("shards", function()
  it("with one killed and resumed, merge to the points of one run", function()
    local whole, project = runs.project(SCRIPT), runs.project(SCRIPT)
    local wanted = whole.output("x.lua")
    assert.equal("", project.output("--out run --shard 1/3 x.lua"))
    assert.equal(137, project.run("--out run --shard 2/3 x.lua", "KILL_AT=3").status)
    project.refuses("merge run", "missing: 3; and unfinished: 2")
    project.refuses("--out run --resume x.lua", "sbl merge run")
    project.output("--out run --shard slurm:3 --resume x.lua", "SLURM_ARRAY_TASK_ID=1")
    project.output("--out run --shard slurm:3 --resume x.lua", "SLURM_ARRAY_TASK_ID=2")
    support.contains(project.output("merge run"), "merged 3 shards")
    local merged = project.read("run/journal.jsonl")
    project.output("merge run/")
    assert.equal(wanted, project.output("--threads 7 --out run --resume x.lua"))
    assert.same({whole.calls() + 1, 6, merged}, {project.calls(), #project.read("loads"),
      project.read("run/journal.jsonl")})
    assert.equal(8, #sbl.results.load(project.folder .. "/run", "sweep-2"))
  end)

  it("merge after an axis has grown", function()
    local project = runs.project(SCRIPT)
    for _, points in ipairs({"POINTS=5", "POINTS=6"}) do
      for index = 1, 2 do project.output(("--out run --resume --shard %d/2 x.lua"):format(index), points) end
    end
    project.output("merge run")
    assert.equal(10, #sbl.results.load(project.folder .. "/run", "sweep-2"))
  end)

  it("keep their logs, and what a later sweep measured on an array that an earlier one wrote", function()
    local project = runs.project([[
      local x, log = sbl.zeros{1}, assert(io.open(sbl.out("log"), "w"))
      sbl.sweep{axes = {{n = {1, 2}}}, run = function(p) x[1] = 7; log:write(p.n) end}
      print(sbl.sweep{axes = {{n = {1, 2}}}, run = function() count(); return {x = x[1]} end}[2].x)]])
    for index = 1, 2 do project.output(("--out run --shard %d/2 x.lua"):format(index)) end
    for _ = 1, 2 do project.output("merge run") end
    assert.same({"7.0\n", 2, "12"}, {project.output("--out run --resume x.lua"), project.calls(),
      project.read("run/log")})
  end)

  it("are refused if a sweep uses what an earlier one left behind in only some", function()
    local script = [[local x = %s
      sbl.sweep{axes = {{n = {1}}}, run = function() %s = 7 end}
      sbl.sweep{axes = {{n = {1, 2}}}, run = function() return {x = %s} end}]]
    runs.project(script:format("0", "x", "x")).refuses("--out run --shard 2/2 x.lua", "sweep-2 uses the variable x")
    local project = runs.project(script:format("sbl.zeros{1}", "x[1]", "x[1]"))
    for index = 1, 2 do project.output(("--out run --shard %d/2 x.lua"):format(index)) end
    project.refuses("merge run", "sweep-1 wrote in only some shards")
  end)

  it("are refused if they disagree", function()
    for wanted, change in pairs({["the points of sweep-2"] = {"--shard 2/2", "POINTS=6"},
      ["seed is"] = {"--seed 2 --shard 2/2"},
      ["one of 3"] = {"--shard 2/3"}}) do
      local project = runs.project(SCRIPT)
      project.output("--out run --shard 1/2 x.lua")
      project.output(("--out run %s x.lua"):format(change[1]), change[2])
      project.refuses("merge run", wanted)
    end
    local project = runs.project(SCRIPT)
    for index = 1, 2 do project.output(("--out run --shard %d/2 x.lua"):format(index)) end
    project.refuses("--out run --shard 2/3 --resume x.lua", "it is shard 2 of 2")
    project.write("run/shard-2/run.json", (project.read("run/shard-2/run.json"):gsub('"processor":"', "%0Other ")))
    project.refuses("merge run", "device model is")
  end)

  it("need a folder and a number", function()
    for _, words in ipairs({"--shard 1/2", "--out r --shard 0/2", "--out r --shard 3/2", "--out r --shard 2",
      "--out r --shard slurm:2",
      "--out r --shard mpi"}) do
      assert.equal(2, runs.project("").run(words .. " x.lua", "env -u SLURM_PROCID -u SLURM_ARRAY_TASK_ID").status,
        words)
    end
  end)

  local with_mpi = runs.has_program("mpirun") and it or pending
  with_mpi("take their numbers from mpirun, with isolate too", function()
    local project = runs.project(SCRIPT)
    project.output("--out run --shard mpi x.lua isolated",
      "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo -n 3")
    project.output("merge run")
    assert.equal(runs.project(SCRIPT).output("x.lua"), project.output("--out run --resume x.lua isolated"))
  end)

  it("of a recipe are analysed on another machine", function()
    local project = runs.project("")
    for _, recipe in ipairs({"pagerank-compare kron:6 --repeats 1", "mttkrp-streaming zipf:9x9x9:99 --repeats 1",
      "pagerank-switch-point kron:6 --repeats 1 --degrees 2,4 --limits 1"}) do
      local out = "--out " .. recipe:match("%S+")
      for index = 1, 2 do project.output(("%s --shard %d/2 %s"):format(out, index, recipe)) end
      project.output("merge " .. recipe:match("%S+"))
      support.contains(project.output(("--threads 7 %s --resume %s"):format(out, recipe)), "cpu")
    end
  end)
end)

it("a recipe that sweeps a GPU's options gives unsupported rows on a CPU", function()
  local project = runs.project([[
    local study = require("sbl.study")
    local measured = sbl.sweep{inputs = {"kron:5"}, load = sbl.graph.load, axes = {{block = {64, 128}}},
      run = function(p, graph) return graph:pagerank{kernel = "thread", thread_launch = {block = p.block}} end}
    measured:plot{x = "block", y = "seconds", file = sbl.out("all.svg")}
    local summary = study.summarize(measured, {baseline = "best"})
    study.conclude{name = "mine", measured = measured, summary = summary,
      finding = study.fastest(summary, {"block"}, "the best"),
      plot = {x = "block", y = "relative"}}]])
  support.contains(project.output("--out run x.lua"), "unsupported")
  assert.same({"unsupported", "unsupported"}, runs.column(sbl.results.load(project.folder .. "/run/mine.csv"),
    "status"))
end)
