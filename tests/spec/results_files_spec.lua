-- Saving results, and loading them again.
local runs = require("runs")
local support = require("support")
local timed_rows = require("timed_rows")
local column, timings, with_failure = runs.column, timed_rows.timings, timed_rows.with_failure
runs.keep_no_folder()

describe("saved results", function()
  local function saved(rows, extension, options)
    local path = support.folder() .. "/table." .. extension
    rows:save(path, options)
    return support.read(path), path
  end
  local function label_table(label) return sbl.results{{label = label}} end

  it("keep a failed row, with its status, when that column was not selected", function()
    local rows = sbl.results{{status = "ok", seconds = 2}, {status = "oom"}}:select{"seconds"}
    assert.equal("seconds,status\n2,ok\n,oom\n", (saved(rows, "csv")))
    assert.equal("oom", sbl.results.load(select(2, saved(rows, "json"))):group{mean = "seconds"}[1].status)
    assert.equal("seconds\n2\n1\n80\n10\n", (saved(timings():select{"seconds"}, "csv")))
  end)

  it("read back exactly from CSV and JSON", function()
    local rows = {}
    for _, value in ipairs({0.1 + 0.2, -1 / 3, 5e-324, 1.7976931348623157e308, math.maxinteger, math.mininteger,
      math.huge, -math.huge, true, false, "", " a ", "12", "1e3", "true", "NaN", "-inf", "'=1", "'plain", "-x", "007",
      "a,b;c\td", "#c", "cr\r\nlf", table.unpack(runs.HOSTILE_LABELS)}) do
      rows[#rows + 1] = {["=z"] = value, a = #rows}
    end
    rows[#rows + 1] = {a = -1}
    rows = sbl.results(rows, {"a", "=z"})
    for _, extension in ipairs({"csv", "json"}) do
      assert.same(rows, sbl.results.load(select(2, saved(rows, extension))))
    end
  end)

  it("keep labels as text in CSV, Markdown and LaTeX", function()
    for _, formula in ipairs({"=1+1", "+1+1", "-1+1", "@SUM(A1)"}) do
      assert.equal("label\n'" .. formula .. "\n", (saved(label_table(formula), "csv")))
    end
    support.contains(saved(label_table("<script>`a_b`|[c]*\n"), "md"), [[| &lt;script&gt;\`a\_b\`\|\[c\]\*\\010 |]])
    support.contains(saved(label_table("\\input{a_b}$&%#--`<"), "tex"),
      [[\textbackslash{}input\{a\_b\}\$\&\%\#-{}-{}\textasciigrave{}\textless{} \\]])
  end)

  it("make whole Markdown and LaTeX tables", function()
    local rows = sbl.results{{name = "x", time = 1.23456e-7}}
    assert.equal("| name |      time |\n| ---- | --------: |\n| x    | 1.235e-07 |\n", (saved(rows, "md")))
    assert.matches("^\\begin{tabular}{lr}\n.*x +& $1.235 \\times 10^{%-7}$ \\\\\n\\hline\n\\end{tabular}\n$",
      (saved(rows, "tex")))
    support.raises("argument", "extension", rows.save, rows, support.folder() .. "/table.xlsx")
    support.raises("io", "cannot write", rows.save, rows, support.folder() .. "/missing/table.csv")
  end)

  it("are typeset with units, aligned digits, intervals, short names and a bold best", function()
    local rows = timings():derive("input", function(row) return "data/" .. row.input end)
      :select{"input", "seconds", "seconds_lo", "seconds_hi"}
    rows[1].seconds = 2.0123
    local function squeezed(...) return (saved(rows, ...):gsub("  +", " "):gsub("%-%-+", "-")) end
    assert.equal("| input | time (s) | interval |\n| - | -: | - |\n| a | 2.01 | [1.50, 3.00] |\n" ..
      "| a | **1.00** | [0.50, 1.50] |\n| b | 80.00 | [70.00, 90.00] |\n| b | **10.00** | [9.00, 11.00] |\n",
      squeezed("md", {digits = 3, bold = "min"}))
    assert.equal("\\begin{tabular}{lr}\n\\toprule\ninput & time (ms) \\\\\n\\midrule\n" ..
      "a & {\\fontseries{b}\\selectfont 2012} \\\\\na & 1000 \\\\\nb & {\\fontseries{b}\\selectfont 80000} \\\\\n" ..
      "b & 10000 \\\\\n\\bottomrule\n\\end{tabular}\n",
      squeezed("tex", {unit = "ms", bold = {seconds = "max"}, booktabs = true, intervals = false}))
  end)

  it("have one unit in a wide table, and the best of each row in bold", function()
    local wide = with_failure(4):pivot{rows = "input", columns = "kernel", values = "seconds"}
    assert.matches("x %(ms%) | +y %(ms%) |.* 2000 | %*%*1000%*%* |.* %*%*80000%*%* | +oom |",
      (saved(wide, "md", {bold = "min", unit = "ms"})))
  end)

  it("refuse options that are wrong or have no effect", function()
    for wanted, case in pairs({["digits must"] = {"md", {digits = 0}}, ["booktabs has no"] = {"md", {booktabs = true}},
      ["digits has no"] = {"csv", {digits = 3}}, ["GiB has no"] = {"tex", {unit = "GiB"}},
      furlongs = {"tex", {unit = "furlongs"}}, least = {"tex", {bold = "least"}},
      ["holds no numbers"] = {"md", {bold = {kernel = "min"}}}}) do
      support.raises("argument", wanted, saved, timings(), case[1], case[2])
    end
  end)

  it("load as spreadsheets save them", function()
    local clean = sbl.results({{name = "a b", seconds = 1.5, done = true}, {name = "c", seconds = 2}},
      {"name", "seconds", "done"})
    for _, text in ipairs({
      "\239\187\191name,seconds,done\r\na b,1.5,TRUE\r\nc,2,\r\n",
      "name,seconds,done\ra b,1.5,true\rc,2,",
      "name;seconds;done\na b;1,5;true\n;;\nc;2;\n",
      "sep=;\nname;seconds;done\na b;1.5;true\nc;2;\n",
      "name\tseconds\tdone\na b\t1.5\ttrue\nc\t2\t\n",
      '"name","seconds","done"\n"a b","1.5","true"\n"c","2",""\n',
      "My results,,\n\nname, seconds, done,\n a b , 1.5E+00, true,\n# a note\nc, +2,,\n",
      ",name,seconds,done\n0,a b,1.5,True\n1,c,2.0,\n",
    }) do
      assert.same(clean, sbl.results.load(support.file("t.csv", text)))
    end
  end)

  it("keep all of a list in a cell, and every digit", function()
    local list = sbl.range(1, 50)
    list[50] = 0.1 + 0.2
    for _, name in ipairs({"t.csv", "t.json"}) do
      local path = support.folder() .. "/" .. name
      sbl.results{{list = list}}:save(path)
      assert.same(list, load("return " .. sbl.results.load(path)[1].list)())
    end
  end)

  it("keep a JSON column that has only nulls", function()
    local rows = sbl.results.load(support.file("t.json", '[{"b": null, "a": {"c": null, "d": 1}}]'))
    assert.same({{"b", "a"}, {a = {d = 1}}}, {rows.columns, rows[1]})
  end)

  it("keep a row that starts with a spreadsheet's error value", function()
    assert.same({"#N/A", 3}, column(sbl.results.load(support.file("t.csv", "a,b\n#N/A,2\n3,4\n")), "a"))
  end)

  it("name the cause when they cannot be loaded", function()
    for text, wanted in pairs({
      ["a,b\n1,2\n3\n"] = "t.csv:3: the row has 1 fields",
      ["a,b\n1,2,3\n"] = "t.csv:2: field 3",
      ['a,b\n1,"2\n'] = "t.csv:2: a quote is never closed",
      ["a,a\n1,2\n"] = "two columns",
      ["'=a,=a\n1,2\n"] = "two columns",
      [",x\nfoo,1.5\nbar,2.5\n"] = 't.csv:2: field 1 holds "foo"',
      [",x,y\nfoo,1,2\n"] = 't.csv:2: field 1 holds "foo"',
      [",x,y\n0,1,2\n1,2\n"] = "t.csv:3: the row has 2 fields",
      ["a\tb\n1,234\t2\n"] = "thousands",
      ['a,b\n"1,024",2\n5,6\n'] = "thousands",
      ["a;b\n1.024;2,5\n"] = "thousands",
      ["\255\254a\0"] = "UTF-8",
      [""] = "is empty",
    }) do
      support.raises("input", wanted, sbl.results.load, support.file("t.csv", text))
    end
    for _, text in ipairs({'{"a": 1}', "[[null, 2]]", '[{"a": 1}, null]'}) do
      support.raises("input", "list of objects", sbl.results.load, support.file("t.json", text))
    end
    support.raises("input", "no run.json", sbl.results.load, support.folder())
    assert.is_true(collectgarbage("isrunning"))
    support.raises("io", "No such file", sbl.results.load, support.folder() .. "/none.csv")
  end)
end)

describe("a table that has been through a spreadsheet", function()
  it("keeps a row whatever its label, and a row of units is an error where numbers are needed", function()
    assert.same({k = "total", n = 3}, sbl.results.load(support.file("t.csv", "k,n\na,1\ntotal,3\n"))[2])
    local rows = sbl.results.load(support.file("t.csv", "k,n\n,(ms)\na,1\n"))
    support.raises("argument", 'holds "(ms)", which is not a number', rows.group, rows, {mean = "n"})
  end)

  it("may start with a decimal comma among whole numbers, or with pandas' index", function()
    for text, wanted in pairs({["k;s\r\na;1,5\r\nb;2\r\n"] = {1.5, 2}, [",s\n0,3\n1,4\n"] = {3, 4},
      ['"","s"\n"1",3\n"2",4\n'] = {3, 4}}) do
      local rows = sbl.results.load(support.file("t.csv", text))
      assert.same(wanted, {rows[1].s, rows[2].s})
    end
  end)

  it("is refused where a header or a number is in doubt", function()
    for text, wanted in pairs({["seconds\n0,51\n0,62\n"] = "2: numbers stand",
      ["# threads,s\n1,1.5\n2,2\n"] = "2: numbers stand",
      ["Run 2, Monday\nk,s\na,1\n"] = "2: this looks like the header", ["k;n\na;1.024\nb;512\n"] = "2: 1.024 may have",
      ['k,s\na,"0,5"\nb,2\n'] = "2: 0,5 has a decimal comma", ["k,s\na,1e999\n"] = "2: 1e999 is too large"}) do
      support.raises("input", "t.csv:" .. wanted, sbl.results.load, support.file("t.csv", text))
    end
  end)

  it("may have any comments, and keeps text that looks like one", function()
    assert.equal(1500, sbl.results.load(support.file("t.csv", "# caf\233\nk,s\n  % c\na,1.5D3\n"))[1].s)
    local path = support.folder() .. "/t.csv"
    sbl.results{{["# k"] = "# of edges", n = 1}}:save(path)
    assert.equal("# of edges", sbl.results.load(support.write(path, (support.read(path):gsub('"', ""))))[1]["# k"])
  end)

  it("keeps such labels of its own", function()
    local path = support.folder() .. "/t.csv"
    sbl.results{{k = "ms"}, {k = "total", n = 1}}:save(path)
    assert.same({"ms", "total"}, {sbl.results.load(path)[1].k, sbl.results.load(path)[2].k})
  end)
end)
