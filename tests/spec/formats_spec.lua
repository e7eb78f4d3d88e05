local support = require("support")

-- Every sample holds this graph, or with `both` each edge and its reverse.
local ARCS = {{0, 2, 0, 0}, {0, 0, 3, 0}, {5, 0, 0, 0}, {0, 0, 0, 0}}
local BOTH = {{0, 2, 5, 0}, {2, 0, 3, 0}, {5, 3, 0, 0}, {0, 0, 0, 0}}

local function corner(matrix, size, is_pattern)
  local rows = {}
  for i = 1, size do
    rows[i] = {}
    for j = 1, size do rows[i][j] = is_pattern and math.min(matrix[i][j], 1) or matrix[i][j] end
  end
  return rows
end

local function boeing(kind, formats, body)
  return ("%-72s%-8s\n%14d%14d%14d%14d\n%-14s%14d%14d%14d%14d\n%s\n%s"):format("# A title", "key", 3, 1, 1, 1, kind, 4,
    4, 3, 0, formats, body)
end

local SAMPLES = {
  {"a.graph", "% c\n4 3 1\n2 2 3 5\n1 2 3 3\n1 5 2 3\n\n", BOTH},
  {"sized.graph", "4 3 111 2\n9 7 7 2 2 3 5\n% c\n9 7 7 1 2 3 3\n9 7 7 1 5 2 3\n9 7 7\n", BOTH},
  {"sizes-only.graph", "4 3 100\n4 2 3\n4 1 3\n4 1 2\n4\n", corner(BOTH, 4, true)},
  {"multi.graph", "4 6 100\n2 3\n1 3\n1 2\n\n", corner(BOTH, 4, true)},
  {"a.gr", "c roads\np sp 4 4\nc\na 1 2 2\na 2 3 3\na 3 1 5\na 1 2 7\n", ARCS},
  {"a.col", "p edge 4 3\ne 1 2\ne 2 3\ne 3 1\n", corner(BOTH, 4, true)},
  {"a.net", '*Network x\n*Vertices 4\n1 "a b" 0.1 0.2\n2 "c"\n*Arcs :1 "likes"\n1 2 2 c Blue\n2 3 3\n3 1 5.0\n', ARCS},
  {"b.net", "*vertices 4\n*arcs\n*edges\n1 2 2\n2 3 3\n3 1 5\n", BOTH},
  {"c.net", "*Vertices 4\n*Edgeslist\n1 2 3\n2 3\n", corner(BOTH, 4, true)},
  {"d.net", "*Vertices 4\n*Matrix\n0 2 0 0\n0 0 3 0\n5 0 0 0\n0 0 0 0\n", ARCS},
  {"a.adj", "WeightedAdjacencyGraph\n4\n3\n0\n1\n2\n3\n1\n2\n0\n2\n3\n5\n", ARCS},
  {"a.smtx", "4, 4, 3\n0 1 2 3 3 \n1 2 0 \n", corner(ARCS, 4, true)},
  {"a.rua", boeing("RUA", "(5I1)           (3I1)           (1P,3D8.2)", "12344\n312\n0.50D+01 20.00  0.30+001\n"),
    ARCS},
  {"narrow.rua", boeing("RUA", "(5I1) (3I1) (3E9.1)", "12344\n312\n 5.0E+00 2.0E+00 3.0E+00\n"), ARCS},
  {"tags.csv", 'from,to,weight\n"#a",b,2\n# c, d\nb,c,3\nc,#a,5\n', corner(ARCS, 3), is_list = true},
  {"a.rb", boeing("isa", "(5I2)           (3I2)           (3I2)", " 1 3 4 4 4\n 2 3 3\n 2 5 3\n"), BOTH},
  {"sizes.mtx", "%%MatrixMarket matrix coordinate pattern general\n% 3 4 4\n1 2\n2 3\n3 1\n", corner(ARCS, 4, true)},
  {"bare.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n2 1\n3 2\n3 1\n", corner(BOTH, 3, true)},
  {"gephi.csv", "Source,Target,Type,Weight\n1,2,Undirected,2\n2,3,Undirected,3\n3,1,Undirected,5\n", corner(BOTH, 3),
    is_list = true},
  {"gephi.tsv", "Source\tTarget\tType\tLabel\tWeight\n1\t2\tDirected\t\t2\n2\t3\tDirected\ta b\t3\n3\t1\t\t\t5\n",
    corner(ARCS, 3), is_list = true},
  {"titled.csv", "sep=;\nFriends\nfrom;to;weight\nann;bo;2\nbo;cy;3\ncy;ann;5,0\n", corner(ARCS, 3), is_list = true},
  {"pandas.tsv", "\tsource\ttarget\tweight\n0\ta a\tb\t2\n1\tb\tc\t3\n2\tc\ta a\t5\n", corner(ARCS, 3), is_list = true},
  {"names.csv", 'who,whom,n\nash,"b, c",2\n"b, c",dog wood,3\ndog wood,ash,5\n', corner(ARCS, 3), is_list = true},
  {"names.txt", "ash birch 2\nbirch cedar 3\ncedar ash 5\n", corner(ARCS, 3), is_list = true},
  {"a.edgelist",
    "1 2 {'weight': 2, 'c': 'x y'}\n2 3 {'c': {'weight': 9}, 'weight': np.float64(3.0)}\n3 1 {'weight': 5}\n",
    corner(ARCS, 3)},
}

