-- A replayed sample belongs to the same work.
local runs = require("runs")
local support = require("support")

local RESUME, EDITED = "--out run --resume x.lua", "--out run --resume --allow-edit x.lua"

local function edit(project, old, new)
  local text, found = project.read("x.lua"):gsub(old, new)
  assert.is_true(found > 0)
  project.write("x.lua", text)
end

local function move_to_another_machine(project)
  project.write("run/run.json", (project.read("run/run.json"):gsub('"processor":"', "%0another ")))
end

describe("a call on each file of a folder", function()
  local WAYS = {
    ["that it loads beforehand"] = [[
      local g = sbl.graph.load(path)
      io.write(sbl.time(function() count() return {seconds = g.edges} end, ONCE).seconds)]],
    ["that it loads itself"] = [[
      io.write(sbl.sweep{run = function() count() return {seconds = sbl.graph.load(path).edges} end}[1].seconds)]],
    ["that is in a global"] = [[
      G = {graph = sbl.graph.load(path)}
      io.write(sbl.remember("edges", function() count() return G.graph.edges end))]],
    ["that an earlier call loads"] = [[
      local g
      sbl.time(function() g = sbl.graph.load(path) end, ONCE)
      io.write(sbl.time(function() count() return {seconds = g.edges} end, ONCE).seconds)]],
  }
  for way, body in pairs(WAYS) do
    it(way .. " keeps its own time when a file is added", function()
      local project = runs.project(("local ONCE = {repeats = 1, warmup = 0}\n" ..
        "for path in io.popen('ls *.txt'):lines() do\n%s\nend"):format(body))
      project.write("b.txt", "1 2\n2 3\n")
      project.write("c.txt", "1 2\n2 3\n3 4\n")
      assert.equal("23", project.output(RESUME))
      project.write("a.txt", "1 2\n")
      assert.equal("123", project.output(RESUME))
      assert.equal("123", project.output(RESUME))
      assert.equal(3, project.calls())
      move_to_another_machine(project)
      assert.equal("123", project.output(RESUME))
      project.write("0.txt", "1 2\n1 3\n1 4\n1 5\n")
      project.refuses(RESUME, "may not be the work that was recorded")
    end)
  end
end)

