local native = require("sbl.native")
local runs = require("runs")
local support = require("support")
runs.keep_no_folder()

local it_draws = runs.has_program("gnuplot") and it or pending

local function timings()
  local rows = {}
  for _, kernel in ipairs({"p", "q"}) do
    for _, size in ipairs(sbl.pow2(2, 64)) do
      rows[#rows + 1] = {kernel = kernel, size = size, seconds = size / 1024, seconds_lo = size / 2048,
        seconds_hi = size / 512}
    end
  end
  return sbl.results(rows)
end

local function draw(rows, name, options)
  local folder = support.folder()
  options.file = folder .. "/" .. name
  assert.equal(options.file, rows:plot(options))
  return support.read(options.file), folder
end

local function shown_text(svg)
  local entities = {lt = "<", gt = ">", amp = "&", quot = '"', apos = "'"}
  return (svg:gsub("<title>.-</title>", ""):gsub("%s*<.->%s*", "\n"):gsub("&(%a+);", entities):gsub("\u{200B}", "")
    :gsub("\n+", "\n"))
end

describe("a figure", function()
  it_draws("has units, ticks at powers of two, and error bars", function()
    local svg, folder = draw(timings(), "f.svg", {x = "size", y = "seconds", by = "kernel"})
    assert.matches("\n2\n+4\n+8\n+16\n+32\n+64\n", shown_text(svg))
    support.contains(shown_text(svg), "time (ms)")
    support.contains(support.read(folder .. "/f.gp"), "yerrorbars")
    support.contains(support.read(folder .. "/f.dat"), "\n64 62.5 31.25 125\n")
  end)

  it_draws("does not rescale under a label that names its unit", function()
    local _, folder = draw(timings(), "f.svg",
      {x = "size", y = "seconds", by = "kernel", ylabel = "t (s)", errorbars = false})
    support.contains(support.read(folder .. "/f.dat"), "\n64 0.0625 NaN NaN\n")
  end)

  it("keeps the unit under any other label", function()
    local units = require("sbl.figure.units")
    assert.same({"time per iteration (ms)", 1e-3}, {units.of("seconds", 0.05, "time per iteration")})
    for _, label in ipairs({"time (ms)", "Seconds", "time, ms", "t [s]", "Zeit in Sekunden", "relative time", "GB/s",
      "speed-up", ""}) do
      assert.same({label, 1}, {units.of("seconds", 0.05, label)})
    end
  end)

  it("has one style of tick on a log axis", function()
    local ticks = require("sbl.figure.ticks")
    assert.same({"0.01", "1", "100"}, ticks.labels({0.01, 1, 100}, 10))
    assert.same({"10⁻⁶", "10⁻³", "10⁰"}, ticks.labels({1e-6, 1e-3, 1}, 10))
    assert.same({"2¹⁰", "2¹⁹", "2²⁰"}, ticks.labels({1024, 2 ^ 19, 2 ^ 20}, 2))
  end)

  it_draws("keeps three heat maps readable in one column, with one scale and their best cells", function()
    local rows = {}
    for input = 1, 3 do
      for _, x in ipairs(sbl.pow2(2, 1024)) do
        for y = 1, 2 do rows[#rows + 1] = {input = input, x = x, y = y, seconds = math.abs(x - 2 ^ input) + 3 - y} end
      end
    end
    local svg, folder = draw(sbl.results(rows):normalize{within = "input"}, "f.svg", {kind = "heatmap", x = "x",
      y = "y", z = "relative", panel = "input", best = "min", size = {3.3, 2.6}, xlabel = "across"})
    local script, data, panels = support.read(folder .. "/f.gp"), support.read(folder .. "/f.dat"), 0
    for left, right in script:gmatch("set margins at screen (%S+), at screen (%S+),") do
      assert.is_true((right - left) * 3.3 > 1)
      panels = panels + 1
    end
    local function count(text, pattern) return select(2, text:gsub(pattern, "")) end
    assert.same({3, 1, 3, 1}, {panels, count(script, "\nset colorbox"), count(script, "set cbrange %[1:1024%]"),
      count(shown_text(svg), "across")})
    support.contains(script, "set xtics ('2' 1, '16' 4, '128' 7, '1024' 10)")
    assert.matches("best cell[^\n]*\n1 2\n.*best cell[^\n]*\n2 2\n.*best cell[^\n]*\n3 2\n", data)
  end)

  it_draws("has the grid of panels and the legend's place that were asked for", function()
    local function script(options)
      options.x, options.y = "size", "seconds"
      return support.read(select(2, draw(timings(), "f.svg", options)) .. "/f.gp")
    end
    for columns, is_stacked in ipairs({true, false}) do
      local first, second = script{panel = "kernel", columns = columns, size = {7}}
        :match("set margins at screen (%S+),.*set margins at screen (%S+),")
      assert.equal(is_stacked, first == second)
    end
    local function key(at)
      local x, y = script{by = "kernel", legend_at = at}:match("set key at screen (%S+), (%S+)")
      return {x = tonumber(x), y = tonumber(y)}
    end
    assert.same({true, true, true, {}}, {key("right").x > 0.8, key("top").y > 0.9, key("bottom").y < 0.1, key("none")})
  end)

  it_draws("has values on its bars, and a reference line in the column's unit", function()
    local svg, folder = draw(timings(), "f.svg",
      {kind = "bar", x = "size", y = "seconds", by = "kernel", labels = true, reference = 0.5})
    support.contains(shown_text(svg), "\n62.5\n")
    assert.matches("graph 0, first 500 to.*set yrange %[0:[56]%d%d", support.read(folder .. "/f.gp"))
  end)

  it_draws("has boxes of the samples, or else of the rows", function()
    local TIMES, taken = {1, 2, 3, 4, 50}, 0
    local rows = sbl.sweep{axes = {{k = {"a"}}}, repeats = 5, run = function()
      taken = taken + 1
      return {seconds = TIMES[taken % 5 + 1]}
    end}
    local function data(source)
      return support.read(select(2, draw(source, "f.svg", {kind = "box", x = "k", y = "seconds"})) .. "/f.dat")
    end
    assert.matches("\n1 3 1 4 2 4\n.*outliers\n1 50\n", data(rows))
    assert.equal(data(rows), data(rows:samples()))
    support.contains(data(rows:derive("seconds", function() return 7 end)), "\n1 7 7 7 7 7\n")
  end)

  it("refuses an option that is wrong or has no effect", function()
    for wanted, options in pairs({["best has no"] = {best = "min"}, ["labels has no"] = {labels = true},
      ["without by"] = {legend_at = "top"}, ["without panel"] = {columns = 2},
      left = {by = "kernel", legend_at = "left"},
      ["whole number"] = {panel = "kernel", columns = 0}, ["a reference of 0"] = {reference = 0, logy = true},
      ["reference has no"] = {kind = "heatmap", reference = 1}, ["finite"] = {reference = "1"}}) do
      options.x, options.y = "size", "seconds"
      support.raises("argument", wanted, timings().plot, timings(), options)
    end
  end)

  it("shows the best cell, boxes and a reference line in the terminal", function()
    local text = runs.project [[
      local rows = sbl.results{{x = 1, y = "a", z = 2}, {x = 2, y = "a", z = 4}}
      rows:plot{kind = "heatmap", x = "x", y = "y", z = "z", best = "max"}
      rows:plot{kind = "bar", x = "x", y = "z", reference = 1}
      rows:plot{kind = "box", x = "y", y = "z"}]].output("x.lua")
    support.contains(text, "██4*\n")
    support.contains(text, "1 |" .. ("█"):rep(10) .. "┊" .. ("█"):rep(11) .. " 2\n")
    support.contains(text, "- 3 (2.5 to 3.5, n = 2)\n")
  end)

  it("gives a unit only to a column that is known to have it", function()
    local units = require("sbl.figure.units")
    for column, title in pairs({setup_seconds = "setup time (s)", seconds_min = "time min (s)",
      seconds_2 = "time 2 (s)", peak_bytes = "peak size (bytes)", bandwidth = "bandwidth (bytes/s)",
      edges_per_second = "throughput (edges/s)"}) do
      assert.equal(title, (units.of(column, 5)))
    end
    for _, column in ipairs({"milliseconds", "megabytes", "bandwidth_gb", "relative_seconds", "seconds_ratio",
      "seconds_per_edge", "relative_bandwidth"}) do
      assert.same({column, 1}, {units.of(column, 5e9)})
    end
  end)

  it_draws("comes in every kind and format, and its script draws it again", function()
    for kind, options in pairs({line = {by = "kernel", logy = true}, bar = {panel = "kernel"}, scatter = {},
      heatmap = {y = "kernel", z = "seconds", logz = true}}) do
      options.kind, options.x, options.y = kind, "size", options.y or "seconds"
      local svg, folder = draw(timings(), "f.svg", options)
      assert.equal(0, support.shell("rm f.svg && gnuplot f.gp", folder).status)
      assert.equal(svg, support.read(folder .. "/f.svg"))
    end
    assert.matches("^%%PDF", (draw(timings(), "f.pdf", {kind = "scatter", x = "size", y = "seconds"})))
    assert.matches("^\137PNG", (draw(timings(), "f.png", {kind = "scatter", x = "size", y = "seconds", size = {3, 2}})))
  end)

  it_draws("shows every label as text, and runs none", function()
    local rows = {}
    for i, label in ipairs(runs.HOSTILE_LABELS) do rows[i] = {label = label, other = "o", value = i} end
    rows = sbl.results(rows)
    local everywhere = table.concat(runs.HOSTILE_LABELS, " ")
    for _, options in ipairs({
      {kind = "bar", x = "label", y = "value"},
      {kind = "line", x = "value", y = "value", by = "label"},
      {kind = "box", x = "other", y = "value", by = "label", legend_at = "top"},
      {kind = "scatter", x = "value", y = "value", panel = "label"},
      {kind = "heatmap", x = "other", y = "label", z = "value"},
      {kind = "line", x = "value", y = "value", title = everywhere},
      {kind = "line", x = "value", y = "value", xlabel = everywhere},
    }) do
      local svg, folder = draw(rows, "|touch ran `touch ran` it's.svg", options)
      for _, label in ipairs(runs.HOSTILE_LABELS) do support.contains(shown_text(svg), (label:gsub("\n", "\\010"))) end
      assert.not_matches("<script>", svg)
      assert.equal(0, support.shell("gnuplot ./*.gp", folder).status)
      assert.equal(3, #native.list_folder(folder))
    end
  end)

  it_draws("says which rows it could not draw, and copes with a single point", function()
    local rows = sbl.results{{x = 1, y = 1, z = 5, status = "ok"}, {x = 2, y = 1, status = "oom"}}
    for _, options in ipairs({{kind = "heatmap", x = "x", y = "y", z = "z"}, {x = "x", y = "z", panel = "x"}}) do
      support.contains(shown_text((draw(rows, "f.svg", options))), "Not drawn: 1 oom")
    end
  end)

  it_draws("keeps the scripts of two formats apart", function()
    local _, folder = draw(timings(), "f.svg", {kind = "scatter", x = "size", y = "seconds"})
    timings():plot{kind = "scatter", x = "size", y = "seconds", file = folder .. "/f.pdf"}
    support.contains(support.read(folder .. "/f.gp"), "terminal svg")
    support.contains(support.read(folder .. "/f.pdf.gp"), "terminal pdf")
  end)

  it("refuses what it would draw wrongly", function()
    local rows = timings()
    support.raises("argument", "more than one row has size = 2", rows.plot, rows, {x = "size", y = "seconds"})
    support.raises("argument", "must hold numbers", rows.plot, rows, {x = "size", y = "kernel"})
    support.raises("argument", "no effect", rows.plot, rows, {x = "size", y = "seconds", z = "size"})
    support.raises("argument", "inches", rows.plot, rows, {x = "size", y = "seconds", size = {800, 600}})
    support.raises("argument", "log scale", rows.plot, sbl.results{{x = 0}}, {x = "x", y = "x", logx = true})
  end)

  it("leaves its script and data without gnuplot, and draws in the terminal", function()
    local project = runs.project [[
      local rows = sbl.results{{x = 1, y = "a", z = 2}, {x = 2, y = "a", z = 4}}
      rows:plot{x = "x", y = "z", file = "f.svg"}
      rows:plot{kind = "heatmap", x = "x", y = "y", z = "z"}
      rows:plot{kind = "bar", x = "x", y = "z"}
      rows:plot{x = "x", y = "z"}]]
    local ran = project.run("x.lua", "PATH=/nowhere")
    assert.same({0, true, true, false}, {ran.status, project.has("f.gp"), project.has("f.dat"), project.has("f.svg")})
    support.contains(ran.err, "cannot start gnuplot")
    support.contains(ran.out, "a | ··2 ██4\n")
    support.contains(ran.out, "1 |" .. ("█"):rep(22) .. " 2\n")
    assert.matches("\n4 | +[·]*o\n.*\n2 |o", ran.out)
  end)
end)

describe("sbl report", function()
  it_draws("holds the tables, figures, script and machine, all as text", function()
    local project = runs.project [[
      local rows = sbl.sweep{name = "<b>", axes = {{label = {"<script>alert(1)</script>", "=1+1"}}}, run = count}
      rows:select{"label"}:save(sbl.out("<i>.csv"))
      rows:plot{kind = "bar", x = "label", y = "seconds", file = sbl.out('"><u>.svg')}]]
    project.output("--out run x.lua '<em>'")
    assert.equal("run/report.html\n", project.output("report run/"))
    local page = project.read("run/report.html")
    for _, wanted in ipairs({"<td>&lt;script&gt;alert(1)&lt;/script&gt;</td>", "<td>=1+1</td>",
      "<h3>&lt;i&gt;.csv</h3>",
      'src="data:image/svg+xml,', "rows:select{", "<td>processor</td>"}) do
      support.contains(page, wanted)
    end
    for _, tag in ipairs({"<script", "<b>", "<i>", "<u>", "<em>", " href="}) do assert.is_nil(page:find(tag, 1,
      true)) end
    project.refuses("report .", "no run.json")
  end)

  it("has a plain title, then the finding, and folds a long table, which it shows once", function()
    local project = runs.project [[
      local rows = sbl.sweep{axes = {{n = sbl.range(1, 2001)}}, repeats = 1, run = function() end}
      rows:save(sbl.out("all.csv"))
      rows:concat(rows):save(sbl.out("twice.csv"))
      sbl.results{{n = 1, status = "OK"}}:save(sbl.out("short.csv"))
      io.open(sbl.out("finding.txt"), "w"):write("n matters"):close()]]
    project.output("--out run ./x.lua word")
    project.output("report run")
    local page = project.read("run/report.html")
    support.contains(page, '<h1>x</h1>\n<p class="finding">n matters</p>')
    support.contains(page, "<details><summary>2001 rows; the first 2000 are shown.")
    support.contains(page, '<h3>short.csv</h3>\n<p class="note">1 row.')
    support.contains(page, "<h3>twice.csv</h3>")
    assert.not_matches("<h3>all.csv", page)
    assert.not_matches('<tr class="failed">', page)
  end)
end)

describe("sbl diff", function()
  it("gives a verdict for each point, and what changed around them", function()
    local project = runs.project [[
      local new = arg[1] == "new"
      sbl.sweep{axes = {{n = {1, 2, 3, 4, new and 6 or 5}}}, repeats = 5, run = function(p)
        if new and p.n == 4 then sbl.zeros({2 ^ 50}) end
        return {seconds = (new and ({0.5, 2})[p.n] or 1) + math.random() / 1000}
      end}
      sbl.sweep{repeats = 2, run = function() return {seconds = new and 1 or 2} end}
      sbl.bisect{lo = 0, hi = 9, run = function(n) return n > (new and 3 or 5) end}]]
    project.output("--out old --threads 1 x.lua old")
    project.output("--out new --threads 2 x.lua new")
    local text = project.output("diff old new")
    for _, pattern in ipairs({"threads +1 +2\n", "\n1 [^\n]* faster\n", "\n2 [^\n]* slower\n", "\n3 [^\n]* unclear\n",
      "\n4 [^\n]* oom +failed\n", "\n5 [^\n]* only in old\n", "\n6 [^\n]* only in new\n", "3 of 6 points",
      "2 +1 +2 +unclear\n", "old: pass = 6, fail = 5\nnew: pass = 4, fail = 3"}) do
      assert.matches(pattern, text)
    end
    project.refuses("diff old gone", "no folder gone")
  end)

  it("gives none for the shift that a whole process can have, or to a disturbed run", function()
    local project = runs.project [[
      sbl.time(function() return {seconds = arg[1] + math.random() / 1000, disturbed = arg[2] and true} end)]]
    for name, words in pairs{a = "1", b = "1.4", c = "3", d = "3 busy"} do
      project.output("--out " .. name .. " x.lua " .. words)
    end
    for pair, verdict in pairs{["a b"] = "1 unclear", ["a c"] = "1 slower", ["a d"] = "1 unclear"} do
      support.contains(project.output("diff " .. pair), verdict)
    end
  end)
end)

it("leaves no earlier figure where the new one is not drawn", function()
  local project = runs.project [[sbl.results{{x = 1, y = 1, status = arg[1]}}:plot{x = "x", y = "y", file = "f.svg"}]]
  for words, environment in pairs{["x.lua oom"] = "", ["x.lua ok"] = "PATH=/nowhere"} do
    project.output("x.lua ok")
    project.write("f.svg", "earlier")
    project.output(words, environment)
    assert.is_false(project.has("f.svg"))
  end
end)
