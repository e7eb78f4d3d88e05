-- repeats = "auto" beside fixed repeats, on made-up timings with 10% noise.
require("sbl.host").script = nil -- no journal on disk
local RUNS = 100
local SHAPES = {
  {"30 points, each 3% behind the last", 30, function(n) return 1.03 ^ (n - 1) end},
  {"110 points, evenly up to twice the best", 110, function(n) return 1 + (n - 1) / 109 end},
  {"20 points: 5 within 8%, and the rest 1.3 times behind or more", 20,
    function(n) return n <= 5 and 0.98 + n / 50 or 1 + n / 20 end},
  {"10 equal points", 10, function() return 1 end},
}

-- The share of the runs that keep the best among their ties, and the mean ties and samples.
local function measure(shape, repeats, runs)
  local kept, ties, samples = 0, 0, 0
  for seed = 1, runs do
    math.randomseed(seed)
    local tied = require("sbl.run.call").skippable(sbl.sweep, {axes = {{n = sbl.range(1, shape[2])}}, repeats = repeats,
      run = function(p)
        samples = samples + 1
        local normal = math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
        return {seconds = shape[3](p.n) * math.exp(0.1 * normal)}
      end}):ties("seconds")
    kept, ties = kept + (tied[1].n == 1 and 1 or 0), ties + #tied
  end
  return kept / runs, ties / runs, samples / runs
end

local rows = {}
for i, shape in ipairs(SHAPES) do
  local kept, ties, samples = measure(shape, "auto", RUNS)
  local fixed = math.floor(2 * samples / shape[2])
  rows[i] = {shape = shape[1], best_kept = kept, ties = ties, samples = samples,
    ties_with_twice_as_many_fixed = select(2, measure(shape, fixed, RUNS // 5))}
end
print(sbl.results(rows, {"shape", "best_kept", "samples", "ties", "ties_with_twice_as_many_fixed"}))
