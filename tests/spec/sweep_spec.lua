local native = require("sbl.native")
local runs = require("runs")
local support = require("support")
local column = runs.column
runs.keep_no_folder()

local function nothing() end

describe("sbl.sweep", function()
  it("gives rows in axis order, with paired axes and ordered columns", function()
    local rows = sbl.sweep{
      inputs = {"p", "q"}, axes = {{a = {1, 2 ^ 1}, b = {"x", "y"}}, {c = {false, true}}},
      run = function(p) return {z = p.a * 10, kept = true, dropped = {}, seconds = 1} end,
    }
    assert.same({"input", "a", "b", "c", "status", "device", "kept", "seconds", "z"}, rows.columns)
    assert.same({"x", "x", "y", "y", "x", "x", "y", "y"}, column(rows, "b"))
    assert.same({false, true, false, true, false, true, false, true}, column(rows, "c"))
    assert.equal("q 2.0 20.0", ("%s %s %s"):format(rows[8].input, rows[8].a, rows[8].z))
  end)

  it("takes the median, its interval, and the other columns from the median sample", function()
    local next_time = runs.times{5, 1, 4, 2, 3}
    local rows = sbl.sweep{repeats = 5, run = function()
      local seconds = next_time().seconds
      return {seconds = seconds, tag = "t" .. seconds}
    end}
    local row = rows[1]
    assert.same({3, 1, 5, 0.9375, "t3"}, {row.seconds, row.seconds_lo, row.seconds_hi, row.confidence, row.tag})
    assert.same({5, 1, 4, 2, 3}, column(rows:samples(), "seconds"))
    assert.is_nil(sbl.sweep{run = nothing}[1].seconds_lo)
    local twenty = sbl.sweep{repeats = 20, run = runs.times(sbl.range(1, 20))}[1]
    assert.same({10.5, 6, 15}, {twenty.seconds, twenty.seconds_lo, twenty.seconds_hi})
    assert.near(0.958611, twenty.confidence, 1e-6)
  end)

  it("runs shuffled rounds after the warm-up, or a point's repeats together", function()
    local function order(options)
      local seen = {}
      options.axes, options.run = {{n = sbl.range(1, 8)}}, function(p)
        seen[#seen + 1] = p.n
        return {seconds = 1}
      end
      assert.equal(8 * options.repeats, #sbl.sweep(options):samples())
      return table.concat(seen)
    end
    local rounds, distinct = order{repeats = 3, warmup = 1}, {}
    assert.equal(32, #rounds)
    for round in rounds:gmatch(("."):rep(8)) do
      assert.is_nil(distinct[round])
      distinct[round] = true
      for n = 1, 8 do support.contains(round, tostring(n)) end
    end
    assert.equal(rounds, order{repeats = 3, warmup = 1})
    assert.equal("111222333444555666777888", order{repeats = 2, warmup = 1, shuffle = false})
  end)

  it("holds one input at a time, and drops points with where", function()
    collectgarbage()
    local before, live = sbl.memory.live(), {}
    local rows = sbl.sweep{
      inputs = {1000, 2000}, axes = {{n = {500, 1500}}}, run = nothing,
      load = function(length)
        live[#live + 1] = sbl.memory.live() - before
        return sbl.zeros({length})
      end,
      where = function(p, array) return p.n < #array end,
    }
    assert.same({0, 0}, live)
    assert.same({500, 500, 1500}, column(rows, "n"))
  end)

  it("makes rows of findings, even when only one repeat fails", function()
    local calls = 0
    local rows = sbl.sweep{axes = {{kind = {"oom", "unsupported", "fine"}}}, repeats = 3, shuffle = false,
      run = function(p)
        calls = calls + 1
        if p.kind ~= "fine" and calls % 2 == 0 then native.raise(p.kind, "why") end
        return {seconds = 1}
      end}
    assert.same({"oom", "unsupported", "ok"}, column(rows, "status"))
    assert.same({"why", "why", "-"}, column(rows, "message"))
    assert.is_nil(rows[1].seconds)
  end)

  it("stops at any other error, unless told to keep going", function()
    local options = {axes = {{n = {1, 2}}}, run = function(p) assert(p.n == 2, "broken") end}
    assert.error_matches(function() sbl.sweep(options) end, "broken")
    options.keep_going = true
    assert.same({"error", "ok"}, column(sbl.sweep(options), "status"))
    options.inputs, options.load = {"no such file", "kron:3"}, sbl.graph.load
    assert.same({"error", "error", "error", "ok"}, column(sbl.sweep(options), "status"))
  end)

  it("makes a failed row of what Lua's own functions return when they fail", function()
    local ways = {function() return os.execute("./missing 2>/dev/null") end, function() return false end,
      function() return io.open("/no/such/file") end, function() os.execute("sleep 0.01") end}
    local rows = sbl.sweep{axes = {{n = {1, 2, 3, 4}}}, run = function(p) return ways[p.n]() end}
    assert.same({{"error", "error", "error", "ok"}, {"-", "-", "-", "wall"}},
      {column(rows, "status"), column(rows, "timed_by")})
    assert.equal(4, rows:best("seconds").n)
    support.contains(rows[1].message, "status 127")
    support.contains(rows[3].message, "No such file")
    support.raises("input", "No such file", sbl.sweep, {inputs = {"/no/such/file"}, load = io.open, run = nothing})
    support.raises("argument", "returned false", sbl.time, ways[2])
    support.raises("argument", "status 127", sbl.compare, {{a = ways[4]}, {b = ways[1]}})
  end)

  it("fails a point whose samples mix clocks", function()
    local calls = 0
    local function mixed()
      calls = calls + 1
      return calls == 1 and {seconds = 1} or nil
    end
    support.contains(sbl.sweep{repeats = 3, run = mixed}[1].message, "its own seconds in some samples")
    calls = 0
    support.raises("argument", "in some samples", sbl.time, mixed, {warmup = 0})
  end)

  it("lets no repeat's fault hide behind the median sample", function()
    local samples = {{seconds = 1, error = 0.5, converged = true, setup_seconds = 4},
      {seconds = 2, error = 0, converged = true, setup_seconds = 90}, {seconds = 3, error = 0, converged = false,
        setup_seconds = 5}}
    local function turns()
      local calls = 0
      return function()
        calls = calls + 1
        return samples[calls]
      end
    end
    for _, row in ipairs({sbl.sweep{repeats = 3, run = turns()}[1], sbl.time(turns(), {repeats = 3, warmup = 0})}) do
      assert.same({2, 0.5, false, 5}, {row.seconds, row.error, row.converged, row.setup_seconds})
    end
  end)

  it("hands over values as they were written", function()
    local rows = sbl.sweep{inputs = {3e6}, axes = {{h = {1.5, 2.0, 2}}}, run = function(p)
      return {cube = 2 * p.input * p.input * p.input, kind = math.type(p.h)}
    end}
    assert.same({{"float", "float", "integer"}, 5.4e19}, {column(rows, "kind"), rows[1].cube})
    assert.equal("float", math.type(sbl.bisect{lo = 0.5, hi = 4, step = 0.5, run = function(h) return h >= 2 end}.pass))
    assert.equal("2.0\n", runs.project('print(sbl.options{{"h", {1.5}, ""}}.h[1])').output("x.lua --h 2"))
  end)

  it("times out Lua that would swallow the error, and goes on", function()
    local function spin() while true do pcall(nothing) end end
    local cases = {
      function() while true do pcall(spin) end end,
      function() coroutine.wrap(spin)() end,
      function() sbl.sweep{timeout = 100, keep_going = true, run = spin} end,
    }
    local rows = sbl.sweep{axes = {{work = cases}}, timeout = 0.05, run = function(p) p.work() end}
    assert.same({"timeout", "timeout", "timeout"}, column(rows, "status"))
    local outer = sbl.sweep{timeout = 100, run = function()
      return {inner = sbl.sweep{timeout = 0.02, run = spin}[1].status}
    end}
    assert.same({"ok", "timeout"}, {outer[1].status, outer[1].inner})
  end)

  it("names the mistake in its options", function()
    local function refuses(wanted, options)
      options.run = options.run or nothing
      support.raises("argument", wanted, sbl.sweep, options)
    end
    refuses("repeats", {repeat_ = 2})
    refuses("axes is a list", {axes = {a = {1}}})
    refuses("move together", {axes = {{a = {1}, b = {1, 2}}}})
    refuses("cannot be called", {axes = {{a = {1}}, {a = {2}}}})
    refuses("inputs is empty", {inputs = {}})
    refuses("above 0", {timeout = 0})
    refuses("warmup", {warmup = -1})
    refuses("own column", {axes = {{a = {1}}}, run = function() return {a = 2} end})
    refuses("finite", {run = function() return {seconds = 0 / 0} end})
    refuses("negative", {run = function() return {seconds = -1} end})
  end)

  it("is stopped by an interrupt, whatever keep_going says", function()
    local project = runs.project [[
      sbl.sweep{axes = {{n = {1, 2}}}, keep_going = true, run = function()
        count()
        io.popen("kill -INT " .. own_id()):close()
        while true do end
      end}]]
    assert.equal(130, project.run("x.lua").status)
    assert.equal(1, project.calls())
  end)

  it("makes a row of a bad return value, with keep_going", function()
    local rows = sbl.sweep{axes = {{n = {1, 2, 3}}}, keep_going = true,
      run = function(p) return {seconds = ({0 / 0, -1, 3})[p.n]} end}
    assert.same({{"error", "error", "ok"}, {"-", "-", 3}}, {column(rows, "status"), column(rows, "seconds")})
  end)

  it("puts back the threads and the memory limit after each sample and each input", function()
    local threads, limit, at_load = sbl.threads(), sbl.memory.limit(), {}
    local function change() sbl.threads(threads + 5) sbl.memory.limit("1MiB") return true end
    local rows = sbl.sweep{inputs = {1, 2}, axes = {{n = {1, 2}}}, where = change,
      load = function(input) at_load[input] = sbl.threads() sbl.threads(threads + input) end,
      run = function() return {threads = sbl.threads() - threads, limit = sbl.memory.limit(), changed = change()} end}
    assert.same({{threads, threads}, {1, 1, 2, 2}, {limit, limit, limit, limit}},
      {at_load, column(rows, "threads"), column(rows, "limit")})
    sbl.time(change, {repeats = 1})
    sbl.compare{{a = change}, {b = change}, repeats = 1}
    sbl.bisect{lo = 1, hi = 2, find = "least", run = change}
    assert.has_error(function() sbl.sweep{run = function() change() error("stop") end} end)
    assert.same({threads, limit}, {sbl.threads(), sbl.memory.limit()})
  end)

  it("points an error to the measured function, even after a tail call", function()
    local wrong = "\nfunction()\n return sbl.graph.load('grid:2'):pagerank{kernel = 'thred'} end"
    for _, call in ipairs({"sbl.sweep{run = %s}", "sbl.sweep{isolate = true, run = %s}", "sbl.time(%s)",
      "sbl.sweep{run = print, where = %s}", "sbl.sweep{run = print, inputs = {1}, load = %s}",
      "sbl.compare{{a = %s}, {b = print}}", "sbl.bisect{lo = 1, hi = 2, run = %s}", "sbl.remember('x', %s)"}) do
      local project = runs.project("")
      project.write("x.lua", call:format(wrong))
      project.refuses("x.lua", "sbl: x.lua:2: ")
      project.write("x.lua", call:format((wrong:gsub("return", "local _ ="))))
      project.refuses("x.lua", "sbl: x.lua:3: ")
    end
  end)

  local it_has_terminal = runs.has_program("script") and it or pending
  it_has_terminal("draws a progress bar on a terminal, and nowhere else", function()
    local project = runs.project("sbl.sweep{axes = {{n = {1, 2, 3}}}, run = count}")
    assert.matches("sweep%-1 %[#+%.+%] 1/3, %d+ s left",
      support.shell([[script -qec "'$SBL' x.lua" /dev/null]], project.folder).out)
    assert.not_matches("left", support.shell('"$SBL" x.lua', project.folder).err)
  end)
end)

describe("isolate", function()
  local CRASHING = [[
    print("start")
    local first = sbl.sweep{run = function() count() return {base = 40, seconds = 1} end}
    local rows = sbl.sweep{axes = {{n = {1, 2, 3, 4, 5}}}, repeats = 2, isolate = true, timeout = 0.3,
      run = function(p)
        if p.n == 2 then os.execute("kill -9 " .. own_id()) end
        if p.n == 3 then os.exit(0) end
        if p.n == 4 then io.popen("sleep 3 2>&- 3>&-"):close() end
        return {sum = first[1].base + p.n, process = own_id()}
      end}
    for _, row in ipairs(rows) do print(row.status, row.sum, row.message) end
    print(rows[1].process ~= rows[5].process, rows[1].process ~= own_id(), #rows:samples())]]
  local EXPECTED = "start\nok\t41\tnil\nerror\tnil\tthe process died: Killed\n" ..
    "error\tnil\tthe process ended with status 0\ntimeout\tnil\ttimed out after 0.3 s\nok\t45\tnil\ntrue\ttrue\t7\n"

  it("loses one row to a crash or a hang, and repeats no earlier measurement or output", function()
    local project = runs.project(CRASHING)
    assert.equal(EXPECTED, project.output("--out run x.lua"))
    assert.equal(EXPECTED, project.output("--out run --resume x.lua"))
    assert.equal(1, project.calls())
  end)

  it("works for a script on standard input, and for -e", function()
    local project = runs.project [[
      local base = sbl.time(function() return {seconds = 7} end).seconds
      print(sbl.sweep{isolate = true, run = function() print("inside") return {seconds = base} end}[1].seconds)]]
    assert.equal("inside\n7\n", project.output("- <x.lua"))
    assert.equal("inside\n7\n", project.output("-e 'dofile(\"x.lua\")'"))
  end)

  it("still stops at an error in the script", function()
    runs.project("sbl.sweep{isolate = true, run = function() error('typo') end}").refuses("x.lua", "typo")
  end)

  it("stops when a module or an input is edited during the run", function()
    for edited, text in pairs({["m.lua"] = "return 2", input = "2", ["g.txt"] = "1 3"}) do
      local project = runs.project(([[
        local m = require("m")
        sbl.sweep{inputs = {"input"}, axes = {{n = {1, 2, 3}}}, shuffle = false, isolate = true, keep_going = true,
          load = function() return sbl.graph.load("g.txt") end,
          run = function(p) if p.n == 2 then io.open(%q, "w"):write(%q):close() end end}]]):format(edited, text))
      project.write("m.lua", "return 1")
      project.write("input", "1")
      project.write("g.txt", "1 2")
      project.refuses("--out run x.lua", edited .. " has changed during the run")
      assert.same({"ok", "ok", "unfinished"}, column(sbl.results.load(project.folder .. "/run"), "status"))
    end
  end)

  it("says once that it was interrupted, and makes no row of it", function()
    local project = runs.project [[
      sbl.sweep{isolate = true, keep_going = true, run = function()
        local parent = io.open("/proc/self/stat"):read("a"):match("%) . (%d+)")
        io.popen(("kill -INT %d %d 2>/dev/null"):format(parent, own_id())):close()
        while true do end
      end}]]
    local ran = project.run("--out run x.lua")
    assert.same({130, "sbl: interrupted\n"}, {ran.status, ran.err})
    assert.equal("unfinished", sbl.results.load(project.folder .. "/run")[1].status)
  end)

  it("takes a worker's SIGTERM for an interruption, and not for a failed probe", function()
    local project = runs.project [[
      print(sbl.bisect{lo = 0, hi = 100, isolate = true, run = function(n)
        if n == 50 and os.getenv("STOP") then os.execute("kill -TERM " .. own_id()) end
        return n >= 10
      end}.pass)]]
    assert.equal(130, project.run("--out run x.lua", "STOP=1").status)
    assert.equal("10\n", project.output("--out run --resume x.lua"))
  end)

  it("saves and plots inside run, and not on the way there", function()
    local project = runs.project [[
      local rows = sbl.results{{x = 1, y = own_id()}, {x = 2, y = 1}}
      rows:save(sbl.out("first.csv"))
      sbl.sweep{axes = {{n = {1, 2}}}, isolate = true, run = function(p)
        sbl.results{{n = p.n}}:save(sbl.out(p.n .. ".csv"))
        sbl.results{{n = p.n}}:plot{x = "n", y = "n", file = sbl.out(p.n .. ".svg")}
      end}
      print(sbl.results.load(sbl.out("first.csv"))[1].y == own_id())]]
    assert.equal("true\n", project.output("--out run x.lua"))
    assert.same({"n\n1\n", "n\n2\n", true}, {project.read("run/1.csv"), project.read("run/2.csv"),
      project.has("run/2.gp")})
  end)

  it("refuses work that is not the same in the worker", function()
    runs.project("local id = own_id() sbl.sweep{isolate = true, run = function() return {id = id} end}")
      .refuses("x.lua", "differs between processes")
  end)

  it("gives a bound process's worker all its threads", function()
    local project = runs.project [[
      print(sbl.sweep{isolate = true, run = function() return {n = sbl.threads()} end}[1].n == sbl.threads())]]
    assert.equal("true\n", project.output("--bind x.lua"))
  end)

  it("is refused where the script cannot be replayed", function()
    support.contains(support.shell([[echo 'sbl.sweep{isolate = true, run = print}' | "$SBL"]]).err, "REPL")
    local inner = sbl.sweep{run = function() sbl.sweep{isolate = true, run = nothing} end}[1]
    support.contains(inner.message, "outermost")
  end)
end)
