local runs = require("runs")
local support = require("support")
local timed_rows = require("timed_rows")
local column, timings, with_failure = runs.column, timed_rows.timings, timed_rows.with_failure
runs.keep_no_folder()

describe("results", function()
  it("find the best ok row and its ties", function()
    local function on_a(rows) return rows:filter(function(row) return row.input == "a" end) end
    assert.equal(1, on_a(timings()):best("seconds").seconds)
    assert.equal(2, on_a(timings()):best("seconds", {max = true}).seconds)
    assert.equal(2, on_a(with_failure(2)):best("seconds").seconds)
    assert.same({1, 10}, column(timings():best("seconds", {within = "input"}), "seconds"))
    assert.same({2, 1, 10}, column(timings():ties("seconds", {within = "input"}), "seconds"))
    assert.same({1, 5}, column(sbl.results{{seconds = 1}, {seconds = 5}}:ties("seconds"), "seconds"))
    support.raises("argument", "seconds", timings().best, timings(), "secnds")
  end)

  it("find the best setting over several inputs, and not the smallest input", function()
    local TIMES = {small = {x = 1, y = 2, z = 0.1}, large = {x = 800, y = 100}}
    local rows = sbl.sweep{inputs = {"small", "large"}, axes = {{kernel = {"x", "y", "z"}}}, repeats = 5,
      run = function(p) return {seconds = TIMES[p.input][p.kernel] or sbl.zeros{2 ^ 50}} end}
    local path = support.file("r.csv", "")
    rows:save(path)
    for _, form in ipairs({rows, rows:select{"kernel", "seconds"}, sbl.results.load(path), rows:samples(),
      rows:filter(function(row) return row.kernel ~= "z" end):group{by = {"input", "kernel"}, min = "seconds"}}) do
      local best = form:best("seconds")
      assert.same({"y", 2}, {best.kernel, best.inputs, best.input})
      assert.near(math.sqrt(200), best.seconds, 1e-9)
    end
    assert.same({"y"}, column(rows:ties("seconds"), "kernel"))
    support.raises("argument", "with by", rows.best, sbl.results{{input = 1, t = 1}, {input = 1, t = 2},
      {input = 2, t = 3}},
      "t")
  end)

  it("load their own CSV whatever the labels, and take a status in any case", function()
    local LABELS = {0, 1.5, -3, "0,4", "1,024", "1,024.5", "1 024", "'0,4", "1.024", "7", "1e5", "auto", "ms", "total"}
    local path = support.file("r.csv", "")
    math.randomseed(15)
    for _ = 1, 500 do
      local rows = {}
      for i = 1, math.random(4) do rows[i] = {a = LABELS[math.random(#LABELS)], b = LABELS[math.random(#LABELS)]} end
      sbl.results(rows):save(path)
      local loaded = sbl.results.load(path)
      assert.same({column(rows, "a"), column(rows, "b")}, {column(loaded, "a"), column(loaded, "b")})
    end
    local loaded = sbl.results.load(support.file("r.csv", 'cores,status,seconds\n0,OK,0.5\n"0,4",Ok,0.25\n'))
    assert.same({"0,4", {"ok", "ok"}}, {loaded:best("seconds").cores, column(loaded, "status")})
  end)

  it("filter, sort, select and derive, leaving the original as it was", function()
    local rows = timings()
    assert.same({80, 10}, column(rows:filter(function(row) return row.input == "b" end), "seconds"))
    assert.same({1, 2, 10, 80}, column(rows:sort("seconds"), "seconds"))
    assert.same({10, 1, 80, 2}, column(rows:sort({"kernel", "input"}, {descending = true}), "seconds"))
    assert.same({1, "t", "-"}, column(sbl.results{{}, {v = "t"}, {v = 1}}:sort("v"), "v"))
    assert.equal("seconds = 2, input = a", tostring(rows:select{"seconds", "input"}[1]))
    assert.same({4, 2, 160, 20}, column(rows:derive("twice", function(row) return 2 * row.seconds end), "twice"))
    assert.same(timings(), rows)
  end)

  it("keep their samples through those", function()
    local rows = sbl.sweep{axes = {{n = {1, 2}}}, repeats = 2, run = function(p) return {seconds = p.n} end}
    local samples = rows:sort("n", {descending = true}):derive("m", tostring):filter(function(r) return r.n == 2 end)
      :samples()
    assert.same({{2, 2}, {1, 2}}, {column(samples, "seconds"), column(samples, "repeat")})
    support.raises("argument", "no samples", timings().samples, timings())
  end)

  it("never leave a column with an interval that is not its own", function()
    local in_ms = timings():derive("seconds", function(row) return 1000 * row.seconds end)
    assert.same({"input", "kernel", "status", "seconds"}, in_ms.columns)
    assert.equal(4, #in_ms:ties("seconds", {within = "input"}))
    local again = timings():normalize{}:derive("n", function() return 1 end):normalize{column = "n"}
    assert.same({relative = 1}, {relative = again[1].relative, again[1].relative_lo, again[1].relative_hi})
    local joined = in_ms:join(timings(), {on = {"input", "kernel"}})[1]
    assert.same({2000, 2, 1.5, 3}, {joined.seconds, joined.seconds_2, joined.seconds_2_lo, joined.seconds_2_hi})
    assert.is_nil(joined.seconds_lo)
  end)

  it("join on columns, and a failure on either side shows", function()
    local sizes = sbl.results{{input = "a", edges = 5}, {input = "c", edges = 7}}
    assert.same({5, 5}, column(timings():join(sizes, {on = {"input"}}), "edges"))
    assert.same({"ok", "ok", "unmatched", "unmatched", "unmatched"},
      column(timings():join(sizes, {on = "input", all = true}), "status"))
    local paired = timings():join(with_failure(3), {on = {"input", "kernel"}})
    assert.same({"ok", "ok", "oom", "ok"}, column(paired, "status"))
    assert.equal(10, paired[4].seconds_2)
  end)

  it("normalize within groups, and take geometric means of the ratios", function()
    local relative = timings():normalize{column = "seconds", within = "input", baseline = {kernel = "x"}, as = "r"}
    assert.same({{1, 0.5, 1, 0.125}, 0.25}, {column(relative, "r"), relative[2].r_lo})
    local grouped = relative:group{by = {"kernel"}, geomean = "r"}
    assert.same({"kernel", "r", "r_lo", "r_hi", "n"}, grouped.columns)
    assert.near(0.25, grouped[2].r, 1e-15)
    assert.same({2, 1, 8, 1}, column(timings():normalize{within = "input", baseline = "best"}, "relative"))
    support.raises("argument", "matches 2", relative.normalize, relative, {baseline = {kernel = "x"}})
    support.raises("argument", "matches 0", relative.normalize, relative, {baseline = {kernel = "z"}})
  end)

  it("give a speed-up, with its interval the right way round", function()
    local row = timings():normalize{within = "input", baseline = {kernel = "x"}, speedup = true}[2]
    assert.same({2, 2 / 1.5, 4}, {row.speedup, row.speedup_lo, row.speedup_hi})
    row = timings():normalize{within = "input", baseline = {kernel = "x"}, speedup = true, as = "seconds"}[2]
    assert.same({2, 2 / 1.5, 4}, {row.seconds, row.seconds_lo, row.seconds_hi})
    support.raises("argument", "speedup is for times", timings().normalize, timings(), {speedup = true, max = true})
  end)

  it("keep intervals through group, whether or not they are listed", function()
    local implicit = timings():group{by = "kernel", mean = "seconds"}
    assert.same({41, 35.75, 46.5}, {implicit[1].seconds, implicit[1].seconds_lo, implicit[1].seconds_hi})
    assert.same(implicit, timings():group{by = "kernel", mean = {"seconds", "seconds_lo", "seconds_hi"}})
    local both = timings():group{min = "seconds", max = "seconds"}[1]
    assert.same({0.5, 1.5, 70, 90},
      {both.seconds_min_lo, both.seconds_min_hi, both.seconds_max_lo, both.seconds_max_hi})
    assert.is_nil(sbl.results{{t = 1, t_lo = -1, t_hi = 2}}:group{geomean = "t"}[1].t_lo)
  end)

  it("group equal values together, and no others", function()
    local rows = {}
    for i, value in ipairs({1, 1.0, "1", 0 / 0, -(0 / 0), true, "true", 0.5, {1, 2}, {1, 2}, false}) do
      rows[i] = {k = value}
    end
    assert.same({2, 1, 2, 1, 1, 1, 2, 1}, column(sbl.results(rows):group{by = "k"}, "n"))
    assert.equal(2, #sbl.results{{a = "x,1:y", b = "z"}, {a = "x", b = "y,1:z"}}:group{by = {"a", "b"}})
  end)

  it("sort stably in either direction, with empty cells last", function()
    local rows = sbl.results{{i = 1, v = 0 / 0}, {i = 2, v = 2}, {i = 3, v = "a"}, {i = 4}, {i = 5, v = 2.0},
      {i = 6, v = 10}, {i = 7, v = false}}
    assert.same({2, 5, 6, 3, 7, 1, 4}, column(rows:sort("v"), "i"))
    assert.same({6, 2, 5, 7, 3, 1, 4}, column(rows:sort("v", {descending = true}), "i"))
  end)

  it("rename columns, with their intervals and samples", function()
    local rows = sbl.sweep{axes = {{n = {1, 2}}}, repeats = 2, run = function(p) return {seconds = 3 * p.n} end}
    local renamed = rows:rename{seconds = "t", n = "size"}
    assert.same({2, 6, 6, 6}, {renamed[2].size, renamed[2].t, renamed[2].t_lo, renamed[2].t_hi, renamed[2].seconds})
    assert.same({{1, 1, 2, 2}, {3, 3, 6, 6}}, {column(renamed:samples(), "size"), column(renamed:samples(), "t")})
    assert.same({3, 3, 6, 6}, column(rows:samples(), "seconds"))
    assert.same({a = 2, b = false}, sbl.results{{a = false, b = 2}}:rename{a = "b", b = "a"}[1])
    support.raises("argument", "two columns", rows.rename, rows, {n = "seconds"})
    support.raises("argument", "keeps its name", rows.rename, rows, {status = "s"})
    support.raises("argument", "secnds", rows.rename, rows, {secnds = "t"})
  end)

  it("concatenate, and keep samples if both have them", function()
    local function sweep(n) return sbl.sweep{axes = {{n = {n}}}, repeats = 2, run = function() end} end
    assert.same({1, 1, 2, 2}, column(sweep(1):concat(sweep(2)):samples(), "n"))
    local mixed = sbl.results{{a = 1}}:concat(sbl.results{{a = 2, b = 3}})
    assert.same({{"a", "b"}, "a = 1", "a = 2, b = 3"}, {mixed.columns, tostring(mixed[1]), tostring(mixed[2])})
    support.raises("argument", "no samples", mixed.samples, sweep(3):concat(mixed))
    support.raises("argument", "the other table must be results", mixed.concat, mixed, {})
  end)

  it("aggregate in every way", function()
    local all = timings():group{mean = "seconds", median = "seconds", min = "seconds", max = "seconds",
      sum = "seconds_hi"}[1]
    assert.same({23.25, 6, 1, 80, 105.5, 4},
      {all.seconds_mean, all.seconds_median, all.seconds_min, all.seconds_max, all.seconds_hi, all.n})
    support.raises("argument", "not a number", timings().group, timings(), {mean = "input"})
  end)

  it("never pass over a failed row in silence", function()
    local relative = with_failure(3):normalize{within = "input", baseline = {kernel = "x"}}
    assert.same({"ok", "ok", "oom", "no baseline"}, column(relative, "status"))
    assert.same({1, 0.5, "-", "-"}, column(relative, "relative"))
    local grouped = with_failure(3):select{"kernel", "seconds"}:group{by = "kernel", mean = "seconds"}
    assert.same({{"-", 5.5}, {"oom", "ok"}}, {column(grouped, "seconds"), column(grouped, "status")})
    local skipped = with_failure(3):group{by = "kernel", mean = "seconds", skip_failed = true}[1]
    assert.same({2, 1, 1}, {skipped.seconds, skipped.n, skipped.failed})
    local wide = with_failure(3):pivot{rows = "input", columns = "kernel", values = "seconds"}
    assert.same({{"input", "x", "y"}, {2, "oom"}}, {wide.columns, column(wide, "x")})
  end)

  it("tell kernels apart, and tables that hold different objects", function()
    local function kernel(value) return sbl.kernel{params = "f64 *x", each = ("x[i] = %d;"):format(value)} end
    for _, values in ipairs({{kernel(1), kernel(2)}, {{x = sbl.zeros{1}}, {x = sbl.zeros{2}}}, {{print}, {error}}}) do
      local rows = sbl.results{{v = values[1], n = 1}, {v = values[2], n = 2}, {v = values[1], n = 4}}
      assert.same({5, 2}, column(rows:group{by = "v", sum = "n"}, "n_sum"))
      local label = require("sbl.measure.axes").label
      assert.are_not.equal(label(values[1], 1), label(values[2], 2))
    end
  end)

  it("keep an interval the right way round under a negative baseline", function()
    local row = sbl.results{{x = -2, x_lo = -3, x_hi = -1}}:normalize{column = "x"}[1]
    assert.same({0.5, 1.5}, {row.relative_lo, row.relative_hi})
  end)

  it("never put two things in one column", function()
    local rows = sbl.results{{x = 1, x_min = 5, x_lo = 0, r = 1, r_lo = 1, r_hi = 2, failed = 3, status = "oom"}}
    support.raises("argument", 'called "x_min"', rows.group, rows, {min = {"x", "x_min"}, max = "x"})
    support.raises("argument", 'called "failed"', rows.group, rows, {by = "failed"})
    assert.is_nil(rows:normalize{column = "x", as = "r"}[1].r_hi)
    assert.equal("oom", rows:derive("status", error)[1].status)
  end)

  it("take the median of the largest integers", function()
    assert.equal(2 ^ 63, sbl.results{{x = math.maxinteger}, {x = math.maxinteger - 2}}:group{median = "x"}[1].x)
  end)

  it("refuse to pivot two values into one column", function()
    local rows = sbl.results{{a = 1, b = 1, v = 1}, {a = 2, b = "1", v = 2}}
    support.raises("argument", 'a number and a string, that would both name the column "1"', rows.pivot, rows,
      {rows = "a", columns = "b", values = "v"})
  end)

  it("of a histogram have each value within its bin", function()
    local bins = sbl.array{8 - 2 ^ -50, 9}:histogram{log = true}
    assert.same({{4, 8}, {1, 1}}, {column(bins, "lo"), column(bins, "count")})
    support.raises("argument", "too far apart", sbl.array{0}.histogram, sbl.array{0, 1e308})
  end)

  it("refuse to pivot two rows into one cell", function()
    support.raises("argument", "more than one row", timings().pivot, timings(),
      {rows = "status", columns = "kernel", values = "seconds"})
  end)
end)

describe("the best setting", function()
  local function row(input, m, seconds, converged)
    return {input = input, m = m, status = seconds and "ok" or "oom", seconds = seconds, converged = converged}
  end
  local COLUMNS = {"input", "m", "status", "seconds", "converged"}

  it("is not decided by the inputs that happened to work", function()
    local rows = sbl.results({row("a", 1, 1), row("a", 2, 2), row("b", 1), row("b", 2)}, COLUMNS)
    support.raises("argument", "on every input", rows.best, rows, "seconds")
  end)

  it("counts an input once, however many rows it has", function()
    local small = row("a", 1, 2)
    local rows = sbl.results({small, small, small, small, row("b", 1, 200), row("a", 2, 1), row("b", 2, 100)}, COLUMNS)
    assert.equal(2, rows:best("seconds").m)
    assert.near(20, rows:best("seconds", {max = true}).seconds, 1e-12)
  end)

  it("is found in a grouped table, whose status comes after its times", function()
    local rows = sbl.results({row("a", 1, 2), row("b", 1, 8), row("a", 2, 1), row("b", 2)}, COLUMNS)
      :group{by = {"input", "m"}, mean = "seconds"}
    assert.equal(1, rows:best("seconds").m)
    support.raises("argument", "name the columns that vary", rows.effects, rows)
  end)

  it("is not one that stopped short", function()
    local rows = sbl.results({row("a", 5, 1, false), row("a", 500, 2, true), row("b", 5, 1, true),
      row("b", 500, 3, true)}, COLUMNS)
    assert.same({500, 500}, {rows:best("seconds").m, rows:best("seconds", {within = "input"})[1].m})
    assert.equal(500, rows:group{by = "m", geomean = "seconds"}:best("seconds").m)
  end)

  it("is not one that stopped short in a study's finding either", function()
    local summary = sbl.study.summarize(sbl.sweep{inputs = {1, 2}, axes = {{m = {5, 500}}}, repeats = 5,
      run = function(p) return {seconds = p.m, converged = p.m == 500} end}, {baseline = "best"})
    assert.equal("m = 500 is fastest (clear of every other case; 1 did not converge)",
      sbl.study.fastest(summary, {"m"}, "the best"))
  end)
end)

describe("many rows", function()
  local VALUES = {-math.huge, math.mininteger, -1.5, -0.0, 0, 1, 1.0, 2 ^ 53, (1 << 53) + 1, math.maxinteger - 1,
    math.maxinteger, 2 ^ 63, math.huge, "1", "a", "b", 0 / 0}
  local function mixed(count, seed)
    local rows = {}
    for id = 1, count do rows[id] = {id = id, a = VALUES[(id * id + seed) % 19 + 1], b = VALUES[id * seed % 18 + 1]} end
    return sbl.results(rows)
  end
  local function are_equal(a, b) return a == b or a ~= a and b ~= b end

  it("are sorted as Lua compares their values, and stably", function()
    local function class(value) return (value == nil or value ~= value) and 3 or type(value) == "string" and 2 or 1 end
    for _, descending in ipairs({false, true}) do
      local rows = mixed(301, 5)
      local wanted = table.move(rows, 1, #rows, 1, {})
      table.sort(wanted, function(first, second)
        for _, name in ipairs({"b", "a"}) do
          local x, y = first[name], second[name]
          if class(x) ~= class(y) then return class(x) < class(y) end
          if class(x) < 3 and x ~= y then return (x < y) ~= descending end
        end
        return first.id < second.id
      end)
      assert.same(column(wanted, "id"), column(rows:sort({"b", "a"}, {descending = descending}), "id"))
    end
  end)

  it("are sorted by several threads as by one", function()
    local rows, values = {}, sbl.random({70000}, {distribution = "normal"}):totable()
    for i, value in ipairs(values) do rows[i] = {x = value} end
    table.sort(values)
    assert.equal(table.concat(values, " "), table.concat(column(sbl.results(rows):sort("x"), "x"), " "))
  end)

  it("are joined as nested loops would join them", function()
    local left, right, wanted, found = mixed(120, 5), mixed(90, 7), {}, {}
    for _, own in ipairs(left) do
      for _, other in ipairs(right) do
        wanted[#wanted + 1] = are_equal(own.a, other.a) and are_equal(own.b, other.b) and {own.id, other.id} or nil
      end
    end
    for i, row in ipairs(left:join(right, {on = {"a", "b"}})) do found[i] = {row.id, row.id_2} end
    assert.is_true(#wanted > 10)
    assert.same(wanted, found)
  end)

  it("are judged by every line of a CSV file, however late", function()
    local function load(row, last) return sbl.results.load(support.file("t.csv", "a,b\n" .. row:rep(40) .. last)) end
    assert.same({a = 3, b = "007"}, load('"1",2\n', "3,007\n")[41])
    support.raises("input", "t.csv:2: 1,024 may have a thousands mark", load, '"1,024",x\n', "5,y\n")
    support.raises("input", "t.csv:44: text follows a closing quote", load, "1,2\n", '3\n"a\nb"c,4\n')
    support.raises("input", "t.csv:42: 1e999 is too large", load, "1,2\n", "1e999,4\n")
  end)
end)