describe("--resume", function()
  it("gives each call in a loop over next its own samples", function()
    local project = runs.project [[
      local found = {}
      for name, seconds in next, {h = 8, g = 7, f = 6, e = 5, d = 4, c = 3, b = 2, a = 1} do
        found[name] = sbl.time(function() count() return {seconds = seconds} end, {repeats = 1, warmup = 0}).seconds
      end
      for name, seconds in pairs(found) do io.write(name, seconds) end]]
    assert.equal(137, project.run(RESUME, "KILL_AT=5").status)
    for _ = 1, 3 do assert.equal("a1b2c3d4e5f6g7h8", project.output(RESUME)) end
    assert.equal(9, project.calls())
  end)

  it("refuses a run that measured a pipe, and goes by the content of one that the script read", function()
    local project = runs.project [[
      print(sbl.sweep{inputs = {"/dev/stdin"}, load = sbl.graph.load, run = function(_,
        g) return {n = g.edges} end}[1].n)]]
    assert.equal("1\n", project.output(RESUME, "echo 1 2 |"))
    support.contains(project.run(RESUME, "printf '1 2\\n2 3\\n' |").err, "was a pipe")
    project = runs.project [[
      local g = sbl.graph.load("/dev/stdin")
      print(sbl.time(function() return {seconds = g.edges} end).seconds)]]
    assert.equal("1\n", project.output(RESUME, "echo 1 2 |"))
    assert.equal("2\n", project.output(RESUME, "printf '1 2\\n2 3\\n' |"))
  end)

  it("refuses other arguments or another seed before any file is touched", function()
    local project = runs.project [[
      local damping = sbl.options{{"damping", 0.85, ""}}.damping
      assert(io.open("own.txt", "w")):write(damping):close()
      sbl.sweep{run = function() return sbl.graph.load("grid:4"):pagerank{damping =
        damping} end}:save(sbl.out("r.csv"))]]
    project.output(RESUME .. " --damping 0.5")
    local before = support.shell("cat own.txt run/*", project.folder).out
    project.refuses(RESUME .. " --damping 0.99", "arguments was")
    project.refuses("--seed 2 " .. RESUME .. " --damping 0.5", "seed was 1")
    assert.equal(before, support.shell("cat own.txt run/*", project.folder).out)
  end)

  it("replays elsewhere a run whose functions change what they share, or use floats of the machine's", function()
    local project = runs.project [[
      local state, x, last = {seen = {}}, sbl.random{9} * tonumber(os.getenv("ROUNDING") or 1), nil
      local path = sbl.out("unused.txt")
      for _ = 1, 3 do
        io.write(sbl.sweep{axes = {{n = {1, 2}}}, run = function(p)
          count()
          table.insert(state.seen, path)
          x[1], last = p.n, x * 2
          return {seconds = #state.seen}
        end}[2].seconds)
      end
      print(sbl.time(function() return {seconds = last[1]} end).seconds)]]
    assert.equal("2462.0\n", project.output(RESUME))
    assert.equal("2462.0\n", project.output(RESUME))
    move_to_another_machine(project)
    support.shell("mv run moved", project.folder)
    assert.equal("2462.0\n", project.output("--out moved --resume x.lua", "ROUNDING=1.0000001"))
    assert.equal(6, project.calls())
  end)

  it("draws the same random arrays whichever samples were replayed", function()
    local source = [[
      local first = sbl.random{1}[1]
      local rows = sbl.sweep{inputs = {1}, axes = {{n = {1, 2}}}, repeats = 2,
        load = function() return sbl.random{1} end,
        run = function(_, x) count() return {seconds = 1, loaded = x[1], own = sbl.random{1}[1]} end}:samples()
      local drawn = {first, sbl.random{1}[1], rows[4].loaded, rows[1].own, rows[2].own, rows[3].own, rows[4].own}
      assert(#sbl.results{{v = first}, {v = sbl.random({1}, {seed = 1})[1]}}:group{by = "v"} == 1)
      for i, value in ipairs(drawn) do
        for k = 1, i - 1 do assert(drawn[k] ~= value) end
        print(value)
      end]]
    local project = runs.project(source)
    project.run(RESUME, "KILL_AT=3")
    assert.equal(runs.project(source).output(RESUME), project.output(RESUME))
  end)
end)

describe("--allow-edit", function()
  local SWEEP = [[
    local config = {scale = 10, sizes = {1, 2}}
    local function slow() return 5 end
    local function quick() return 3 end
    local rows = sbl.sweep{axes = {{f = {slow}}, {n = config.sizes}},
      run = function(p) count() return {seconds = p.f() * p.n * config.scale + 0} end}
    for _, row in ipairs(rows) do io.write(row.seconds .. " ") end]]

  it("measures only the points that are new, wherever they are put", function()
    local project = runs.project(SWEEP)
    assert.equal("50 100 ", project.output(RESUME))
    edit(project, "f = {slow}", "f = {quick, slow}")
    edit(project, "local config", "-- moves every line\nlocal unused = 1\nlocal config")
    assert.equal("30 60 50 100 ", project.output(EDITED))
    edit(project, "{1, 2}", "{4, 1, 2}")
    assert.equal("120 30 60 200 50 100 ", project.output(EDITED))
    assert.equal(6, project.calls())
    assert.same({"function 1", 6}, {sbl.results.load(project.folder .. "/run")[1].f,
      #sbl.results.load(project.folder .. "/run")})
  end)

  it("measures again after a change to a constant, a value or a function that run uses", function()
    for _, case in ipairs({{"%+ 0", "+ 1", "51 101 "}, {"scale = 10", "scale = 20", "100 200 "},
      {"return 5", "return 6", "60 120 "}, {"{1, 2}", "{1.0, 2}", "50.0 100 "}}) do
      local project = runs.project(SWEEP)
      project.output(RESUME)
      edit(project, case[1], case[2])
      assert.equal(case[3], project.output(EDITED))
      assert.equal(tonumber(case[3]:match("%S+")), sbl.results.load(project.folder .. "/run")[1].seconds)
    end
  end)

  it("measures again after a change to a module that run loads, or to the threads", function()
    local project = runs.project [[
      print(sbl.time(function() count() return require("m") end, {repeats = 1, warmup = 0}).seconds)]]
    project.write("m.lua", "return {seconds = 1}")
    project.output(RESUME)
    project.write("m.lua", "return {seconds = 2}")
    for _ = 1, 2 do assert.equal("2\n", project.output(EDITED)) end
    assert.equal(2, project.calls())
    project = runs.project [[
      sbl.out()
      for _, n in ipairs{3, 4} do
        sbl.threads(n)
        io.write(sbl.time(function() return {seconds = sbl.threads()} end).seconds)
      end]]
    project.output(RESUME)
    edit(project, "{3, 4}", "{5, 3, 4}")
    assert.equal("534", project.output(EDITED))
  end)
end)

describe("a failure that the surroundings caused", function()
  local SOURCE = [[
    local rows = sbl.sweep{axes = {{n = {1, 2}}}, keep_going = true, timeout = tonumber(os.getenv("TIMEOUT") or ""),
      run = function(p)
        count()
        if p.n == 2 then %s end
        return {seconds = 1}
      end}
    print(rows[2].status)]]

  it("is tried again once a limit is lifted, and not before", function()
    local project = runs.project(SOURCE:format("sbl.zeros{1e6}"))
    for _ = 1, 2 do assert.equal("oom\n", project.output("--memory-limit 1MB " .. RESUME)) end
    assert.same({"ok\n", 3}, {project.output(RESUME), project.calls()})
    project = runs.project(SOURCE:format("while os.getenv('TIMEOUT') == '0.05' do end"))
    assert.equal("timeout\n", project.output(RESUME, "TIMEOUT=0.05"))
    assert.equal("ok\n", project.output(RESUME, "TIMEOUT=100"))
    project = runs.project [[
      print(sbl.bisect{lo = 0, hi = 8, find = "greatest", run = function(n) return sbl.zeros{n * 1e5} end}.pass)]]
    assert.equal("2\n", project.output("--memory-limit 2MB " .. RESUME))
    assert.equal("8\n", project.output(RESUME))
  end)

  local it_compiles = runs.can_compile() and it or pending
  it_compiles("is tried again once there is a compiler, but replays where nothing can be measured", function()
    local project = runs.project(SOURCE:format("sbl.kernel{each = ';'}{over = 1}"))
    assert.equal("error\n", project.output(RESUME, "CC=no-such-compiler"))
    assert.equal("error\n", project.output("--threads 61 " .. RESUME))
    assert.equal("ok\n", project.output(RESUME))
    assert.equal("ok", sbl.results.load(project.folder .. "/run")[2].status)
  end)
end)

describe("what a replayed call leaves behind", function()
  local SOURCE = [[
    local x, y, scale = sbl.array{3, 4} * 1, sbl.zeros{2}, 0
    local a = sbl.array{{1, 0}, {0, 1}}:tostype("csr")
    %s
    for _, row in ipairs(sbl.sweep{axes = {{k = {1, 2}}}, run = function(p) return {n = p.k * %s} end}) do
      io.write(math.floor(row.n), " ")
    end]]

  for name, parts in pairs({
    ["an array from time"] = {"sbl.time(function() sbl.spmv(a, x, {out = y}) end, {repeats = 2})", "y:norm()"},
    ["an array from a sweep"] = {"sbl.sweep{axes = {{j = {1, 2}}}, run = function(p) y[p.j] = x[p.j] end}", "y:norm()"},
    ["a variable"] = {"sbl.sweep{run = function() scale = x:norm() end}", "scale"},
  }) do
    it("is there for a later one: " .. name, function()
      local project = runs.project(SOURCE:format(table.unpack(parts)))
      for _ = 1, 2 do assert.equal("5 10 ", project.output(RESUME)) end
      edit(project, "k = {1, 2}", "k = {1, 2, 3}")
      assert.equal("5 10 15 ", project.output(EDITED))
      edit(project, "} %* 1", "} * 2")
      assert.equal("10 20 30 ", project.run(EDITED).out)
    end)
  end

  it("is refused if it is a running total", function()
    local project = runs.project(SOURCE:format("sbl.sweep{repeats = 3, run = function() scale = scale + 1 end}",
      "scale"))
    project.output(RESUME)
    edit(project, "k = {1, 2}", "k = {1, 2, 3}")
    support.contains(project.run(EDITED).err, "sweep-2 uses the variable scale, which the functions of sweep-1 set")
  end)
end)

it("another warm-up is other work", function()
  local project = runs.project("local calls = 0; print(sbl.sweep{warmup = 0, run = function() calls = calls + 1 " ..
    "return {seconds = calls} end}[1].seconds)")
  assert.equal("1\n", project.output(RESUME))
  edit(project, "warmup = 0", "warmup = 3")
  assert.equal("4\n", project.run(EDITED).out)
end)
