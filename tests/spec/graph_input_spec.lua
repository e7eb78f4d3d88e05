local graphs = require("graphs")
local support = require("support")

local WEIGHTED = {weighted = true}
local BANNER = "%%MatrixMarket matrix coordinate real general\n"

local function load(name, text, options)
  return sbl.graph.load(support.file(name, text), options)
end

local function same_as(clean, name, variants, options)
  local expected = graphs.fingerprint(load(name, clean, options))
  for description, text in pairs(variants) do
    it(description, function() assert.equal(expected, graphs.fingerprint(load(name, text, options))) end)
  end
end

-- Each case is {text, line or false, part of the cause, options}.
local function refuses(name, cases)
  for _, case in ipairs(cases) do
    it(("refuses %q"):format(case[1]:sub(-60)):gsub("[\n\128-\255]", "?"), function()
      local path = support.file(name, case[1])
      collectgarbage()
      local before = sbl.memory.live()
      local err = support.raises("input", case[3], sbl.graph.load, path, case[4])
      support.contains(err.message, path .. (case[2] and ":" .. case[2] or "") .. ": ")
      assert.equal(before, sbl.memory.live())
    end)
  end
end

describe("an edge list", function()
  it("has the ids that occur, each edge once, and its self loops", function()
    local g = load("g.txt", "10 500\n500 9223372036854775807\n10 500\n500 500\n0 10\n")
    assert.same({0, 10, 500, math.maxinteger}, g:ids():totable())
    assert.same({{0, 1, 2, 1}, {1, 1, 2, 0}, 4}, {g:degrees("in"):totable(), g:degrees("out"):totable(), g.edges})
    assert.same({5, 6, 70}, load("g.txt", "5 70\n70 6\n"):ids():totable())
    assert.same({1 << 40, (1 << 40) + 1}, load("g.txt", "1099511627776 1099511627777\n"):ids():totable())
  end)

  it("is undirected if asked, or if its first line says so", function()
    assert.equal(5, load("g.txt", "1 2\n2 3\n3 3\n", {undirected = true}).edges)
    assert.equal(2, load("g.txt", "# Undirected graph: x\n1 2\n").edges)
    assert.equal(2, load("g.txt", "% sym unweighted\n1 2\n").edges)
    assert.equal(1, load("g.txt", "# Directed\n# Undirected graph\n1 2\n").edges)
    assert.equal(1, load("g.txt", "% symptoms\n1 2\n").edges)
  end)

  it("takes 1.200 among semicolons for a fraction once another number shows its point", function()
    assert.same({1.2, 0.5}, load("g.txt", "7;8;1.200\n8;9;0.500\n", {weighted = true}):matrix().values:totable())
    local general = "%%MatrixMarket matrix coordinate real general\n"
    support.raises("input", "thousands mark", sbl.sparse.load, support.file("m.mtx", general .. "2;2;1\n1;2;1.200\n"))
    support.raises("input", "thousands mark", sbl.tensor.load, support.file("t.tns", "1;2;3;1.200\n2;2;1;4,5\n"))
  end)

  it("lets the user say whether the first row gives sizes", function()
    assert.equal(3, load("g.txt", "4 3\n1 2\n2 3\n3 4\n", {header = true}).edges)
    assert.equal(4, load("g.txt", "4 3\n1 2\n2 3\n3 4\n", {header = false}).edges)
    assert.equal(2, load("g.txt", "A title\n4 4 2\n1 2\n2 3\n", {header = true}).edges)
    assert.equal(2, load("g.txt", "Table 1\n7 8\n8 9\n").edges)
    assert.equal(2, load("g.csv", "a,b\n1,2\n2,3\n", {header = true}).edges)
    assert.equal(4, load("g.csv", "source,target\n4,3\n1,2\n2,3\n3,4\n").edges)
  end)

  same_as("5 6 0.5\n6 7 15\n7 5 2\n5 7 1\n", "g.txt", {
    ["with CRLF, a byte-order mark and no last newline"] = "\239\187\1915 6 0.5\r\n6 7 15\r\n7 5 2\r\n5 7 1",
    ["with CR"] = "5 6 0.5\r6 7 15\r7 5 2\r5 7 1\r",
    ["with blanks and comments"] = "\n# caf\233\n  5\t6   0.5 \n \n% x\n6 7 15 # why\n\t7 5 2\n5 7 1\n#",
    ["with other spellings of numbers"] = "+5 6.0 .5\n6.000e+00 007 1.5D1\n7 5 +2e+000\n5 7 1.\n",
    ["with duplicates, whose weights add"] = "5 6 0.25\n6 7 15\n7 5 2\n5 7 1\n5 6 0.25\n",
    ["with commas and empty rows"] = "5, 6, 0.5\n,,\n6,7,15\n7,5,2,\n5,7,1\n,,\n",
    ["with semicolons and decimal commas"] = "sep=;\nA;B;C\n5;6;0,5\n6,0;7;15\n7;5;2\n5;7;1\n",
    ["with quotes"] = '"5","6","0.5","a, ""b"""\n"6","7","15",""\n7,5,2,c\n5,7,1,d\n',
    ["with a title"] = 'Links from A to B\n"# by me, 2020"\nnode node value\n5 6 0.5\n6 7 15\n7 5 2\n5 7 1\n',
    ["with named columns in another order"] = "kind,Weight,TO,From\nx,0.5,6,5\ny,15,7,6\nz,2,5,7\nx,1,7,5\n",
    ["with its header in a comment"] = "# target source weight\n6 5 0.5\n7 6 15\n5 7 2\n7 5 1\n",
    ["with pandas's row numbers"] = ",0,1,2\n0,5,6,0.5\n1,6,7,15\n2,7,5,2\n3,5,7,1\n",
    ["with row numbers and tabs"] = "\tu\tv\tw\n0\t5\t6\t0.5\n1\t6\t7\t15\n2\t7\t5\t2\n3\t5\t7\t1\n",
    ["with row numbers and spaces"] = " src dst w\n0 5 6 0.5\n1 6 7 15\n2 7 5 2\n3 5 7 1\n",
    ["with longer names"] = "edge_id,ToNodeId,from_id,weight\n0,6,5,0.5\n1,7,6,15\n2,5,7,2\n3,7,5,1\n",
    ["with a labelled comment"] = "# columns: id source target weight\n0 5 6 0.5\n1 6 7 15\n2 7 5 2\n3 5 7 1\n",
    ["with R's row names"] = '"from" "to" "weight"\n"1" 5 6 0.5\n"2" 6 7 15\n"3" 7 5 2\n"4" 5 7 1\n',
  }, WEIGHTED)

  refuses("g.txt", {
    {"1 2\n2 3\n3\n", 3, "expected 2 fields"},
    {"1 2\n2 3 4\n3 1\n", 2, "expected 2 fields"},
    {"1,2\n2;3\n", 2, "separated by commas"},
    {"7;8\n8;9\n9;1.000\n", 3, "1.000 may have a thousands mark"},
    {"7;8;1.200\n8;9;4,5\n", 1, "1.200 may have a thousands mark", {weighted = true}},
    {"7;8;3\n8;9;4\n9;7;12.500\n", 3, "12.500 may have a thousands mark", {weighted = true}},
    {"source;target;weight\na;b;4,5\nb;c;1.200\n", 3, "thousands mark", {weighted = true, names = true}},
    {"1 2\n2 x\n", 2, "target id 'x' is not a number"},
    {"-1 2\n2 y\n", 1, "is negative"},
    {"1 2\n1.23457e+06 2\n", 2, "rounded"},
    {"1 9223372036854775808\n", 1, "2^63 - 1"},
    {"1,2\n,3\n", 2, "source id is missing"},
    {"\194\1601 2\n2 3\n", 1, "\\xC2\\xA01 2"},
    {"1,2\n#N/A,3\n", 2, "'#N/A' is not a number"},
    {"#REF! 2\n2 3\n", 1, "looks like a row of data"},
    {"NA 2\n2 3\n", 1, "looks like a row of data"},
    {"about 1\t2\n2\t3\n", 1, "looks like a row of data"},
    {",6,1\n6,7,1\n", 1, "looks like a row of data"},
    {"4 3\n1 2\n2 3\n3 4\n", 1, "header = true"},
    {"4 4 2\n1 2\n2 3\n", 1, "header = true"},
    {"a\nb\nc\nd\ne\nf\n", 6, "ids are integers"},
    {"alice bob\n", 1, "integer ids"},
    {"source,target\n0,1,2\n", 2, "has 2 columns"},
    {" src dst\n0 20 1\n20 30 5\n", 2, "has 2 columns"},
    {"# target source\n1 2 7\n2 3 7\n", 2, "has 2 columns"},
    {"id,node1,node2\n0,10,20\n", 1, "may number the rows"},
    {"source,target,timestamp\n1,2,99\n", 2, "calls weight", WEIGHTED},
    {"0 1 2 3 4 5\n1 2 3 4 5 0\n", 1, "a row of sources"},
    {"0 1 1\n1 0 0\n1 0 0\n", 1, "adjacency matrix"},
    {"target,other\n1,2\n", 1, "name both"},
    {'1,2\n2,"3\n', 2, "not closed"},
    {"% bip unweighted\n1 1\n", 1, "bipartite"},
    {"1 2 1\n2 3 -1\n", 2, "weight '-1' is negative", WEIGHTED},
    {"1 2 nan\n", 1, "not finite", WEIGHTED},
    {"1 2 1e999\n", 1, "too large", WEIGHTED},
    {"1 2 1e308\n1 3 1e308\n", false, "out of vertex 1", WEIGHTED},
    {"1 2\n", 1, "third column", WEIGHTED},
    {"# nothing\n", false, "no edges"},
    {"", false, "empty"},
    {"\255\2541\0 \0002\0", false, "UTF-16"},
    {"\n<!DOCTYPE html>\n", false, "web page"},
    {"version https://git-lfs.github.com/spec/v1\n", false, "Git LFS"},
    {"\31\139\8\0", false, "cut short"},
    {"1 2\n2 3\n" .. ("7"):rep(3 << 20), 3, "limit of 1 MiB"},
  })
end)

