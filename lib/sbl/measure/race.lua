-- Spends samples on the runners that might still be best (Maron and Moore, 1994).
--
-- Looking at the samples again and again gives chance many tries. So a runner is rested only on much stronger evidence
-- than `ties` asks for, the looks grow further apart, and it runs again if the leader falls back.
local statistics = require("sbl.statistics")

---@class sbl.Runner
---@field scores number[] one for each sample; less is better
---@field is_out boolean? it has failed
---@field is_short boolean? it stopped short of its answer, and so leads only if all did
---@field group any it races only those of the same group

local race = {LEAST = 5}

local RISK = 0.005 -- that a runner's interval misses, at one look
local PRECISION = 0.01

---@param runner sbl.Runner
---@return {median: number, lo: number, hi: number}
local function standing_of(runner)
  local sorted = table.move(runner.scores, 1, #runner.scores, 1, {})
  table.sort(sorted)
  local count, k = #sorted, statistics.safe_interval(#sorted, RISK)
  if k then return {median = statistics.median(sorted), lo = sorted[k], hi = sorted[count + 1 - k]} end
  local median = statistics.median(sorted) -- too few for such an interval, so their range is widened
  local slack = ((sorted[count] - median) + (median - sorted[1])) / 2
  return {median = median, lo = sorted[1] - math.min(slack, 2 * (median - sorted[1]) + slack / 4),
    hi = sorted[count] + slack}
end

---@param runners sbl.Runner[]
---@param most integer samples for each
---@return sbl.Runner[] those of which more samples would tell something
local function contenders(runners, most)
  local standings, leaders, close, counts, found = {}, {}, {}, {}, {}
  for _, runner in ipairs(runners) do
    standings[runner] = not runner.is_out and standing_of(runner) or nil
    local leader = leaders[runner.group or leaders]
    if standings[runner] and (not leader or leader.is_short and not runner.is_short or
      not leader.is_short == not runner.is_short and standings[runner].median < standings[leader].median) then
      leaders[runner.group or leaders] = runner
    end
  end
  for _, runner in ipairs(runners) do
    local leader = leaders[runner.group or leaders]
    if standings[runner] and not leader.is_short == not runner.is_short and
      standings[runner].lo <= standings[leader].hi then
      close[#close + 1], counts[leader] = runner, (counts[leader] or 0) + 1
    end
  end
  for _, runner in ipairs(close) do
    local standing = standings[runner]
    local is_precise = standing.hi - standing.lo <= 2 * PRECISION * math.abs(standing.median)
    found[#found + 1] = counts[leaders[runner.group or leaders]] > 1 and not is_precise and #runner.scores < most and
      runner or nil
  end
  return found
end

---What it does next depends only on the samples so far, so a race that was interrupted goes on where it stopped.
---@param runners sbl.Runner[] each with LEAST scores, or out
---@param most integer samples for each
---@param take_round fun(runners: sbl.Runner[]): boolean adds a sample to each, or gives false if the time is up
function race.run(runners, most, take_round)
  repeat
    local running, fewest = contenders(runners, most), most
    for _, runner in ipairs(running) do fewest = math.min(fewest, #runner.scores) end
    for _ = 1, running[1] and fewest // 4 or 0 do
      local round = {}
      for _, runner in ipairs(running) do -- one that has come back catches up first
        local is_due = not runner.is_out and #runner.scores < math.min(most, 2 * fewest)
        round[#round + 1] = is_due and runner or nil
      end
      if round[1] and not take_round(round) then return end
    end
  until not running[1]
end

return race
