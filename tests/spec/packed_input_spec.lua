local runs = require("runs")
local support = require("support")

local it = runs.has_program("zip") and runs.has_program("zstd") and runs.can_unpack() and it or pending -- luacheck: ignore

local MATRIX = "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 0.5\n2 3 1.5\n3 1 2.5\n"
local PACKERS = {[".gz"] = "gzip -k $F", [".bz2"] = "bzip2 -k $F", [".xz"] = "xz -k $F", [".zst"] = "zstd -q $F",
  [".zip"] = "zip -q $F.zip $F", [".tar"] = "tar cf $F.tar $F", [".tar.gz"] = "tar czf $F.tar.gz $F",
  [".tar.xz"] = "tar cJf $F.tar.xz $F", [".gz.zip"] = "gzip -kf $F && zip -q $F.gz.zip $F.gz"}

local function pack(path, ending)
  local folder, name = path:match("^(.*)/(.*)$")
  local ran = support.shell(("F=%s; %s"):format(name, PACKERS[ending]), folder)
  assert.equal(0, ran.status, ran.err)
  return path .. ending
end

local function saved(object, name)
  local path = support.folder() .. "/" .. name
  object:save(path)
  return path
end

local function matrix(path) return sbl.sparse.load(path):totable() end
local function tensor(path) return sbl.tensor.load(path):values():totable() end
local function array(path) return sbl.load(path):totable() end