describe("a Matrix Market file", function()
  it("has n vertices, and an edge for each entry, whatever its value", function()
    local g = load("g.mtx", BANNER .. "4 4 2\n1 2 0\n3 2 -1\n")
    assert.same({{1, 2, 3, 4}, {0, 2, 0, 0}}, {g:ids():totable(), g:degrees("in"):totable()})
  end)

  same_as(BANNER .. "3 3 5\n1 1 1\n2 1 1\n1 2 1\n3 2 1\n2 3 1\n", "g.mtx", {
    ["when symmetric"] = " %MatrixMarket MATRIX Coordinate Pattern Symmetric\n3 3 3\n1 1\n2 1\n3 2\n",
    ["when hermitian"] = "%%MatrixMarket matrix coordinate complex hermitian\n3 3 3\n1 1 1 0\n2 1 1 1\n3 2 0 1\n",
    ["when dense"] = "%%MatrixMarket matrix array integer general\n3 3\n1\n1\n0\n1\n0\n1\n0\n1\n0\n",
    ["when dense and symmetric"] = "%%MatrixMarket matrix array real symmetric\n3 3\n1\n2\n0\n0\n3\n0\n",
    ["with its banner stripped"] = "3 3 5\n1 1\n2 1\n1 2\n3 2\n2 3\n",
    ["from a spreadsheet"] = "%%MatrixMarket;matrix;coordinate;real;symmetric\n3;3;3;;\n1;1;0,5;;\n2;1;1;;\n3;2;1;;\n",
  })

  same_as(BANNER .. "3 3 5\n1 1 5\n2 1 2\n1 2 2\n3 2 7\n2 3 7\n", "g.txt", {
    ["mirrors weights off the diagonal only"] =
      "% first\n%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 5\n2 1 2\n3 2 7\n",
  }, WEIGHTED)

  it("is read as the format option says", function()
    assert.equal(2, load("g.mtx", "1 2\n2 3\n", {format = "edges"}).edges)
    assert.equal(9, load("g.txt", "9 9 1\n1 2\n", {format = "mtx"}).vertices)
  end)

  it("is held against the memory limit before anything is allocated", function()
    finally(function() sbl.memory.limit(nil) end)
    sbl.memory.limit("64MiB")
    local peak = sbl.memory.peak(function()
      support.raises("oom", "g.mtx: out of memory", load, "g.mtx", BANNER .. "2000000000 2000000000 1\n1 1 1\n")
    end)
    assert.is_true(peak < 10000)
  end)

  refuses("g.mtx", {
    {BANNER .. "3 3 2\n1 1 1\n0 1 1\n", 4, "counts from 1"},
    {BANNER .. "3 3 1\n1 4 1\n", 3, "column index 4 is past"},
    {BANNER .. "3 3 1\n1 1 1\n\n% x\n2 2 1\n", 6, "more entries than the 1"},
    {BANNER .. "2000000000 2000000000 900000000000\n1 1 1\n", 2, "ends after 1"},
    {BANNER .. "3000000000 3000000000 0\n", 2, "2^31 - 1"},
    {BANNER .. "3 4 0\n", 2, "square"},
    {BANNER .. "3 3 1\n1 1\n", 3, "expected 3 fields"},
    {BANNER .. "3 3 1\n1 1 1e999\n", 3, "too large"},
    {BANNER .. "3 3 1\n1 1 1.5x\n", 3, "not a number"},
    {BANNER .. "3 3\n", 2, "size line"},
    {"%%MatrixMarket matrix coordinate pattern general\n4 4\n1 2\n2 3\n", 2, "could give the rows and columns"},
    {BANNER, false, "before its size line"},
    {"%%MatrixMarket matrix coordinate real upper\n1 1 0\n", 1, "'upper'"},
    {"%%MatrixMarket matrix coordinate complex general\n1 1 0\n", false, "complex", WEIGHTED},
    {"1 2\n2 3\n", 1, "no %%MatrixMarket banner"},
  })
end)

