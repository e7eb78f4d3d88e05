-- A sweep's own cost for each sample, with its journal on disk. The target is 100 microseconds at any size.
local native = require("sbl.native")

local SWEEP = [[
local native = require("sbl.native")
local start = native.now()
local rows = sbl.sweep{axes = {{a = sbl.range(1, %d)}, {b = sbl.range(1, 100)}}, repeats = %d,
  run = function(p) return {value = p.a / p.b} end}
print(native.now() - start, #rows)]]

local program = require("sbl.host").words[1]

-- Each sweep has a process of its own, so that none pays for another's garbage.
local function seconds_of(rows, repeats, folder, resume)
  local words = {program, "--device", "cpu", "--quiet", "--out", folder, "-e", SWEEP:format(rows // 100, repeats),
    resume}
  local process <close> = assert(native.start_process(words, "", {}))
  local seconds, count = tostring(process:read()):match("(%S+)\t(%d+)")
  assert(process:wait() == 0 and tonumber(count) == rows, "the sweep failed")
  return tonumber(seconds)
end

for _, size in ipairs({{1e4, 1}, {1e5, 1}, {1e6, 1}, {1e4, 5}}) do
  local rows, repeats, folder = math.tointeger(size[1]), size[2], os.tmpname()
  os.remove(folder)
  local function report(what, seconds)
    print(("%s of %d rows x %d: %.1f microseconds a sample")
      :format(what, rows, repeats, seconds / rows / repeats * 1e6))
  end
  report("sweep", seconds_of(rows, repeats, folder))
  if repeats > 1 then report("replay", seconds_of(rows, repeats, folder, "--resume")) end
  for _, name in ipairs(native.list_folder(folder)) do os.remove(folder .. "/" .. name) end
  os.remove(folder)
end
