local runs = require("runs")
local support = require("support")

-- A sanitizer cannot start under a limit on addresses.
local can_limit = support.shell([[ulimit -v 2000000; "$SBL" -e '']]).status == 0

describe("past a limit, with 2 GB of addresses and 20 seconds of processor time", function()
  local BANNER = "%%MatrixMarket matrix coordinate pattern general\n"
  for code, wanted in pairs({
    ['sbl.graph.load("rows.mtx")'] = "limit of 2^31 - 1", ['sbl.sparse.load("entries.mtx")'] = "entries.mtx",
    ['sbl.graph.load("vertices.mtx")'] = "out of memory", ['sbl.load("vertices.mtx")'] = "out of memory",
    ['sbl.tensor.load("order.tns")'] = "8", ['sbl.sparse.load("wide.svm")'] = "limit of 2^31 - 1",
    ['sbl.graph.load("line.txt")'] = "limit of 1 MiB", ['sbl.graph.load("/dev/zero")'] = "binary",
    ['sbl.graph.load("kron:30")'] = "out of memory", ['sbl.graph.load("kron:31")'] = "30",
    ["sbl.zeros{1 << 29}"] = "out of memory", ["sbl.zeros{1 << 62, 4}"] = "out of memory",
    ["sbl.sparse.random{shape = {1e9, 1e9}, density = 0.5}"] = "out of memory",
    ["sbl.tensor.random{dims = {1e6, 1e6}, nnz = 1e11}"] = "out of memory",
      ['sbl.heap{bytes = "257GiB"}'] = "at most 256 GiB",
    ['sbl.spatter.pattern("UNIFORM:99999999:1")'] = "limit of 2^24", ["sbl.range(1, 1e12)"] = "over 100000000",
    ['sbl.spatter.run{pattern = "0", count = 1e12}'] = "this run needs",
    ["local n = sbl.range(1, 1e4) sbl.sweep{axes = {{a = n}, {b = n}, {c = n}}, run = print}"] = "more than 100000000",
  }) do
    (can_limit and it or pending)(code .. " is refused", function()
      local project = runs.project(code)
      project.write("rows.mtx", BANNER .. "2147483648 2147483648 1\n1 1\n")
      project.write("vertices.mtx", BANNER .. "2000000000 2000000000 1\n1 1\n")
      project.write("entries.mtx", BANNER .. "9 9 1000000000000\n1 1\n")
      project.write("order.tns", ("1 "):rep(10))
      project.write("wide.svm", "1 2147483648:1\n")
      project.write("line.txt", "1 2\n" .. ("1"):rep(3 << 20))
      local ran = project.run("--threads 2 x.lua", "ulimit -v 2000000; ulimit -t 20;")
      assert.equal(1, ran.status, ran.err)
      support.contains(ran.err, wanted)
    end)
  end
end)

describe("output that cannot be written", function()
  it("leaves the earlier file whole, in every format", function()
    for name, make in pairs({["a.npy"] = "sbl.random{N}", ["a.mtx"] = "sbl.random{N, 2}:tostype('csr')",
      ["a.tns"] = "sbl.tensor.random{dims = {999, 999}, nnz = N}",
        ["a.bin"] = "sbl.tensor.random{dims = {999, 999}, nnz = N}",
      ["a.csv"] = "sbl.random{9}:histogram{bins = N}", ["a.json"] = "sbl.random{9}:histogram{bins = N}"}) do
      local project = runs.project(("local N = tonumber(arg[1]); (%s):save(%q)"):format(make, name))
      project.output("x.lua 2")
      local earlier, ran = project.read(name), project.run("x.lua 9999", "ulimit -f 8;")
      support.contains(ran.err, "cannot write " .. name)
      assert.same({1, earlier, name .. "\nx.lua\n"},
        {ran.status, project.read(name), support.shell("ls", project.folder).out})
    end
    support.raises("io", "No space left", sbl.zeros{9}.save, sbl.zeros{9},
      support.shell("ln -s /dev/full full.npy").folder .. "/full.npy")
  end)

  it("is an error on the standard output too", function()
    local ran = runs.project("print(1)").run("x.lua >/dev/full")
    assert.equal(1, ran.status)
    support.contains(ran.err, "could not write")
  end)

  it("does not land in the journal when a standard stream is closed", function()
    local project = runs.project('print(sbl.sweep{run = count}) io.stderr:write("note\\n")')
    project.run("--out run x.lua >&- 2>&-")
    support.contains(project.output("--out run --resume x.lua"), "ok")
    assert.equal(1, project.calls())
  end)

  it("to a closed pipe ends the script, whose samples are kept", function()
    local project = runs.project([[
      sbl.sweep{axes = {{n = {1, 2}}}, run = count}
      while not os.getenv("ENDS") do pcall(io.write, "more\n") end]])
    local ran = support.shell('{ "$SBL" --out run x.lua; echo $? >status; } | head -n 1', project.folder)
    support.contains(ran.err, "the standard output was closed")
    project.output("--out run --resume x.lua", "ENDS=1")
    assert.same({"1\n", 2}, {project.read("status"), project.calls()})
  end)
end)