describe("a packed file", function()
  for ending in pairs(PACKERS) do
    it("gives every reader what the plain one does: " .. ending, function()
      local entries = sbl.tensor.random{dims = {9, 9, 9}, nnz = 99}
      for path, read in pairs({
        [support.file("m.mtx", MATRIX)] = array,
        [support.file("bare.mtx", MATRIX:match("\n.*"))] = function(path) return sbl.graph.load(path).edges end,
        [saved(sbl.sparse.load("kron:12"), "large.mtx")] = function(path) return sbl.sparse.load(path):sum() end,
        [support.file("svm", "1 1:2 3:4\n-1 2:5\n")] = matrix,
        [support.file("e.txt", "7 8\n8 9\n")] = function(path) return sbl.graph.load(path):ids():totable() end,
        [saved(entries, "t.tns")] = tensor,
        [saved(entries, "t.bin")] = tensor,
        [saved(sbl.zeros{1 << 20} + 2, "x.npy")] = function(path) return sbl.load(path):sum() end,
        [support.file("r.json", '[{"a":1}]')] = function(path) return sbl.results.load(path)[1].a end,
        [support.file("s.json", '[{"pattern":[4]}]')] = function(path) return sbl.spatter.load(path)[1].pattern end,
      }) do
        assert.same(read(path), read(pack(path, ending)), path)
      end
    end)

    it("is refused if it is cut short, and never misread if a bit is flipped: " .. ending, function()
      local path = pack(support.file("m.mtx", MATRIX), ending)
      local whole, wanted = support.read(path), matrix(path)
      for at = 1, ending == ".tar" and 1500 or #whole - 1, ending == ".tar" and 7 or 1 do
        support.raises("input", path, matrix, support.write(path, whole:sub(1, at)))
        support.write(path, whole:sub(1, at - 1) .. string.char(whole:byte(at) ~ 1 << at % 8) .. whole:sub(at + 1))
        local ok, found = pcall(matrix, path)
        if not ok then assert.equal("input", found.kind) elseif ending ~= ".tar" then assert.same(wanted, found) end
      end
    end)
  end

  it("may be several streams, but nothing else may follow them", function()
    for _, ending in ipairs({".gz", ".bz2", ".xz", ".zst"}) do
      local first = support.read(pack(support.file("a", "1 2\n"), ending))
      local second = support.read(pack(support.file("b", "2 3\n"), ending))
      assert.equal(2, sbl.graph.load(support.file("c", first .. second)).edges)
      support.raises("input", "damaged", sbl.graph.load, support.file("c", first .. "x" .. second:sub(2)))
      support.raises("input", "empty", sbl.graph.load, pack(support.file("d", ""), ending))
    end
  end)

  it("gives the member named after the archive, or the only data file, or else lists them", function()
    local project = runs.project("print(sbl.graph.load(arg[1]).edges)")
    support.shell("mkdir m __MACOSX größe", project.folder)
    for name, text in pairs({["m/m.mtx"] = MATRIX, ["m/m_b.mtx"] = "1 1\n", ["m/README.txt"] = "Read me",
      ["m/._m.mtx"] = "x",
      ["__MACOSX/m.mtx"] = "x", ["größe/é.txt"] = "1 2\n", ["[Content_Types].xml"] = "<a/>"}) do
      project.write(name, text)
    end
    support.shell([[tar czf m.tar.gz m/README.txt m/m_b.mtx m/._m.mtx m/m.mtx; cp m.tar.gz 'm (1).tar.gz'
      LC_ALL=C.UTF-8 zip -qr one.zip __MACOSX m/README.txt größe; tar cf one.tar --format=pax größe
      zip -qr two.zip größe m/m_b.mtx; zip -q book.xlsx *.xml]], project.folder)
    for name, edges in pairs({["m.tar.gz"] = 3, ["'m (1).tar.gz'"] = 3, ["one.zip"] = 1, ["one.tar"] = 1}) do
      assert.equal(edges .. "\n", project.output("x.lua " .. name))
    end
    assert.equal("1\n", project.output("x.lua /dev/stdin", "cat one.zip |"))
    project.refuses("x.lua two.zip", "2 members: größe/é.txt, m/m_b.mtx")
    support.contains(project.run("x.lua /dev/stdin", "cat two.zip |").err, "2 members")
    support.shell([[mkdir k && echo 1 2 | tee k/out.karate k/ent.karate w.npy b.npy
      tar cf k.tar k && zip -q w.npz w.npy b.npy]],
      project.folder)
    assert.equal("1\n", project.output("x.lua k.tar"))
    project.refuses("x.lua w.npz", "no member format.npy")
    support.shell([[echo 1 2 >citations.csv && echo x | tee papers.csv >CITATION.cff
      zip -q citations.zip citations.csv papers.csv && zip -q cited.zip citations.csv CITATION.cff]], project.folder)
    assert.equal("1\n1\n", project.output("x.lua citations.zip") .. project.output("x.lua cited.zip"))
    project.refuses("x.lua book.xlsx", "save it as CSV")
  end)

  it("is a tar, although its first member's name starts as a zip does", function()
    for _, name in ipairs({"Pérez", "PK"}) do
      assert.equal(4.5, sbl.sparse.load(pack(support.file(name, MATRIX), ".tar")):sum())
    end
  end)

  it("is read in one pass if it is a .npz, so it may be a pipe, and is never misread", function()
    local path = saved(sbl.sparse.load(support.file("m.mtx", MATRIX)), "m.npz")
    local whole, wanted = support.read(path), {{0, 0.5, 0}, {0, 0, 1.5}, {2.5, 0, 0}}
    local project = runs.project('print(sbl.sparse.load("/dev/stdin", {format = "npz"}):sum())')
    assert.equal("4.5\n", project.output("x.lua", ("cat %s |"):format(path)))
    for at = 1, #whole - 1, 3 do
      support.raises("input", path, matrix, support.write(path, whole:sub(1, at)))
      support.write(path, whole:sub(1, at - 1) .. string.char(whole:byte(at) ~ 1 << at % 8) .. whole:sub(at + 1))
      local ok, found = pcall(matrix, path)
      assert.same(ok and wanted or "input", ok and found or found.kind)
    end
  end)

  it("costs no more than it holds, whatever its header promises", function()
    local header = "{'descr': '<f8', 'fortran_order': False, 'shape': (100000000,), }\n"
    local path = pack(support.file("x.npy", "\147NUMPY\1\0" .. string.pack("<s2", header) .. ("x"):rep(80)), ".gz")
    assert.is_true(sbl.memory.peak(function() support.raises("input", "has fewer", sbl.load, path) end) < 4e6)
  end)
end)
