local runs = require("runs")
local support = require("support")

local function load(name, text, options) return sbl.sparse.load(support.file(name, text), options) end
local function refuses(name, text, wanted, options)
  support.contains(support.raises("input", wanted, load, name, text, options), name)
end
local function banner(rest) return "%%MatrixMarket matrix " .. rest end

describe("a Matrix Market file", function()
  it("is mirrored as its banner says", function()
    assert.same({{1, 2}, {2, 0}}, load("a.mtx", banner"coordinate real symmetric\n2 2 2\n1 1 1\n2 1 2\n"):totable())
    assert.same({{0, -2}, {2, 0}}, load("a.mtx", banner"coordinate integer skew-symmetric\n2 2 1\n2 1 2\n"):totable())
    assert.same({{1, 2}, {2, 3}}, load("a.mtx", banner"array real symmetric\n2 2\n1\n2\n3\n"):totable())
    assert.same({{0, 2}}, load("a.txt", banner"coordinate pattern general\n1 2 2\n1 2\n1 2\n"):totable())
    assert.same({{0}, {7}}, load("a.mtx", "2 1 1\n2 1 7\n"):totable())
    assert.same({0, 3}, load("a.mtx", banner"coordinate real general\n0 3 0\n").shape)
  end)

  it("is refused with its cause", function()
    refuses("a.mtx", banner"coordinate complex general\n1 1 1\n1 1 1 1\n", ":1: the matrix is complex")
    refuses("a.mtx", banner"coordinate real general\n1 1 1\n1 1 1e300\n", "f32 cannot hold", {dtype = "f32"})
    support.raises("input", "2^53", sbl.load, support.file("a.mtx",
      banner"array unsigned-integer general\n1 1\n9007199254740993"), {dtype = "i64"})
    refuses("edges.txt", "1 2\n2 3\n", 'format = "edges"')
    support.raises("argument", "LibSVM", load, "a.mtx", "1 1 1\n1 1 1\n", {columns = 3})
  end)

  it("reads back exactly what was saved", function()
    local path = support.folder() .. "/a.mtx"
    for _, dtype in ipairs({"f32", "f64"}) do
      local s = sbl.sparse.random{shape = {300, 200}, density = 0.6, dtype = dtype} * 1e-20
      for _, stype in ipairs({"csr", "row_sparse", "dense"}) do
        assert.is_true(sbl.allclose(s, sbl.sparse.load(s:tostype(stype):save(path), {dtype = dtype}), {rtol = 0}))
      end
    end
    sbl.sparse.coo{rows = {1, 2, 2}, cols = {2, 1, 2}, values = {0.1, 0, -math.huge}, dtype = "f32"}:save(path)
    assert.equal(banner"coordinate real general\n2 2 3\n1 2 0.1\n2 1 0\n2 2 -inf\n", support.read(path))
    local twice_rounded = sbl.array({string.unpack("<f", "\xfd\x43\xae\x15"), nil}, {dtype = "f32"})
    assert.equal(twice_rounded[1], sbl.load(twice_rounded:save(path), {dtype = "f32"}):get(1, 1))
    assert.same({{1, 2}, {3, 4}}, sbl.load(sbl.array({{1, 2}, {3, 4}}, {dtype = "i32"}):save(path)):totable())
  end)

  it("keeps the permissions of the one that it replaces", function()
    local ran = support.shell([[umask 022; touch a.npy; chmod 664 a.npy
      "$SBL" -e 'sbl.zeros{1}:save("a.npy")' && stat -c %a a.npy]], support.folder())
    assert.equal("664\n", ran.out)
  end)

  it("that cannot be written is an io error", function()
    local full = support.folder() .. "/full.mtx"
    support.shell("ln -s /dev/full " .. full)
    support.raises("io", "No space left", sbl.zeros({2}).save, sbl.zeros({2}), full)
    support.raises("argument", ".npz or .mtx", sbl.zeros({2}).save, sbl.zeros({2}), "a.txt")
  end)
end)

