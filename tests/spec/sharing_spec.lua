local runs = require("runs")
local support = require("support")

describe("sbl rerun", function()
  local project = runs.project([[
    local scale, shift = require("my.scale"), dofile("shift.lua")
    print(sbl.sweep{isolate = true, run = function() count(); return {seconds = scale * arg[1] + shift} end}[1].seconds,
      sbl.info().seed, sbl.random{1}:sum())]])
  support.shell("mkdir my", project.folder)
  project.write("my/scale.lua", "return 3")
  project.write("shift.lua", "return 1")
  local expected = project.output("--seed 5 --out run x.lua 2")

  it("measures afresh with the folder's modules, arguments and seed, into a folder that can be run again", function()
    local colleague = runs.project("")
    support.shell("cp -r run " .. support.quote(colleague.folder), project.folder)
    assert.equal(expected, colleague.output("--out again rerun run"))
    assert.equal(expected, colleague.output("--out again --resume rerun run"))
    assert.equal(1, colleague.calls())
    assert.equal(expected, colleague.output("--out third rerun again"))
    support.contains(colleague.output("--seed 6 rerun run"), "7\t6\t")
    support.contains(colleague.output("diff run again"), "1 unclear")
  end)

  local it_compiles = runs.can_compile() and it or pending
  it_compiles("finds a kernel's files", function()
    local author, colleague = runs.project([[print(sbl.kernel{params = "sum i64 n", each = "add.c"}{over = 2}.n)
      sbl.time(print, {repeats = 1})]]), runs.project("")
    author.write("add.c", '#include "step.h"\nn += STEP;')
    author.write("step.h", "#define STEP 21")
    author.output("--out " .. support.quote(colleague.folder .. "/run") .. " x.lua")
    support.contains(colleague.output("rerun run"), "42")
  end)
end)

it("sbl diff pairs inputs by their content", function()
  local project = runs.project("sbl.sweep{inputs = arg, run = count}")
  for name, text in pairs({a = "1 2", moved = "1 2", b = "3 4"}) do project.write(name, text) end
  project.output("--out old x.lua a b")
  project.write("b", "5 6")
  project.output("--out new x.lua moved b")
  local out = project.output("diff old new")
  support.contains(out, "1 unclear, 1 only in old, 1 only in new")
  assert.is_nil(out:find("checksum of moved"))
end)

it("a list on the command line takes ranges", function()
  local project = runs.project([[local o = sbl.options{{"n", {1}, ""}, {"x", {0.5}, ""}, {"s", {"a"}, ""}}
    print(table.concat(o.n, " "), table.concat(o.x, " "), o.s[1])]])
  assert.equal("7 1 33 65 2 3\t0.0 0.5 1.0\tkron:3\n", project.output("x.lua --n 7,1:70:32,2:3 --x 0:1:0.5 --s kron:3"))
  for _, wrong in ipairs({"3:1", "1:2:0", "1:2:3:4"}) do
    support.contains(project.run("x.lua --n " .. wrong).err, "not a range")
  end
end)

it("a suggestion is made only when it is close", function()
  local nearest = require("sbl.native").nearest
  assert.is_nil(nearest("degree", {"device", "damping"}))
  assert.equal("switch_degree", nearest("degree", {"device", "switch_degree"}))
  assert.same({"device", "seed"}, {nearest("devcie", {"device", "dtype"}), nearest("sede", {"seed", "size"})})
end)

describe("the REPL", function()
  it("completes the names of options", function()
    local matches = require("sbl.repl.complete").matches
    assert.same({"repeats"}, matches("sbl.sweep{axes = {{a = {1}}}, rep"))
    assert.same({"switch_degree", "switch_limit"}, matches('g:pagerank{kernel = "switched", swi'))
    assert.same({"switch_limit"}, matches("print(g:pagerank({switch_degree = f(1, 2), swi"))
    assert.same({"weighted"}, matches('sbl.graph.load("a{", {weighte'))
    assert.same({"print"}, matches("sbl.sweep{run = prin"))
  end)

  it("keeps the last value in _", function()
    support.contains(support.shell([[printf '6 * 7\nx = 1\n_ + 1\n_ + 1\n' | "$SBL" -i]]).out, "44")
  end)
end)
