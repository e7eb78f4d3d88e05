local runs = require("runs")
local support = require("support")

local function piped(text)
  local ran = support.shell('"$SBL" <' .. support.quote(support.file("in", text)))
  assert.equal(0, ran.status, ran.err)
  return ran.out
end

describe("the REPL", function()
  it("keeps locals from line to line, as variables that closures share", function()
    assert.equal("2\tnil\n7\t3\nnil\t5\t3\n", piped([[
      local n, unset = 0; local function bump() n = n + 1 return n end
      bump(); n = n + 1
      n, _G.n
      local n <const> = 7
      n, bump()
      do local inner = 1 end unset = 5
      local x <close> = sbl.zeros{3}
      inner, unset, #x
    ]]))
  end)

  it("completes names, fields and methods, and calls nothing", function()
    local repl, complete = require("sbl.repl"), require("sbl.repl.complete")
    repl.compile('local graph, rows = sbl.graph.load("grid:2"), sbl.results{{seconds = 1}}')()
    for line, wanted in pairs({["x = sbl.sw"] = {"sbl.sweep"}, ["f(gra"] = {"graph"}, ["graph:pa"] = {"graph:pagerank"},
      ["1+graph.ver"] = {"graph.vertices"}, ["rows[1].se"] = {".seconds"}, ["rows:s"] = {"rows:samples", "rows:save",
        "rows:select", "rows:sort"}, ["t[math.hu"] = {"math.huge"}, ["error().x"] = {}, ["nothing.a.b"] = {},
          ["  "] = {}}) do
      assert.same(wanted, complete.matches(line), line)
    end
    assert.is_nil(complete.matches('sbl.load("da'))
  end)

  local on_terminal = runs.has_program("python3") and it or pending
  on_terminal("edits, completes, plots, survives Ctrl-C and remembers, on a terminal", function()
    local home = support.folder()
    local function drive(...)
      local words = {support.root .. "/tests/support/terminal.py", support.build .. "/sbl", ...}
      for i, word in ipairs(words) do words[i] = support.quote(word) end
      local ran = support.shell("XDG_STATE_HOME=$PWD/state python3 " .. table.concat(words, " "), home)
      assert.equal(0, ran.status, ran.err)
    end
    support.write(home .. "/edges.txt", "1 2\n2 3\n")
    drive('local graph = sbl.gr\t.lo\t("edg\t")\n', "\n",
      "gra\t.vert\t * 1000\n", "3000",
      "for i = 1, 2 do\n", "...> ", "print(i * 111) end\n", "222",
      'graph:degrees("in"):histogram():plot{kind = "bar", x = "lo", y = "count"}\n', "count by lo",
      "help(graph.pagerank)\n", "Example:",
      'print("going" .. 1) graph:pagerank{tolerance = 0, max_iterations = 1e15}\n', "going1", "\3", "interrupted",
      "graph.edges * 1000\n", "2000",
      "6 * 7007\n", "42042")
    drive("\27[A\n", "42042")
    assert.equal("700\n", support.shell("stat -c %a state/sbl", home).out)
  end)
end)

local with_lpeg = package.searchpath("lpeg", package.cpath) and it or pending
with_lpeg("a stock Lua module in C loads", function()
  assert.equal("4\n", piped('require("lpeg").match(require("lpeg").P"a" ^ 1, "aaab")'))
end)