it("an edge list's values are found by their column's name, wherever it is", function()
  for _, text in ipairs({"source,target,value,note\n1,2,0.5,a\n2,1,4,b\n", "count,from,to\n0.5,1,2\n4,2,1\n",
    '"from" "to" "w" "n"\n"1" 1 2 0.5 7\n"2" 2 1 4 7\n'}) do
    assert.same({{0, 0.5}, {4, 0}}, load("a.edges", text):totable())
  end
  local several = "source,target,value,count\n1,2,0.5,3\n2,1,4,3\n"
  refuses("a.edges", several, "several columns")
  assert.equal(6, load("a.edges", several, {weight = "count"}):sum())
  assert.equal(2, sbl.graph.load(support.file("a.edges", several)).edges)
end)

describe("a LibSVM file", function()
  local CLEAN = "+1 3:0.5 1:2\n-1\n2.5 qid:7 2:1e1 # a note: kept out\n"

  it("gives its rows and its labels, however it was saved", function()
    for _, text in ipairs({CLEAN, CLEAN:gsub("\n", "\r\n"), "\u{FEFF}# title\n\n" .. CLEAN:gsub(" ", "\t"):sub(1, -2),
      "1;3:0,5;1:2\n-1;;\n2,5;2:10;\n", '"1","3:0.5","1:2"\n-1,,\n2.5,2:10,\n'}) do
      local s, labels = load("a", text)
      assert.same({{{2, 0, 0.5}, {0, 0, 0}, {0, 10, 0}}, {1, -1, 2.5}}, {s:totable(), labels:totable()})
    end
  end)

  it("counts from 0 if a 0 occurs, or as it is told", function()
    assert.same({{1, 0, 2}}, load("a", "1 0:1 2:2\n"):totable())
    assert.same({{0, 0, 2, 0}}, load("a", "1 2:2\n", {base = 0, columns = 4}):totable())
    assert.same({2, 0}, load("a", "1\n0\n", {format = "libsvm"}).shape)
    refuses("a", "1\n0\n", "one column of numbers")
    refuses("a", "1 1:1\n1 0:1\n", ":2: an index is 0", {base = 1})
    refuses("a", "1 5:1\n", ":1: index 5 is past the 4 columns", {columns = 4})
    refuses("a", "1 4:1\n1 0:1\n", "count from 0", {columns = 4})
  end)

  it("keeps its rows in order across many chunks, and names the first bad line", function()
    local lines = {}
    for i = 1, 150000 do lines[i] = ("%d %d:%d 1001:1"):format(i, i % 1000 + 1, i) end
    local s, labels = load("a", table.concat(lines, "\n"))
    assert.is_true(sbl.allclose(s:sum(2), labels + 1, {rtol = 0}))
    assert.same({1, 150000, 77777}, {labels[1], labels[150000], s:get(77777, 778)})
    lines[120000], lines[140000] = "1 2:x", "1 2"
    refuses("a", table.concat(lines, "\n"), ":120000: the value in '2:x' is not a number")
  end)

  it("is refused with its cause", function()
    for text, cause in pairs({["1,2 3:1\n"] = "one label", ["1:1 2:1\n"] = "the label '1:1'", ["1 -2:1\n"] = "negative",
      ["1 3000000000:1\n"] = "2^31 - 1", ["1 1:1 #N/A 2:1\n"] = "spreadsheet", ["1 1:1e999\n"] = "too large"}) do
      refuses("a", text, cause)
    end
  end)
end)