local SAVINGS = {
  function(text) return text end,
  function(text) return "\239\187\191" .. text:gsub("\n", "\r\n") end,
  function(text) return (text:gsub("\n", "\r")) end,
  function(text) return (text:gsub("\n+$", "")) end,
  function(text) return (text:gsub("\n", "  \n")) .. "\n\n" end,
}

local function matrix_of(path, options)
  return sbl.graph.load(path, options):matrix():totable()
end

local function refuses(name, text, words, options)
  support.raises("input", words, sbl.graph.load, support.file(name, text), options)
end

describe("a file of", function()
  for _, sample in ipairs(SAMPLES) do
    it(sample[1] .. " loads as a graph and as a matrix, however it was saved", function()
      for _, saved in ipairs(SAVINGS) do
        local path = support.file(sample[1], saved(sample[2]))
        assert.same(sample[3], matrix_of(path, {weighted = true}))
        assert.same(corner(sample[3], #sample[3], true), matrix_of(path))
        assert.same(sample[3], sbl.sparse.load(path, {format = sample.is_list and "edges" or nil}):totable())
      end
      local path = support.file(sample[1], sample[2])
      assert.is_true(os.execute(("gzip -kf '%s'"):format(path)))
      assert.same(sample[3], matrix_of(path .. ".gz", {weighted = true}))
      assert.same(corner(BOTH, #sample[3], sample[3][1][2] == 1), matrix_of(path, {weighted = true, undirected = true}))
    end)
  end

  it("gapbs loads, and is refused when it is cut or misnamed", function()
    local offsets = string.pack("<i8i8i8i8i8", 0, 1, 2, 3, 3)
    local bytes = string.pack("<Bi8i8", 1, 3, 4) .. offsets .. string.pack("<i4i4i4i4i4i4", 1, 2, 2, 3, 0, 5) ..
      offsets .. string.pack("<i4i4i4i4i4i4", 2, 5, 0, 2, 1, 3)
    local graph = sbl.graph.load(support.file("a.wsg", bytes), {weighted = true})
    assert.same({ARCS, {0, 1, 2, 3}}, {graph:matrix():totable(), graph:ids():totable()})
    refuses("a.sg", bytes, ".wsg")
    for length = 1, #bytes - 1, 7 do refuses("a.wsg", bytes:sub(1, length), "a.wsg") end
  end)

  it("METIS or .smtx may have a line of any length", function()
    local n, ids = 200000, {}
    for i = 2, n do ids[i - 1] = i end
    local star = ("%d %d\n%s\n%s"):format(n, n - 1, table.concat(ids, " "), ("1\n"):rep(n - 1))
    assert.equal(2 * (n - 1), sbl.graph.load(support.file("star.graph", star)).edges)
    local row = sbl.sparse.load(support.file("row.smtx", ("1, %d, %d\n0 %d\n%s\n"):format(n + 1, n - 1, n - 1,
      table.concat(ids, " "))))
    assert.equal(n * (n + 1) // 2 - 1, row.indices:sum())
  end)

  it("a counted format is refused when it is cut at a line's end", function()
    for _, sample in ipairs(SAMPLES) do
      if ({graph = 1, gr = 1, adj = 1, smtx = 1, rua = 1, rb = 1})[sample[1]:match("^a%.(.*)")] then
        refuses(sample[1], sample[2]:gsub("[^\n]+\n+$", ""), sample[1])
      end
    end
    local cut = "# Directed graph\n# Nodes: 4 Edges: 3\n1\t2\n2\t3\n"
    refuses("cut.txt", cut, "3 edges are declared, but the file ends after 2")
    refuses("out.cut", "% sym unweighted\n% 3 4 4\n1 2\n2 3\n", "partial = true")
    assert.equal(2, sbl.graph.load(support.file("cut.txt", cut), {partial = true}).edges)
  end)

  it("another kind is not taken for an edge list, and the advice works", function()
    local cubic = "4 6\n2 3 4\n1 3 4\n1 2 4\n1 2 3\n"
    refuses("cubic.txt", cubic, 'format = "metis"')
    assert.equal(12, sbl.graph.load(support.file("cubic.txt", cubic), {format = "metis"}).edges)
    assert.equal(8, sbl.graph.load(support.file("metis.txt", "4 4\n2 3 4\n1 3\n1 2\n1\n")).edges)
    refuses("ragged.txt", "3 3 2\n1 2 1\n2\n3 1\n", "fields", {header = false})
    refuses("list.graph", "1 2\n2 3\n", 'format = "edges"')
    refuses("one-way.graph", "3 1\n2\n3\n\n", "both of its ends")
    refuses("gaps.txt", "3 3\n10 20\n20 30\n30 10\n", "header = true")
    refuses("table.csv", "0,0.5,2\n0.5,0,1\n2,1,0\n", "adjacency matrix")
    refuses("table.csv", ",a,b,c\n0,0,3,2\n1,3,0,1\n2,2,1,0\n", "adjacency matrix")
    refuses("times.csv", "a,b,timestamp\n1,2,1700000000\n", "not a time", {weighted = true})
    refuses("a.sif", "a likes b\nb likes c\nc likes a\n", "source and target")
    refuses("a.graphml", '<?xml version="1.0"?>\n<graphml></graphml>', "GraphML")
    refuses("a.gml", "graph [\n node [ id 0 ]\n]\n", "GML")
    refuses("types.csv", "source,target,type\n1,2,Undirected.\n2,3,Undirected\n", "some rows and not in others")
    refuses("flow.txt", "s a 3\n1 2 3\n2 3 1\n", "names = true")
    refuses("hub.txt", "hub 1\nhub 2\n1 2\n2 3\n", "names = true")
    refuses("late.edgelist", "a b {}\nb 1 {}\n1 2 {}\n", "names = true")
    refuses("tags.csv", "source,target\nal,bo\n#ai,bo\nbo,cy\n", "in quotes")
    refuses("twice.csv", "source,target\na,b\nsource,target\nb,c\n", "repeated")
    refuses("pandas.csv", "0,1,2\n5,6,0.5\n6,7,1.5\n8,9,1.0\n", "as pandas does")
    refuses("vertices.net", "*Vertices 3\n1 2\n2 3\n", "*Edges")
    refuses("short.graph", "4 1 10\n1 2\n1 1\n", "vertex weight")
    refuses("cut.rua", boeing("RUA", "(5I1) (3I1) (3E9.2)", "12344\n312\n 5.00E+00 2.00E+00 3.00"), "cut short")
    refuses("pairs.csv", "user,item\nann,pen\nbob,ink\n", "header = true")
  end)

  it("a symmetric matrix never has its values doubled", function()
    local banner = "%%MatrixMarket matrix coordinate real symmetric\n"
    local both = support.file("both.mtx", banner .. "2 2 2\n2 1 3\n1 2 3\n")
    support.raises("input", "mirror image", sbl.sparse.load, both)
    assert.equal(2, sbl.graph.load(both).edges)
    local mixed = support.file("mixed.mtx", banner .. "4 4 3\n1 2 2\n3 2 3\n3 1 5\n")
    assert.same(BOTH, sbl.sparse.load(mixed):totable())
    assert.same(corner(BOTH, 3), matrix_of(mixed, {format = "edges", weighted = true}))
  end)

  it("edges gives its names, mixed directions, and the weight that is picked", function()
    local path = support.file("mixed.csv", 'Source,Target,Type,Rating,Age\nann,"b ""x""",Directed,4,1\n' ..
      "cy,ann,Undirected,2,9\n")
    local graph = sbl.graph.load(path, {weight = "Rating"})
    local names = graph:to("cpu"):update{delete = {{1, 2}}}:names()
    assert.same({"cy", "ann", 'b "x"'}, graph:reorder{3, 1, 2}:names())
    assert.same({{"ann", 'b "x"', "cy"}, {{0, 4, 2}, {0, 0, 0}, {2, 0, 0}}}, {names, graph:matrix():totable()})
    assert.same({{0, 1, 9}, {1, 0, 0}, {9, 0, 0}}, matrix_of(path, {weight = 5, undirected = true}))
    support.raises("input", "'Height'", sbl.graph.load, path, {weight = "Height"})
    assert.same({"7", "8", "x"}, sbl.graph.load(support.file("n.txt", "7 8\n8 x\n"), {names = true}):names())
  end)
end)

it("a graph that is saved loads again", function()
  for _, weighted in ipairs({true, false}) do
    local graph = sbl.graph.load(support.file("g.txt", "5 70 0.1\n70 9 2\n9 5 1e-9\n9 70 4\n"), {weighted = weighted})
    for _, ending in ipairs({"mtx", "csv", "tsv", weighted and "wel" or "el"}) do
      local again = sbl.graph.load(graph:save(support.file("saved." .. ending, "")), {weighted = weighted})
      assert.same({graph:matrix():totable(), ending == "mtx" and {1, 2, 3} or {5, 9, 70}},
        {again:matrix():totable(), again:ids():totable()})
    end
  end
end)

it("a directed generator's name gives its graph's matrix", function()
  assert.same(matrix_of("web:6", {weighted = true}), sbl.sparse.load("web:6"):totable())
end)

if not support.data then return pending("the listed files need SBL_TEST_DATA") end
for _, row in ipairs(support.expected("formats.tsv")) do
  it(row.file .. " gives what is listed", function()
    local path = support.data .. "/" .. row.file
    local options = {weighted = row.options == "weighted=true" or nil}
    local is_read, made = pcall(sbl[row.loader].load, path, options)
    if not is_read or row.size == "-" then
      assert.same({false, "input", true}, {is_read, made.kind, row.refusal ~= "-"})
      return support.contains(made.message:sub(#path + 1):lower(), row.refusal)
    end
    local matrix = row.loader == "graph" and made:matrix() or made
    assert.same({tostring(row.size), tonumber(row.entries)},
      {row.loader == "graph" and tostring(#matrix) or table.concat(matrix.shape, "x"), matrix.nnz})
    if row.sum ~= "-" then assert.near(tonumber(row.sum), matrix:sum(), 1e-9) end
  end)
end
