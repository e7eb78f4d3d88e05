local support = require("support")

describe("sbl", function()
  it("runs a script with its arguments, beside its own modules", function()
    local folder = support.folder()
    support.write(folder .. "/helper.lua", "return 42")
    local script = support.write(folder .. "/s.lua", "\239\187\191#!/bin/sbl\r\n" ..
      'print(require("helper"), require("sbl") == sbl, #arg, ...)')
    local run = support.sbl(script, "a b", "--seed")
    assert.same({0, "42\ttrue\t2\ta b\t--seed\n", ""}, {run.status, run.out, run.err})
  end)

  it("runs -e in order, then a script from standard input", function()
    assert.equal("3\tx\n", support.shell([[echo 'print(n, ...)' | "$SBL" -e 'n = 1' -e 'n = n + 2' - x]]).out)
    assert.equal("0\n", support.sbl("-e", "print(#arg)").out)
  end)

  it("applies its options", function()
    local run = support.sbl("--threads", "3", "--seed=9", "--memory-limit", "1MiB", "--huge-pages", "off", "-e",
      "local i = sbl.info() print(i.threads, i.seed, sbl.memory.limit(), i.huge_pages, i.device)")
    assert.equal("3\t9\t1048576\tfalse\tcpu\n", run.out)
    assert.equal("portable\n", support.shell([[SBL_SIMD=portable "$SBL" -e 'print(sbl.info().simd)']]).out)
    assert.equal("spread\n", support.sbl("--bind", "-e", "print(os.getenv('OMP_PROC_BIND'))").out)
  end)

  it("seeds math.random and the generators, with 1 by default", function()
    local draw = "print(math.random(1 << 40), sbl.random({1})[1])"
    local first, second = support.sbl("-e", draw).out:match("(%S+)\t(%S+)")
    assert.equal(first .. "\t" .. second .. "\n", support.sbl("--seed", "1", "-e", draw).out)
    local other = support.sbl("--seed", "2", "-e", draw).out
    assert.is_nil(other:find(first, 1, true) or other:find(second, 1, true))
  end)

  it("answers --help, --version, info, recipes and new", function()
    support.contains(support.sbl("--help").out, "--memory-limit SIZE")
    assert.equal("sbl " .. sbl.info().version .. "\n", support.sbl("--version").out)
    support.contains(support.sbl("info").out, sbl.info().processor)
    support.contains(support.sbl("recipes").out, "pagerank-switch-point")
    local run = support.shell([["$SBL" new pagerank-switch-point mine.lua && "$SBL" mine.lua --help &&
      "$SBL" new pagerank-switch-point mine.lua]])
    support.contains(run.out, "--repeats")
    support.contains(run.err, "exists already")
  end)

  it("exits with 2 for wrong usage", function()
    for wanted, words in pairs({
      ["did you mean --threads"] = {"--thraeds", "2"},
      ["whole number"] = {"--threads", "0"},
      ["needs a value"] = {"--seed"},
      ["not a size"] = {"--memory-limit", "lots"},
      ["not 'gpu'"] = {"--device", "gpu"},
      ["did you mean pagerank-switch-point"] = {"pagerank-switchpoint"},
      ["no script or recipe called missing.lua"] = {"missing.lua"},
    }) do
      local run = support.sbl(table.unpack(words))
      assert.same({2, ""}, {run.status, run.out})
      support.contains(run.err, wanted)
    end
  end)

  it("exits with 1 for an error, and points to the script's line", function()
    for wanted, line in pairs({
      ["No such file"] = 'sbl.graph.load("missing")',
      ['did you mean "damping"'] = 'local _ = sbl.graph.load("grid:2"):pagerank{dampng = 1}',
      ["above 0"] = "sbl.pow2(0, 1)",
      ["attempt to index"] = "local _ = missing.field",
      ["unexpected symbol"] = "= =",
      ["needs a lo"] = "sbl.sweep{run = function() sbl.pow2(0, 1) end}",
    }) do
      local script = support.file("study.lua", "\n\n" .. line)
      local run = support.sbl("--quiet", script)
      assert.equal(1, run.status)
      support.contains(run.err, "study.lua:3: ")
      support.contains(run.err, wanted)
      assert.is_nil(run.err:find("[sbl]", 1, true))
    end
  end)

  it("fails when asked for a GPU that is not there", function()
    local run = support.shell([[CUDA_VISIBLE_DEVICES= "$SBL" --device cuda -e 'print("ran")']])
    assert.same({1, ""}, {run.status, run.out})
    support.contains(run.err, "cannot use the GPU")
  end)

  it("says why the run's folder cannot be made, and how to choose another", function()
    local ran = support.shell([[touch results && "$SBL" -e 'sbl.out("x")']], support.folder())
    support.contains(ran.err, "Not a directory; --out FOLDER")
  end)

  it("fails when its output cannot be written", function()
    assert.equal(1, support.shell([["$SBL" -e 'print(1)' >/dev/full]]).status)
  end)
end)

describe("an error", function()
  it("is a table that acts like its message", function()
    local _, err = pcall(sbl.zeros, {1, 2, 3})
    assert.equal("argument", err.kind)
    assert.equal("<" .. err.message .. ">", "<" .. err .. ">")
    assert.equal(err.message, tostring(err))
    assert.equal("shape", err:match("shape"))
    support.contains(err.where, "command_line_spec.lua:")
  end)
end)

describe("the REPL", function()
  local function type_in(text, options)
    return support.shell(('"$SBL" %s <%s'):format(options or "", support.quote(support.file("in", text))))
  end

  it("prints values, joins lines and survives errors", function()
    local run = type_in('1 + 1, "a"\nfunction f(x)\n  return {x, k = x}\nend\nerror("oops")\nf(\n3)\n')
    assert.equal("2\ta\n{3, k = 3}\n", run.out)
    support.contains(run.err, "oops")
    assert.equal(1, run.status)
  end)

  it("follows a script with -i", function()
    local run = type_in("x\n", "-i -e 'x = 5'")
    assert.same({0, "5\n"}, {run.status, run.out})
  end)
end)

describe("Ctrl-C", function()
  -- The script says when it has started, so the signal never comes too early.
  local function interrupt(code)
    local script = support.file("s.lua", [[
      local g = sbl.graph.load("kron:10")
      local pid = io.open("/proc/self/stat"):read("n")
      os.execute("(sleep 0.2; kill -INT " .. pid .. ") >/dev/null 2>&1 &")
    ]] .. code .. "\nprint('went on')")
    return support.shell('mkfifo silent; timeout -s KILL 60 "$SBL" --quiet ' .. support.quote(script))
  end

  for description, code in pairs({
    ["a kernel"] = "g:pagerank{tolerance = 0, max_iterations = 1e15}",
    ["the reference"] = "g:pagerank{kernel = 'reference', tolerance = 0, max_iterations = 1e15}",
    ["a loop under pcall"] = "while true do pcall(function() while true do end end) end",
    ["a coroutine"] = "while true do pcall(coroutine.wrap(function() while true do end end)) end",
    ["a sweep"] = "sbl.sweep{run = function() pcall(g.pagerank, g, {tolerance = 0, max_iterations = 1e15}) end}",
    ["the wait for a silent pipe"] = "sbl.graph.load('silent')",
  }) do
    it("stops " .. description, function()
      local run = interrupt(code)
      assert.same({130, "", "sbl: interrupted\n"}, {run.status, run.out, run.err})
    end)
  end
end)
