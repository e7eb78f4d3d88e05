-- --shard: which part of a sweep is this process's, and where its script ends.
local files = require("sbl.files")
local host = require("sbl.host")
local json = require("sbl.json")

local shard = {}

local dealt = 0 -- each sweep's deal goes on from the last, so that small sweeps spread too

---Whole inputs where there are enough, so that each is loaded once. Otherwise whole points.
---@param labels any[]? of the inputs
---@param points integer for each input
---@return fun(position: integer, number: integer?): boolean is_own without a number, whether any of the input is
function shard.deal(labels, points)
  local index, count, first, rank_of, ranks = host.shard.index, host.shard.count, dealt, {}, {}
  local inputs = 0
  for position, label in ipairs(labels or {"none"}) do
    local key = json.encode(label)
    if not rank_of[key] then rank_of[key], inputs = inputs, inputs + 1 end
    ranks[position] = rank_of[key]
  end
  local size = inputs >= count and 1 or points
  dealt = dealt + inputs * size
  return function(position, number)
    local turn = (index - 1 - first - ranks[position] * size) % count
    return turn < size and (size == 1 or not number or (number - 1) % count == turn)
  end
end

---For a script that has reached its end.
function shard.note_end()
  if dealt == 0 then files.note("only sweeps are shared out, and this script has none: each shard did all the work") end
end

local function finish()
  files.note("shard %d of %d is done; when all are, run: sbl merge %s", host.shard.index, host.shard.count,
    host.out:match("^(.*)/"))
  os.exit(0, true)
end

---What a sweep gives in a shard, which has only some of the rows. Any use of it ends the script.
---@return sbl.Results
function shard.results()
  return setmetatable({}, {__index = finish, __newindex = finish, __len = finish, __pairs = finish, __tostring = finish,
    __concat = finish}) --[[@as sbl.Results]]
end

return shard
