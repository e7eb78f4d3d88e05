-- How long sbl takes to start and end, less the shell's own time.
local clock = require("sbl.native").clock
local peers = require("support.peers")

local function best_time(command)
  local best = math.huge
  for _ = 1, 200 do
    local start = clock()
    assert(os.execute(command))
    best = math.min(best, clock() - start)
  end
  return best
end

print(("start-up takes %.1f ms; the target is 10"):format(
  1e3 * (best_time(("exec '%s/sbl' --device cpu -e ''"):format(peers.build)) - best_time(":"))))
