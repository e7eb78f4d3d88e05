-- Each parser, with its seeds. An input may be refused, but only with an error of sbl's own, and it may
-- leave nothing in the ledger. What is accepted is then used, so that a bad index would show.
local path = ...
local native = require("sbl.native")

local function use_array(a, labels)
  local _ <close> = labels
  local array <close> = a
  array:sum()
  if array.stype == "csr" then array:describe() end
end

local function use_graph(options)
  local graph <close> = sbl.graph.load(path, options)
  graph:pagerank{kernel = "reference", max_iterations = 1}.ranks:close()
end

local function use_tensor(options)
  local tensor <close> = sbl.tensor.load(path, options)
  for mode, length in ipairs(tensor.dims) do
    local indices <close> = tensor:indices(mode)
    assert(#indices == 0 or indices:min() >= 1 and indices:max() <= length)
  end
end

local function npy(descr, order, shape, data)
  return "\147NUMPY\1\0" .. string.pack("<s2", ("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n"):format(descr,
    order, shape)) .. data
end

local function words(...) return string.pack("<" .. ("I8"):rep(select("#", ...)), ...) end

local function of_format(format, seeds)
  return {seeds = seeds, function() use_array(sbl.sparse.load(path, {format = format})) end,
    function(text) use_graph{format = #text % 3 > 0 and format or "auto", weighted = #text % 2 == 0} end}
end

local function npz_of(made)
  local array <close>, name = made, os.tmpname()
  local file <close> = assert(io.open(array:save(name .. ".npz")))
  assert(os.remove(name) and os.remove(name .. ".npz"))
  return file:read("a")
end

local BANNER = "%%MatrixMarket matrix "
local targets = {
  mtx = {
    seeds = {BANNER .. "coordinate real general\n% c\n3 3 2\n1 2 +1.5D3\n3.0 1 -inf\n", "2 2 1\r1 2 0.5",
      BANNER .. "coordinate pattern symmetric\r\n2 2 1\r\n2 1\r\n", BANNER ..
        "array integer skew-symmetric\n3 3\n1\n2\n3\n",
      BANNER .. "coordinate complex hermitian\n2 2 1\n2 1 1 2\n",
        "%%MatrixMarket vector array double general\n2\n1\nnan\n"},
    function() use_array(sbl.sparse.load(path, {format = "mtx"})) end,
    function(text) use_graph{format = "mtx", weighted = #text % 2 == 0} end},
  edges = {
    seeds = {"# Undirected graph\n1\t2\t0.5\n2\t9223372036854775807\t1\n",
      "Title\n,source,weight,target\n0,1,2,3\n1,\"3\",1e0,1\n",
      "\239\187\191from;to;w\r\n1;2;0,5\r\n;;\r\n", "% sym\n3 3 2\n1 2 1\n2.000e+00 3 1\n", "0 1\n1 0\n"},
    function(text) use_graph{format = "edges", weighted = #text % 2 == 0, header = ({true, false})[#text % 3]} end},
  names = {
    seeds = {'Source,Target,Type,Weight\na,"b ""c""",Undirected,2\nd,a,Directed,1\n', "a b\nb c\n",
      "u\tv\tw\nx y\tz\t1\n",
      "1 2 {'weight': np.float64(0.5)}\n2 3 {}\n", "# Nodes: 3 Edges: 2\n1 2\n2 3\n", "0,3,2\n3,0,1\n2,1,0\n"},
    function(text) use_graph{format = "edges", weighted = #text % 2 == 0, names = #text % 5 == 0} end,
    function(text) use_array(sbl.sparse.load(path, {format = "edges", weight = ({3, "w"})[#text % 7]})) end},
  metis = of_format("metis", {"% c\n3 2 1\n2 5\n1 5 3 1\n2 1\n", "3 1 110 2\n1 2 3 2\n1 2 3 1\n1 2 3\n",
    "2 2 100\n2\n1\n"}),
  dimacs = of_format("dimacs", {"c x\np sp 3 2\na 1 2 4\na 3 1 0.5\n", "p edge 3 1\nn 1 s\ne 1 2\n",
    "p tw 2 1\n1 2\n"}),
  pajek = of_format("pajek", {'*Network n\n*Vertices 3\n1 "a"\n*Arcs\n1 2 2 c Red\n*Edgeslist\n1 2 3\n',
    "*Vertices 3 1\n*Matrix\n1 2\n*Partition p\n*Vertices 3\n1\n"}),
  ligra = of_format("ligra", {"AdjacencyGraph\n2\n1\n0\n1\n1\n", "WeightedAdjacencyGraph 2 1 0 1 1 7"}),
  smtx = of_format("smtx", {"2, 2, 3\n0 2 3\n0 1 1\n"}),
  hb = of_format("hb", {"t\n3 1 1 1 1\nRSA 2 2 2 0\n(3I1) (2I2) (1P,2D8.2)\nF 1\n133\n 1 2\n0.50D+010.30+001\n9\n",
    "t\n2 1 1 0\npua 2 2 1\n(3I2) (2(1P,I2))\n 1 2 2\n 2\n"}),
  sg = of_format("sg", {"\0" .. words(2, 2, 0, 1, 2, 1), "\1" .. words(2, 2, 0, 1, 2, 1, 0, 1, 2, 1)}),
  npz = of_format("npz", {npz_of(sbl.eye(2, {stype = "csr", device = "cpu"}))}),
  tns = {
    seeds = {"1 1 1 0.5\n2 3 4 -1\n", "3\n2 2 2\n1 2 1 5\n", "sptensor\n2\n4 4\n1\n4 4 1e3\n",
      "i,j,value\n0,0,1\n1,2,3\n",
      "%%MatrixMarket tensor coordinate real general\n2 2 2 1\n1 1 2 7\n", "1 2 3 4 5 6 7 2147483647 1\n"},
    function(text) use_tensor{format = "tns", header = ({true, false})[#text % 3], base = ({0, 1})[#text % 5]} end},
  bin = {
    seeds = {words(2, 3, 4, 2, 0, 2, 1, 3, 0, 1), words(3, 1, 1, 2147483647, 1, 0, 0, 9, 0)},
    function() use_tensor{format = "bin"} end},
  libsvm = {
    seeds = {"1 1:0.5 7:2 # c\n-1\n+1 qid:3 9:1e3 2:4\n", "0.5 0:1 2147483646:2\r\n"},
    function(text) use_array(sbl.sparse.load(path, {format = "libsvm", columns = ({9})[#text % 4]})) end},
  npy = {
    seeds = {npy("<f8", "False", "(2,)", words(0, 1)), npy(">i2", "True", "(2, 2L)", words(7)),
      npy("|b1", "False", "()", "\1"),
      npy("<u8", "False", "(0, 3)", ""), npy("<f2", "True", "(1, 4)", words(0x7c00))},
    function() use_array(sbl.load(path)) end},
  pattern = {
    is_lua = true,
    seeds = {"UNIFORM:8:1:NR", "MS1:8:2,4:20,3", "LAPLACIAN:2:1:100", "RANDOM:4:100", "0, 4,8",
      '[{"kernel":"GS","pattern-gather":[0,1],"pattern-scatter":"UNIFORM:2:1"}]',
      '[{"pattern":[0,600],"compress":true,"boundary":9},{"sparsity":2,"length":4}]'},
    function(text) -- a million offsets are legal, but too slow to try often
      if not text:find(":[0-9]?[0-9]?[0-9]?[0-9]?[0-9][0-9][0-9][0-9][0-9]:") then
        sbl.spatter.footprint{pattern = text}
      end
    end,
    function(text) if not text:find(":%d%d%d%d") then sbl.spatter.load(path) end end},
  journal = {
    is_lua = true,
    seeds = {assert(io.open("tests/fixtures/run-format-1/journal.jsonl")):read("a")},
    function(text)
      for _, call in ipairs(require("sbl.run.archive").calls_of((require("sbl.run.journal").parse(text, path)),
        path)) do
        tostring(call.results())
      end
    end},
  csv = {
    is_lua = true,
    seeds = {'a,status,b\n"x ""y""",ok,1e3\n\'=1,oom,\nTotal,,1000\n', "sep=;\r\nTitle\r\n;a;b\r\n0;1,5;TRUE\r\n",
      "a\tb\n# c\n1\tnan\n"},
    function() tostring(sbl.results.load(path)) end},
}

local target = assert(targets[os.getenv("SBL_FUZZ_TARGET")], "SBL_FUZZ_TARGET names no target")
for number, seed in ipairs(os.getenv("SBL_FUZZ_CORPUS") and target.seeds or {}) do
  native.write_file(("%s/seed-%d"):format(os.getenv("SBL_FUZZ_CORPUS"), number), seed)
end
sbl.use_device("cpu")
sbl.memory.limit("8MiB")

return function(text)
  for _, read in ipairs(target) do
    local ok, fault = pcall(read, text)
    local kind = native.error_kind(fault)
    assert(ok or kind == "input" or kind == "oom" or target.is_lua and kind == "argument", fault)
    assert(sbl.memory.live() == 0, "the ledger is not empty")
  end
end, target.is_lua
