-- Running the peers, and checking that they and sbl agree.
local peers = {}

peers.build = os.getenv("SBL_BENCH_BUILD") or "build"
peers.interpreter = peers.build .. "/peers/bin/python"
peers.ROUNDS = 3

local folder = debug.getinfo(1, "S").source:match("^@(.*)support/")

local function quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

-- Gives what the program printed.
function peers.run(...)
  local words = {...}
  for i, word in ipairs(words) do words[i] = quote(word) end
  local command = table.concat(words, " ")
  local pipe = assert(io.popen(("OMP_NUM_THREADS=%d %s"):format(sbl.threads(), command)))
  local output = pipe:read("a")
  assert(pipe:close(), command .. " failed")
  return output
end

function peers.on_path(program)
  return os.execute(("command -v %s >/dev/null"):format(quote(program)))
end

-- Gives the numbers that the command printed.
function peers.python(script, ...)
  local values = {}
  for word in peers.run(peers.interpreter, "-B", folder .. script, ...):gmatch("%S+") do
    values[#values + 1] = tonumber(word) or word
  end
  return table.unpack(values)
end

function peers.scipy(...)
  return peers.python("scipy_peer.py", ...)
end

-- A file's path in the build folder; the file is removed when the value is closed.
function peers.temporary(name)
  return setmetatable({path = peers.build .. "/" .. name}, {__close = function(file) os.remove(file.path) end})
end

-- The same for a new folder, and all that it then holds.
function peers.temporary_folder()
  local path = peers.run("mktemp", "-d", peers.build .. "/bench-XXXXXX"):match("[^\n]+")
  return setmetatable({path = path}, {__close = function() peers.run("rm", "-r", path) end})
end

-- A sum that every rank takes part in. The ids must run from 1.
function peers.probe(ranks)
  local sum = 0
  for id, rank in ipairs(ranks:totable()) do sum = sum + rank * (id % 7 + 1) end
  return sum
end

function peers.agree(ours, theirs, relative, what)
  local is_near = math.abs(ours - theirs) <= relative * math.abs(ours)
  assert(is_near, ("%s: sbl has %s, the peer %s"):format(what, ours, theirs))
end

-- The geometric mean of some ratios, the least and the most.
function peers.mean_and_range(ratios)
  return require("sbl.statistics").geomean(ratios), math.min(math.huge, table.unpack(ratios)),
    math.max(0, table.unpack(ratios))
end

function peers.print_machine()
  local info = sbl.info()
  print(("%s, %d threads, %s, %s; scipy %s"):format(info.processor, info.threads, info.simd, info.compiler,
    peers.scipy("version")))
end

return peers