describe("a .npy file", function()
  local function npy(descr, shape, data, fortran, version)
    local header = ("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n"):format(descr, fortran or "False", shape)
    return "\x93NUMPY" .. string.pack(version and "<BBs4" or "<BBs2", version or 1, 0, header) .. data
  end
  local function read(...) return sbl.load(support.file("a.npy", npy(...))) end

  it("is read in either order and any plain type", function()
    local six = string.pack("<dddddd", 1, 2, 3, 4, 5, 6)
    assert.same({{1, 2, 3}, {4, 5, 6}}, read("<f8", "2, 3", six):totable())
    assert.same({{1, 3, 5}, {2, 4, 6}}, read("<f8", "2L, 3L", six, "True", 2):totable())
    for descr, case in pairs({[">f4"] = {">ff", "f32", 1.5, -2}, [">i2"] = {">i2i2", "i32", -300, 2},
      ["|u1"] = {"BB", "i32", 255, 0}, ["<u4"] = {"<I4I4", "i64", 4e9, 1}, [">i8"] = {">i8i8", "i64", -1, 1 << 60}}) do
      local a = read(descr, "2,", string.pack(case[1], case[3], case[4]))
      assert.same({case[2], {case[3], case[4]}}, {a.dtype, a:totable()})
    end
    assert.same({-1.5, 2 ^ -24, math.huge}, read("<f2", "3,", "\x00\xbe\x01\x00\x00\x7c"):totable())
    assert.same({{7}, {0, 4}}, {read("<i4", "", "\7\0\0\0"):totable(), read("<f8", "0, 4", "").shape})
  end)

  it("is refused with its cause", function()
    for cause, text in pairs({["16 bytes of data, but the file has 8"] = npy("<f8", "2,", ("\0"):rep(8)),
      complex = npy("<c8", "1,", ("\0"):rep(8)), ["2 dimensions"] = npy("<f8", "1, 1, 1", ("\0"):rep(8)),
      ["within its header"] = npy("<f8", "1,", ""):sub(1, 30), ["2^63"] = npy("<u8", "1,", ("\xff"):rep(8)),
      ["not a .npy file"] = "1 2 3\n", ["is empty"] = "",
        ["web page"] = "<!DOCTYPE html><html>",
      ["bytes of data"] = npy("<f8", "4000000000, 4000000000", "")}) do
      support.raises("input", cause, sbl.load, support.file("a.npy", text))
    end
  end)

  it("is written as the format's version 1, aligned to 64 bytes", function()
    local text = support.read(sbl.array({{1, 2}}, {dtype = "i32"}):save(support.folder() .. "/a.npy"))
    assert.equal("\x93NUMPY\1\0\118\0{'descr': '<i4', 'fortran_order': False, 'shape': (1, 2), }" .. (" "):rep(58) ..
      "\n\1\0\0\0\2\0\0\0", text)
  end)

  local has_numpy = support.shell("/usr/bin/python3 -c 'import numpy'").status == 0;
  (has_numpy and it or pending)("goes to numpy and back", function()
    for _, dtype in ipairs({"f32", "f64", "i32", "i64"}) do
      local folder, a = support.folder(), sbl.random({3, 5}, {dtype = dtype})
      a:save(folder .. "/a.npy")
      a:reshape{15}:save(folder .. "/v.npy")
      local ran = support.shell([[/usr/bin/python3 -c 'import numpy as n
a = n.load("a.npy"); assert (a.ravel() == n.load("v.npy")).all()
n.save("c.npy", a); n.save("f.npy", a.T)']], folder)
      assert.equal(0, ran.status, ran.err)
      assert.same({a:totable(), a:transpose():totable(), dtype},
        {sbl.load(folder .. "/c.npy"):totable(), sbl.load(folder .. "/f.npy"):totable(),
          sbl.load(folder .. "/f.npy").dtype})
    end
  end)
end)

describe("spy", function()
  it("prints the pattern", function()
    local ran = support.sbl("-e", "sbl.sparse.coo{rows = {1, 4}, cols = {1, 4}}:spy()")
    assert.equal("4 x 4, 2 entries\n┌──┐\n│⠁⢀│\n└──┘\n", ran.out)
  end);

  (runs.has_program("gnuplot") and it or pending)("draws it, with a title that stays text", function()
    for _, density in ipairs({0, 0.3}) do
      local s = sbl.sparse.random{shape = {30, 5000}, density = density}
      support.contains(support.read(s:spy{file = support.folder() .. "/s.svg", title = "`it's` a_b"}), "`it's` a_b")
    end
  end)
end)

it("a dense Matrix Market file may have no elements", function()
  assert.same({0, 1}, sbl.load(support.file("v.mtx", "%%MatrixMarket vector array real general\n0\n")).shape)
end)