describe("a file of many chunks", function()
  local COUNT = 300000
  local lines, in_degree = {}, 0
  for i = 1, COUNT do
    lines[i] = ("%d %d %d"):format(i % 1009 + 1, i * 7919 % 20011 + 1, i % 5)
    if i * 7919 % 20011 == 0 then in_degree = in_degree + 1 end
  end
  local threads = sbl.threads()
  after_each(function() sbl.threads(threads) end)

  it("gives one graph for any line ending and any number of threads", function()
    local expected
    for count, ending in pairs({[1] = "\n", [2] = "\r\n", [5] = "\r"}) do
      sbl.threads(count)
      local g <close> = load("g.txt", table.concat(lines, ending), WEIGHTED)
      assert.same({COUNT, in_degree}, {g.edges, g:degrees("in")[1]})
      expected = expected or graphs.fingerprint(g)
      assert.is_true(expected == graphs.fingerprint(g))
    end
  end)

  it("names the first bad line", function()
    sbl.threads(5)
    local text = table.concat(lines, "\r\n")
    support.raises("input", ":300001: ", load, "g.txt", text .. "\r\nx\r\n" .. text .. "\r\ny")
    support.raises("input", ":250003: ", load, "g.mtx", BANNER .. "30000 30000 250000\n" .. text)
  end)

  it("can come through a pipe", function()
    local path = support.file("g.txt", table.concat(lines, "\n"))
    local run = support.shell(("cat %s | \"$SBL\" -e 'print(sbl.graph.load(\"/dev/stdin\").edges)'"):format(path))
    assert.equal(COUNT .. "\n", run.out)
  end)

  it("leaves nothing behind when any allocation fails", function()
    local path = support.file("g.txt", table.concat(lines, "\n", 1, 100000) .. "\n1 1099511627776 1\n1 1 1\n1 1 1")
    for nth = 1, math.huge do
      sbl.memory.peak(function() end)
      local before = sbl.memory.live()
      require("sbl.native").fail_allocation(nth)
      local ok, outcome = pcall(sbl.graph.load, path, WEIGHTED)
      require("sbl.native").fail_allocation(0)
      if ok then
        assert.is_true(nth > 20 and outcome.edges == 100002)
        break
      end
      assert.same({"oom", before}, {outcome.kind, sbl.memory.live()})
    end
  end)
end)

describe("a path that is no file", function()
  it("is named", function()
    support.raises("io", "missing.txt: No such file", sbl.graph.load, support.folder() .. "/missing.txt")
    support.raises("input", "folder", sbl.graph.load, support.folder())
  end)
end)

it("a first line that says undirected still does so as a spreadsheet's cells", function()
  for _, first in ipairs({"%,sym,unweighted", "#,Undirected,graph:,x"}) do
    assert.equal(4, sbl.graph.load(support.file("g.csv", first .. "\n1,2,\n2,3,\n")).edges)
  end
  support.raises("input", "bip", sbl.graph.load, support.file("g.csv", "%;bip;unweighted\n1;2\n"))
  support.raises("input", "banner", sbl.graph.load,
    support.file("g.mtx", "%%Matrix Market matrix coordinate pattern symmetric\n2 2 1\n2 1\n"))
end)
