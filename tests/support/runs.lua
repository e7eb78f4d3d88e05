-- What the specs of experiments share.
local assert = require("luassert")
local support = require("support")

local runs = {}

-- Calls made in the spec's own process then keep their journal in memory, as those of -e do.
function runs.keep_no_folder()
  require("sbl.host").script = nil
end

-- Lua for a script under test. count() notes a call in the file `calls`, and kills the process at
-- the call that KILL_AT names.
runs.PRELUDE = [[
local calls = 0
local function own_id() return io.open("/proc/self/stat"):read("n") end
local function count()
  calls = calls + 1
  assert(io.open("calls", "a")):write("x"):close()
  if calls == tonumber(os.getenv("KILL_AT") or "") then os.execute("kill -9 " .. own_id()) end
  return {seconds = 1} -- a sample timed by the wall clock may be taken again
end
]]

-- A folder that holds this script as x.lua. `run(words, environment)` runs sbl there.
function runs.project(source)
  local project = {folder = support.folder()}
  function project.write(name, text) return support.write(project.folder .. "/" .. name, text) end
  function project.read(name) return support.read(project.folder .. "/" .. name) end
  function project.has(name) return require("sbl.native").file_kind(project.folder .. "/" .. name) ~= nil end
  function project.calls() return project.has("calls") and #project.read("calls") or 0 end
  function project.run(words, environment)
    return support.shell(("%s \"$SBL\" --quiet %s"):format(environment or "", words), project.folder)
  end
  function project.output(words, environment)
    local ran = project.run(words, environment)
    assert.equal(0, ran.status, ran.err)
    return ran.out
  end
  function project.refuses(words, wanted)
    local ran = project.run(words)
    assert.equal(1, ran.status, ran.out)
    support.contains(ran.err, wanted)
  end
  project.write("x.lua", runs.PRELUDE .. source)
  return project
end

-- Runs a recipe, checks that it leaves its finding and figure and replays on the CPU, and gives its table.
function runs.recipe(recipe, words, stem, ending)
  local project = runs.project("")
  local command = ("--out run %s %s"):format(recipe, words)
  local out = project.output(command)
  support.contains(out, project.read("run/finding.txt"))
  assert.is_true(project.has("run/" .. stem .. ".gp"))
  assert.equal(out, project.output("--device cpu --resume " .. command))
  return sbl.results.load(("%s/run/%s%s.csv"):format(project.folder, stem, ending or ""))
end

-- A bare machine has only a shell and coreutils. Specs that need more use `pending` in place of `it`.
function runs.has_program(name)
  return support.shell("command -v " .. name).status == 0
end

function runs.can_unpack()
  local folder = support.shell("echo 1 2 >e.txt && tar cf e.tar e.txt").folder
  return not tostring(select(2, pcall(sbl.graph.load, folder .. "/e.tar"))):find("needs libarchive")
end

-- Whether this machine has the compilers that a script's kernel needs on the run's device.
function runs.can_compile()
  local _, fault = pcall(sbl.kernel{each = ";"}, {over = 0})
  local needs_cc = support.device == "cpu" or support.is_emulated
  return (not needs_cc or runs.has_program("cc")) and not tostring(fault):find("there is no compiler")
end

function runs.column(rows, name)
  local values = {}
  for i, row in ipairs(rows) do
    if row[name] == nil then values[i] = "-" else values[i] = row[name] end
  end
  return values
end

-- A function that returns these times, one a call.
function runs.times(list)
  local calls = 0
  return function()
    calls = calls + 1
    return {seconds = list[(calls - 1) % #list + 1]}
  end
end

runs.HOSTILE_LABELS = {
  "it's", 'say "hi"', "`touch ran`", "'`touch ran`'", "a_b^c", "<script>alert(1)</script>", "=1+1", "@macro", "50%d",
  "back\\", "\\U+0041 &#x41; &amp;", "a''b @x", "a|b", "{$x}~#", "two\nlines", "größe",
}

return runs
