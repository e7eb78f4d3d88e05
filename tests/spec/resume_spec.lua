local runs = require("runs")
local support = require("support")

local SWEEP = [[
local rows = sbl.sweep{
  inputs = arg, axes = {{n = {1, 2, 2, 3}}, {shape = {{1, 2}, print}}}, repeats = 3,
  load = function(path)
    assert(io.open("loads", "a")):write(path, " "):close()
    return assert(io.open(path)):read("n")
  end,
  where = function(p, limit) return p.n <= limit end,
  run = function(p, limit)
    count()
    if p.n == 3 and p.shape == print then sbl.zeros({2 ^ 50}) end
    return {seconds = math.random(), whole = 2.0, big = math.maxinteger, odd = limit / 0, none = 0 / 0}
  end,
}
for _, row in ipairs(rows:samples()) do
  print(row.input, row.n, row.status, row.seconds and ("%a"):format(row.seconds), row.whole, row.big, row.odd,
    row.none ~= row.none)
end
print(math.random(1000000))
]]
local SAMPLES = 6 * 3 + 7 * 3 + 1
local START, RESUME = "--out run x.lua a b", "--out run --resume x.lua a b"

local function sweep_project()
  local project = runs.project(SWEEP)
  project.write("a", "2")
  project.write("b", "3")
  return project
end

local function killed_at(call)
  local project = sweep_project()
  assert.equal(137, project.run(START, "KILL_AT=" .. call).status)
  return project
end

