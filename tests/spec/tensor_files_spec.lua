local support = require("support")
local tensors = require("tensors")

local function load(text, options, name) return sbl.tensor.load(support.file(name or "t.tns", text), options) end
local function reads(expected, ...) assert.equal(expected, tensors.text(load(...))) end
local function refuses(cause, ...) support.raises("input", cause, load, ...) end

describe("a tensor's text file", function()
  local SMALL, WIDE = "2x3x2: 1 1 2 1.5, 2 3 1 0", "4x3x2: 1 1 2 1.5, 2 3 1 0"

  it("is read with no header, however it was saved", function()
    for _, text in ipairs({"1 1 2 1\n2 3 1 0\n1 1 2 .5\n", "\u{FEFF}# note\r\n1\t1\t2\t1.5\r\n\r\n2 3 1 0",
      "i,j,k,value\n1,1,2,1.5\n2,3,1,0\n", ",i,j,k,v\n0,1,1,2,1.5\n1,2,3,1,0\n", "value;i;j;k\n1,5;1;1;2\n0;2;3;1\n",
      '"i" "j" "k" "x"\n"1" 1 1 2 1.5\n"2" 2 3 1 0\n', "1.0e+00 1.0 2.0 1.5\n2.0 3.0 1.0 0\n",
        "0 0 1 1.5\n1 2 0 0\n",
      "# count i j k\n1.5 1 1 2\n0 2 3 1\n", "index,i,j,k,x\n0,1,1,2,1.5\n1,2,3,1,0\n"}) do
      reads(SMALL, text)
    end
    refuses("as pandas does", "0,1,2,3\n0,0,1,1.5\n1,2,0,0\n")
    reads(SMALL, "0,1,2,3\n0,0,1,1.5\n1,2,0,0\n", {header = true})
  end)

  it("takes its dimensions from each kind of header", function()
    local entries = "1 1 2 1.5\n2 3 1 0\n"
    for _, header in ipairs({"3\n4 3 2\n", "3 2\n4 3 2\n", "sptensor\n3\n4 3 2\n2\n",
      "%%MatrixMarket tensor coordinate real general\n4 3 2 2\n"}) do
      reads(WIDE, header .. entries)
    end
    refuses(":1: the first row could give", "4 3 2 2\n" .. entries)
    reads(WIDE, "4 3 2 2\n" .. entries, {header = true})
    assert.equal(3, load("4 3 2 2\n" .. entries, {header = false}).nnz)
    reads("2x2: 1 2 1", "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n")
    reads("2x2: ", "2\n2 2\n")
  end)

  it("asks what its modes count from when only some have a 0", function()
    local text = "0 1 2 1.5\n1 3 1 0\n"
    refuses("0 occurs in mode 1 but not in mode 2", text)
    reads(SMALL, text, {base = {0, 1, 1}})
    assert.same({{0, 1, 1}, 0, {2, 4, 3}}, {load(text, {base = {0, 1, 1}}).base, load(text, {base = 0}).base,
      load(text, {base = 0}).dims})
    refuses("but base is 1", text, {base = 1})
    assert.equal(0, load("3\n2 4 3\n" .. text).base)
    refuses("count from 0, so 3 in mode 2", "3\n2 3 3\n" .. text)
  end)

  it("is refused with its cause", function()
    for text, cause in pairs({["1 1 1\n1 1\n"] = ":2: expected 3 fields",
      ["2\n2 2\n1 3 1\n"] = ":3: mode 2 index 3 is past",
      ["1 1 1 1 1 1 1 1 1 1\n"] = "the limits are 2 and 8", ["1 3000000000 1\n"] = "2^31 - 1",
        ["# nothing\n"] = "no entries",
      ["sptensor\n2\n2 2\n2\n1 1 1\n"] = ":4: 2 entries are declared",
        ["2 1\n2 2\n1 1 1\n2 2 1\n"] = ":4: there are more",
      ["i,j,k,value\n1,1,2,\n"] = "the value is missing", ["tensor\n2\n1 1\n5\n"] = "dense",
        ["3\n2 2\n"] = "a length for each mode",
      ["%%MatrixMarket matrix coordinate real symmetric\n1 1 1\n1 1 1\n"] = "general"}) do
      refuses(cause, text)
    end
    refuses("f32 cannot hold", "1 1 1e300\n", {dtype = "f32"})
  end)
end)

describe("a tensor", function()
  it("is saved in either form and read back the same, with its empty slices", function()
    math.randomseed(3)
    for _, dims in ipairs({{3, 4}, {50, 60, 7000}, {2 ^ 31 - 1, 2 ^ 31 - 1, 2 ^ 31 - 1, 1, 2 ^ 31 - 1, 2 ^ 31 - 1,
      2 ^ 31 - 1, 2 ^ 31 - 1}}) do
      local listed = tensors.draw(dims, 200)
      listed.values = sbl.random({200})
      local tensor = sbl.tensor.coo(listed)
      for _, name in ipairs({"/t.tns", "/t.bin"}) do
        assert.equal(tensors.text(tensor), tensors.text(sbl.tensor.load(tensor:save(support.folder() .. name))))
      end
      local first = ""
      for mode = 1, #dims do first = first .. listed.indices[mode][1] .. " " end
      support.contains(tensors.text(tensor), first)
    end
  end)

  it("has BLCO's binary form", function()
    local bytes = string.pack("<I8I8I8I8I8I8d", 2, 4, 5, 1, 3, 0, 2.5)
    reads("4x5: 4 1 2.5", bytes, nil, "t.bin")
    assert.equal(bytes, support.read(load(bytes, {format = "bin"}):save(support.folder() .. "/t.bin")))
    refuses("need 56 bytes, but it has 55", bytes:sub(1, -2), nil, "t.bin")
    refuses("the index 4", string.pack("<I8I8I8I8I8I8d", 2, 4, 5, 1, 4, 0, 2.5), nil, "t.bin")
    refuses("not a whole binary tensor", "1 1 1 1.0\n", nil, "t.bin")
  end)

  it("is sorted by the interleaved bits of its indices", function()
    local tensor = sbl.tensor.coo{indices = {{4, 1, 3, 2, 1}, {1, 2, 2, 1, 1}}, values = {5, 3, 7, 2, 1}}
    assert.same({1, 2, 3, 5, 7}, tensor:values():totable())
  end)

  it("is generated with exactly the entries asked for, the same on any number of threads", function()
    local threads = sbl.threads()
    finally(function() sbl.threads(threads) end)
    local tensor = sbl.tensor.load("zipf:1000x900x800:1e5")
    assert.is_true(tensor.nnz == 1e5 and tensor.bytes <= 17 * tensor.nnz)
    sbl.threads(5)
    assert.is_true(sbl.allclose(tensor:values(),
      sbl.tensor.random{dims = {1000, 900, 800}, nnz = 1e5, seed = 1}:values(), {rtol = 0}))
    assert.equal(210, sbl.tensor.random{dims = {5, 6, 7}, nnz = 210, skew = 8}.nnz)
    support.raises("argument", "210 places", sbl.tensor.random, {dims = {5, 6, 7}, nnz = 211})
    for skew, share in pairs({[0] = 0.01, [1] = math.log(2, 101)}) do
      local counts = sbl.tensor.random{dims = {100, 1e9, 1e9}, nnz = 1e5, skew = skew}:indices(1):histogram{bins = 100}
      assert.near(share, counts:best("count", {max = true}).count / 1e5, 0.004)
    end
  end)
end)
