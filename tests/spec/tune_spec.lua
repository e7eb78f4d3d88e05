local runs = require("runs")
local support = require("support")

runs.keep_no_folder()

local function bowl(p)
  return {seconds = 1 + math.log(p.x / 300) ^ 2 + math.log(p.y / 70) ^ 2 + (p.z / 1000 - 0.8) ^ 2}
end
local THOUSAND = sbl.range(1, 1000)

describe("sbl.tune", function()
  it("finds the bottom of a bowl among 10^9 points, and tries none twice", function()
    local found = sbl.tune{axes = {{x = THOUSAND}, {y = THOUSAND}, {z = THOUSAND}}, budget = 60, run = bowl}
    assert.is_true(found.best.seconds < 1.02, tostring(found))
    assert.same({60, 60}, {#found.probes, #found.probes:group{by = {"x", "y", "z"}}})
  end)

  it("is held up neither by scattered failures nor by a cliff", function()
    local axes = {{x = sbl.range(1, 60)}, {y = sbl.range(1, 60)}, {z = sbl.range(1, 60)}}
    local function cost(p) return {seconds = 1 + ((p.x - 12) ^ 2 + (p.y - 50) ^ 2 + (p.z - 37) ^ 2) / 2000} end
    local scattered = sbl.tune{axes = axes, budget = 60, run = function(p) return p.z % 7 ~= 0 and cost(p) end}
    local cliff = sbl.tune{axes = axes, budget = 60, run = function(p) return p.y <= 40 and cost(p) end}
    assert.is_true(scattered.best.seconds < 1.02 and cliff.best.seconds < 1.1, ("%s\n%s"):format(scattered, cliff))
  end)

  it("goes on to the axes that matter less", function()
    local axes = {}
    for i = 1, 6 do axes[i] = {["a" .. i] = sbl.range(1, 20)} end
    local found = sbl.tune{axes = axes, run = function(p)
      local seconds = 1
      for i = 1, 6 do seconds = seconds + math.log(p["a" .. i] / (3 * i)) ^ 2 / i end
      return {seconds = seconds}
    end}
    assert.is_true(found.best.seconds < 1.02, tostring(found))
  end)

  it("takes a space whose size is past 2^64", function()
    local axes = {}
    for i = 1, 22 do axes[i] = {["a" .. i] = sbl.range(1, 10)} end
    assert.is_true(sbl.tune{axes = axes, budget = 30, run = function(p) return {seconds = p.a7} end}.best.a7 <= 2)
  end)

  it("obeys where, counts failed points, and ends when the space does", function()
    local found = sbl.tune{axes = {{x = {1, 2, 2, 3, 4, 5, 6}}, {kind = {"a", "b"}, size = {1, 2}}},
      where = function(p) return p.x % 2 == 0 end,
      run = function(p) return p.x > 2 and {seconds = p.x / p.size} end}
    assert.same({6, 4, "b", 2}, {#found.probes, found.best.x, found.best.kind, found.best.seconds})
    assert.equal(2, #found.probes:filter(function(row) return row.status == "error" end))
    support.raises("argument", "all 2 points failed", sbl.tune,
      {axes = {{x = {1, 2}}}, run = function() return false end})
    support.raises("argument", "allows none", sbl.tune, {axes = {{x = {1}}}, where = function() end, run = print})
  end)

  it("is not taken in by a lucky first sample, or by a finalist that then fails", function()
    local calls = {}
    local found = sbl.tune{axes = {{x = sbl.range(1, 9)}}, run = function(p)
      calls[p.x] = (calls[p.x] or 0) + 1
      return not (p.x == 1 and calls[1] == 3) and {seconds = p.x == 5 and calls[5] == 1 and 0.1 or p.x}
    end}
    assert.same({2, 2, 1}, {found.best.x, found.best.seconds, #found.tied})
  end)

  it("makes any field least or greatest, of either sign", function()
    local function run(p) return {fit = -(p.x - 40) ^ 2} end
    local found = sbl.tune{axes = {{x = sbl.range(1, 99)}}, budget = 25, objective = "fit", max = true, run = run}
    assert.equal(40, found.best.x)
    support.raises("argument", '"fot"', sbl.tune, {axes = {{x = {1}}}, objective = "fot", run = run})
  end)

  it("gives one setting for several inputs, with its loss on each", function()
    local TIMES = {small = {1, 2, 8}, large = {900, 200, 100}}
    local found = sbl.tune{inputs = {"small", "large"}, load = function(name) return TIMES[name] end,
      axes = {{x = {1, 2, 3}}}, run = function(p, times) return {seconds = times[p.x]} end}
    assert.equal(2, found.best.x)
    assert.near(20, found.best.seconds, 1e-9)
    assert.same({{2, 2}, {1, 3}}, {runs.column(found.losses, "loss"), runs.column(found.losses, "best_x")})
  end)

  local SCRIPT = [[
    local found = sbl.tune{axes = {{x = sbl.range(1, 99)}, {y = sbl.range(1, 99)}}, budget = 16, isolate = %s,
      run = function(p) count(); return {seconds = math.abs(p.x - 20) + math.abs(p.y - 70) + 9 + math.random()} end}
    print(found, found.probes:select{"x", "y", "seconds", "samples"})]]

  it("is seeded, goes the same way after a kill, and replays with no call", function()
    local whole, project = runs.project(SCRIPT:format(false)), runs.project(SCRIPT:format(false))
    local expected = whole.output("--out run x.lua")
    assert.not_equal(expected, whole.output("--seed 2 x.lua"))
    project.run("--out run x.lua", "KILL_AT=13")
    project.run("--out run --resume x.lua", "KILL_AT=9")
    assert.equal(expected, project.output("--out run --resume x.lua"))
    local calls = project.calls()
    assert.equal(expected, project.output("--threads 7 --out run --resume x.lua"))
    assert.same({calls, 16}, {project.calls(), #sbl.results.load(project.folder .. "/run")})
    assert.equal(expected, runs.project(SCRIPT:format(true)).output("x.lua"))
  end)
end)

describe("sbl.command", function()
  it("passes its words as they are, and reads the time in any unit", function()
    local ran = sbl.command{"sh", "-c", 'echo "$0" "$1"; echo took 250 ms >&2', "$(a) b", 2^10, seconds = "took (%S+)",
      unit = "ms"}
    assert.same({0.25, "$(a) b 1024\ntook 250 ms\n"}, {ran.seconds, ran.output})
    assert.is_true(sbl.command{"sleep", 0.05}.seconds >= 0.05)
  end)

  it("fails with the end of the output", function()
    support.raises("io", "status 3; its output ends:\n...", sbl.command, {"sh", "-c", "seq 9999; exit 3"})
    support.raises("io", "9998\n9999", sbl.command, {"sh", "-c", "seq 9999; exit 3"})
    support.raises("input", "nothing that matches", sbl.command, {"echo", "hello", seconds = "time (%S+)"})
    support.raises("input", "both 1 and 2", sbl.command, {"echo", "t 1 t 2", seconds = "t (%d)"})
    support.raises("input", "no time", sbl.command, {"echo", "t nan", seconds = "t (%a+)"})
    support.raises("io", "cannot start", sbl.command, {"no-such-program"})
  end)

  it("leaves a table that loads, whatever bytes it printed", function()
    local path = support.folder() .. "/t.csv"
    sbl.sweep{keep_going = true, run = function() sbl.command{"sh", "-c", [[printf '\377x'; exit 1]]} end}:save(path)
    support.contains(sbl.results.load(path)[1].message, "\\255x")
  end)

  it("is ended by either time-out, with what it started", function()
    local mark = support.folder() .. "/mark"
    local rows = sbl.sweep{axes = {{own = {true, false}}}, timeout = 0.5, run = function(p)
      return sbl.command{"sh", "-c", 'exec >&- 2>&-; (sleep 1; touch "$0") & wait', mark,
        timeout = p.own and 0.1 or nil}
    end}
    assert.same({"timeout", "timeout"}, runs.column(rows, "status"))
    assert.same({"external", "external"}, runs.column(rows, "device"))
    sbl.command{"sleep", 1}
    assert.is_nil(io.open(mark))
  end)

  it("has a row of its own device, and a changed program is not replayed", function()
    local project = runs.project([[
      print(sbl.sweep{run = function() return sbl.command{"env", "A=1", "peer", seconds = "%d+"} end})]])
    local PATH = 'PATH="$PWD/bin:$PATH"'
    support.shell("mkdir bin; printf '#!/bin/sh\\necho 7\\n' >bin/peer; chmod +x bin/peer", project.folder)
    assert.equal("status  device    seconds\nok      external        7\n", project.output("--out run x.lua", PATH))
    project.write("bin/peer", "#!/bin/sh\necho 8\n")
    support.contains(project.run("--out run --resume x.lua", PATH).err, "the program peer was edited")
    support.contains(project.output("--out run --resume --allow-edit x.lua", PATH), "8")
  end)
end)