describe("--resume", function()
  local whole = sweep_project().output(START)

  it("gives the same rows wherever a sweep was killed, and loses only the sample in flight", function()
    for _, call in ipairs({1, 2, 7, 18, 19, 30, SAMPLES}) do
      local project = killed_at(call)
      assert.equal(whole, project.output(RESUME))
      assert.equal(SAMPLES + 1, project.calls())
    end
  end)

  it("gives each call in a loop over pairs its own samples", function()
    local project = runs.project [[
      for name, seconds in pairs{h = 8, g = 7, f = 6, e = 5, d = 4, c = 3, b = 2, a = 1} do
        local function work() count() return {seconds = seconds} end
        io.write(name, sbl.time(work, {repeats = 1, warmup = 0}).seconds)
        io.write(sbl.sweep{isolate = true, run = work}[1].seconds)
      end]]
    assert.equal(137, project.run("--out run x.lua", "KILL_AT=4").status)
    assert.equal("a11b22c33d44e55f66g77h88", project.output("--out run --resume x.lua"))
  end)

  it("leaves pairs its usual meaning", function()
    local fields, seen = {"one", b = false, a = 1, c = 2, [false] = 3, [0.5] = 4}, {}
    for key, value in pairs(fields) do
      seen[#seen + 1], fields[key] = ("%s=%s"):format(key, value), nil
      if key == "a" then fields.c = nil end
    end
    assert.same({{"0.5=4", "1=one", "a=1", "b=false", "false=3"}, {}}, {seen, fields})
    assert.equal(print, (pairs(setmetatable({a = 1}, {__pairs = function() return print end}))))
  end)

  it("does not sort a large table again for each key that a loop takes from it", function()
    local project = runs.project [[
      local sorts, sort = 0, table.sort
      function table.sort(...) sorts = sorts + 1 return sort(...) end
      local pending, order = {}, {}
      for i = 1, 3000 do pending[("k%04d"):format(i)] = true end
      while next(pending) do
        for key in pairs(pending) do
          order[#order + 1], pending[key] = key, nil
          if #order == 10 then pending.k0001, pending.late = true, true end
          break
        end
      end
      print(#order, order[11], order[3001], order[3002], sorts < 1000)]]
    assert.equal("3002\tk0011\tk0001\tlate\ttrue\n", project.output("x.lua"))
  end)

  it("spoils no point when an input is away for a while, even with keep_going", function()
    local project = runs.project [[
      print(sbl.sweep{inputs = arg, repeats = 3, keep_going = true,
        load = function(path) return assert(io.open(path)):read("n") end,
        run = function(_, n) count() return {seconds = n} end}[1].seconds)]]
    project.write("a", "7")
    assert.equal(137, project.run("--out run x.lua a", "KILL_AT=3").status)
    os.remove(project.folder .. "/a")
    project.refuses("--out run --resume x.lua a", "the input a has gone")
    project.write("a", "7")
    assert.equal("7\n", project.output("--out run --resume x.lua a"))
  end)

  it("does the same for a bisection, a timing and a comparison, killed again and again", function()
    local source = [[
      local found = sbl.bisect{lo = 0, hi = 1000, trials = 2, run = function(n)
        count()
        return n >= 371 and {seconds = math.random()}
      end}
      print(found, found.probes:select{"value", "passed", "trials"})
      local function work() count() return {seconds = math.random()} end
      print(sbl.time(work, {warmup = 0, max_samples = 12}),
        sbl.compare{{a = work}, {b = work}, warmup = 0, repeats = 9})]]
    local unbroken = runs.project(source)
    local expected = unbroken.output("x.lua")
    support.contains(expected, "pass = 371, fail = 370")
    for _, call in ipairs({4, 11}) do
      local project, kills = runs.project(source), 0
      while project.run("--out run --resume x.lua", "KILL_AT=" .. call).status == 137 do kills = kills + 1 end
      assert.is_true(kills > 3)
      assert.equal(expected, project.output("--out run --resume x.lua"))
      assert.equal(unbroken.calls() + kills, project.calls())
    end
  end)

  it("drops a torn last record, wherever the journal was cut", function()
    local project = sweep_project()
    project.output(START)
    local journal = project.read("run/journal.jsonl")
    for _, length in ipairs({0, 30, 400, #journal // 2, #journal - 100, #journal - 1}) do
      project.write("run/journal.jsonl", journal:sub(1, length))
      assert.equal(whole, project.output(RESUME))
      assert.equal(SAMPLES, #sbl.results.load(project.folder .. "/run"):samples())
    end
    project.write("run/journal.jsonl", (journal:gsub('"repeat":2', '"repeat"2', 1)))
    project.refuses(RESUME, "the record is damaged")
  end)

  it("loads no input that it does not need, so a finished run replays anywhere", function()
    local project = killed_at(30)
    project.output(RESUME)
    assert.equal("a b b ", project.read("loads"))
    local journal = project.read("run/journal.jsonl")
    os.remove(project.folder .. "/a")
    os.remove(project.folder .. "/b")
    project.write("run/run.json", (project.read("run/run.json"):gsub('"processor":"', "%0another ")))
    assert.equal(whole, project.output("--threads 7 " .. RESUME))
    support.contains(project.run(RESUME).err, "only the recorded samples can be replayed")
    assert.equal(journal, project.read("run/journal.jsonl"))
  end)

  it("refuses an edited input, even with --allow-edit, and adds nothing", function()
    local project = killed_at(25)
    local journal = project.read("run/journal.jsonl")
    project.write("a", "1")
    project.refuses(RESUME, "the input a has changed")
    project.refuses("--allow-edit " .. RESUME, "the input a has changed")
    assert.equal(journal, project.read("run/journal.jsonl"))
  end)

  it("takes a mended input that could not be read before", function()
    local project = runs.project("print(#sbl.sweep{inputs = arg, load = sbl.graph.load, run = count})")
    project.write("g.txt", "1 2\nbroken\n")
    project.refuses("--out run x.lua kron:3 g.txt", "g.txt:2")
    project.write("g.txt", "1 2\n")
    assert.equal("2\n", project.output("--out run --resume x.lua kron:3 g.txt"))
    assert.equal(2, project.calls())
    project.write("g.txt", "1 3\n")
    project.refuses("--out run --resume x.lua kron:3 g.txt", "has changed")
  end)

  it("refuses an edited graph that the script loaded by itself", function()
    local project = runs.project('sbl.graph.load("g.txt") sbl.time(count)')
    project.write("g.txt", "1 2\n")
    project.run("--out run x.lua", "KILL_AT=3")
    project.write("g.txt", "2 1\n")
    project.refuses("--out run --resume x.lua", "the input g.txt has changed")
  end)

  it("adds no sample under other arguments, seed, threads, build or device", function()
    local project = killed_at(5)
    local journal, about = project.read("run/journal.jsonl"), project.read("run/run.json")
    project.refuses(RESUME .. " a", "arguments was")
    project.refuses("--seed 2 " .. RESUME, "seed was 1, and is now 2")
    project.refuses("--threads 61 " .. RESUME, "threads was")
    project.write("run/run.json", (about:gsub('"build":"', "%0f")))
    project.refuses(RESUME, "build was")
    project.write("run/run.json", (about:gsub('"processor":"', "%0another ")))
    project.refuses(RESUME, "device model was")
    assert.equal(journal, project.read("run/journal.jsonl"))
  end)

  it("takes an edited script only with --allow-edit, and keeps both versions", function()
    local project = killed_at(20)
    project.write("x.lua", runs.PRELUDE .. SWEEP:gsub("p.n <= limit", "true"))
    project.refuses(RESUME, "the script was edited")
    project.output("--allow-edit " .. RESUME)
    assert.equal(2 * (7 * 3 + 1) + 1, project.calls())
    assert.equal(16, #sbl.results.load(project.folder .. "/run"))
    assert.same({runs.PRELUDE .. SWEEP, project.read("x.lua")},
      {project.read("run/script.lua"), project.read("run/script-2.lua")})
  end)

  it("does the same for a module", function()
    local project = runs.project('sbl.time(function() count() return require("helper") end)')
    project.write("helper.lua", "return {seconds = 1}")
    project.run("--out run x.lua", "KILL_AT=4")
    assert.equal("return {seconds = 1}", project.read("run/modules/helper.lua"))
    project.write("helper.lua", "return {seconds = 1.0}")
    project.refuses("--out run --resume x.lua", "helper was edited")
    project.output("--out run --resume --allow-edit x.lua")
  end)

  it("keeps calls apart when one is made inside another", function()
    local project = runs.project [[
      print(sbl.sweep{axes = {{n = {1, 2}}}, run = function(p)
        return sbl.time(function() count() return {seconds = p.n} end, {repeats = 2})
      end}[2].seconds, sbl.time(function() return {seconds = 9} end).seconds)]]
    project.run("--out run x.lua", "KILL_AT=5")
    assert.equal("2\t9\n", project.output("--out run --resume x.lua"))
  end)

  it("replays what sbl.remember computed", function()
    local project = runs.project('print(sbl.remember("threads", sbl.threads))')
    assert.equal("3\n", project.output("--threads 3 --out run x.lua"))
    assert.equal("3\n", project.output("--threads 5 --out run --resume x.lua"))
  end)

  it("gives back what sbl.remember was given, keys and all", function()
    local project = runs.project [[
      local kept = sbl.remember("t", function()
        count()
        return {[64] = 2.0, ["64"] = "text", [0.5] = {1, nil, 3, x = true}, entries = {float = "nan"}, [false] = 0}
      end)
      print(kept[64], kept["64"], kept[0.5][3], kept[0.5].x, kept.entries.float, kept[false])]]
    for _ = 1, 2 do assert.equal("2.0\ttext\t3\ttrue\tnan\t0\n", project.output("--out run --resume x.lua")) end
    assert.equal(1, project.calls())
    runs.project("sbl.remember('a', function() return sbl.zeros{1} end)").refuses("x.lua", "sbl.array")
  end)

  it("needs --out, and --allow-edit needs it", function()
    assert.equal(2, support.sbl("--resume", "-e", "").status)
    assert.equal(2, support.sbl("--out", "run", "--allow-edit", "-e", "").status)
  end)
end)

describe("the run's folder", function()
  it("is made by a script that measures, and by -e only on request", function()
    local project = runs.project("if arg[1] then sbl.time(count) end")
    project.output("x.lua")
    project.output("-e 'sbl.time(os.clock)'")
    assert.is_false(project.has("results"))
    project.output("--seed 4 x.lua go")
    local about = require("sbl.json").decode(support.shell("cat results/x-*/run.json", project.folder).out)
    assert.same({1, {"go"}, 4, sbl.info().version}, {about.format, about.arguments, about.seed, about.info.version})
    local path = project.output("-e 'sbl.time(os.clock, {repeats = 3}) io.write(sbl.out())'")
    assert.equal(3, sbl.results.load(project.folder .. "/" .. path)[1].samples)
  end)

  it("never overwrites an earlier run, or a file of the user's", function()
    local project = runs.project("sbl.time(count)")
    project.write("script.lua", "mine")
    project.output("--out . x.lua")
    local journal = project.read("journal.jsonl")
    project.refuses("--out . x.lua", "holds an earlier run")
    assert.same({journal, "mine"}, {project.read("journal.jsonl"), project.read("script.lua")})
  end)

  it("has one writer at a time", function()
    local project = runs.project [[
      sbl.out()
      if not os.getenv("SECOND") then os.execute("SECOND=1 '" .. arg[-4] .. "' --out run --resume x.lua") end]]
    support.contains(project.run("--out run x.lua").err, "another sbl is writing")
  end)

  it("reports a full disk, and can be resumed afterwards", function()
    local project = runs.project("print(#sbl.sweep{axes = {{n = sbl.range(1, 200)}}, run = function() end})")
    support.contains(project.run("--out run x.lua", "ulimit -f 8;").err, "cannot write the journal")
    assert.equal("200\n", project.output("--out run --resume x.lua"))
  end)

  it("keeps a log whole through workers, a kill and a replay", function()
    for _, isolate in ipairs({"true", "false"}) do
      local project = runs.project([[
        local log = assert(io.open(sbl.out("log.txt"), "w"))
        log:write("start\n")
        assert(io.open(sbl.out("more.txt"), "w")):write("start\n"):close()
        for part = 1, 2 do
          sbl.sweep{axes = {{n = {1, 2}}}, shuffle = false, isolate = ]] .. isolate .. [[, run = function(p)
            log:write(part, p.n, "\n")
            assert(io.open(sbl.out("more.txt"), "a")):write(part, p.n, "\n"):close()
            return {seconds = 1}
          end}
          log:write("end\n")
          count()
        end]])
      assert.equal(137, project.run("--out run x.lua", "KILL_AT=1").status)
      for _ = 1, 2 do
        project.output("--out run --resume x.lua")
        assert.same({"start\n11\n12\nend\n21\n22\nend\n", "start\n11\n12\n21\n22\n"},
          {project.read("run/log.txt"), project.read("run/more.txt")})
      end
    end
  end)

  it("has no part of a file whose save was killed", function()
    local project = runs.project("sbl.random{2e5}:save(sbl.out('big.mtx'))")
    project.run("--out run -e 'local _, part = require(\"sbl.native\").draft_file(sbl.out(\"a.txt\")) " ..
      "io.open(part, \"w\"):write(\"half\"):close() os.execute(\"kill -9 $PPID\")'")
    assert.equal("journal.jsonl\nrun.json\nscript.lua\n", support.shell("ls -A run", project.folder).out)
  end)

  it("gives paths inside itself only", function()
    local project = runs.project("io.open(sbl.out(arg[1]), 'w'):close()")
    project.output("--out run x.lua a/b/c.txt")
    assert.is_true(project.has("run/a/b/c.txt"))
    project.refuses("x.lua ../c.txt", "outside")
    project.refuses("x.lua journal.jsonl", "own file")
  end)

  it("shows the finished rows of a killed run", function()
    local rows = sbl.results.load(killed_at(20).folder .. "/run")
    assert.same({"ok", "unfinished"}, {rows[6].status, rows[7].status})
  end)
end)

describe("a folder of format 1", function()
  local fixture = debug.getinfo(1, "S").source:match("^@(.*)/spec/") .. "/fixtures/run-format-1"

  it("gives its tables", function()
    local sweep = sbl.results.load(fixture, "sizes")
    assert.same({"ok", "ok", "oom"}, runs.column(sweep, "status"))
    assert.same({"edges.txt", 2, 0.25, 0.125, 0.375},
      {sweep[2].input, sweep[2].size, sweep[2].seconds, sweep[2].seconds_lo, sweep[2].seconds_hi})
    assert.equal(0.5, sbl.results.load(fixture, "time-1")[1].seconds)
    assert.equal("faster", sbl.results.load(fixture, "compare-1")[2].verdict)
    assert.same({0, 4, 2, 3, 1}, runs.column(sbl.results.load(fixture, "bisect-1"), "value"))
    support.raises("argument", "several tables", sbl.results.load, fixture)
  end)

  it("replays, and opens in report and diff", function()
    local project = runs.project("")
    support.shell("cp -r " .. support.quote(fixture) .. " run", project.folder)
    assert.equal("3\t0.5\tfaster\t3\tkept\n", project.output("--out run --resume run/script.lua edges.txt"))
    project.write("x.lua", project.read("run/script.lua"):gsub("lasting%(0.5%)", "lasting(9)"))
    project.refuses("--out run --resume --allow-edit x.lua edges.txt", "cannot tell which samples")
    project.output("report run")
    support.contains(project.read("run/report.html"), "pass = 3, fail = 2")
    support.contains(project.output("diff run run"), "Nothing changed")
    project.write("run/run.json", (project.read("run/run.json"):gsub('"format":1', '"format":2')))
    project.refuses("report run", "from a later sbl")
  end)
end)

it("a sample whose values are a list is damage", function()
  local record = '{"type":"sample","call":"a","point":{},"repeat":1,"status":"ok","values":[1]}\n'
  support.raises("input", "j:1: the record is damaged", require("sbl.run.journal").parse, record .. record, "j")
end)
