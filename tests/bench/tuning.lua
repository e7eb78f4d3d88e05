-- sbl.tune on whole tuning spaces that were measured on GPUs: the best time over that of the point found.
local folder = os.getenv("SBL_TEST_DATA")
if not folder then return print("skipped: set SBL_TEST_DATA to a folder that has tuning/*.csv") end
require("sbl.host").script = nil -- no journal on disk
local host, native = require("sbl.host"), require("sbl.native")
local SEEDS, CASES = 20, {{50, 0}, {100, 0}, {100, 0.05}}

-- An empty time is a point that fails, and a row that is absent breaks a constraint.
local function read_space(path)
  local rows = sbl.results.load(path)
  local space = {axes = {}, names = table.move(rows.columns, 1, #rows.columns - 1, 1, {}), times = {}, best = math.huge}
  function space.key(point)
    local values = {}
    for i, name in ipairs(space.names) do values[i] = point[name] end
    return table.concat(values, " ")
  end
  for i, name in ipairs(space.names) do
    local values = {}
    for j, group in ipairs(rows:group{by = name}) do values[j] = group[name] end
    space.axes[i] = {[name] = values}
  end
  for _, row in ipairs(rows) do
    space.times[space.key(row)], space.best = row.time_ms or false, math.min(space.best, row.time_ms or math.huge)
  end
  return space
end

local function score(space, budget, noise)
  local found = require("sbl.run.call").skippable(sbl.tune, {axes = space.axes, budget = budget,
    where = function(p) return space.times[space.key(p)] ~= nil end,
    run = function(p)
      local time = space.times[space.key(p)]
      local normal = math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
      return time and {seconds = time * 1e-3 * math.exp(noise * normal)}
    end})
  return space.best / space.times[space.key(found.best)], #found.probes
end

local rows, names = {}, native.list_folder(folder .. "/tuning")
table.sort(names)
for _, name in ipairs(names) do
  local space = name:find("_.*%.csv$") and read_space(folder .. "/tuning/" .. name)
  for _, case in ipairs(space and CASES or {}) do
    local total, squares, points, started = 0, 0, 0, os.clock()
    for seed = 1, SEEDS do
      host.seed = 100 + seed -- the model's constants were chosen on lower ones
      math.randomseed(host.seed)
      local share, tried = score(space, case[1], case[2])
      total, squares, points = total + share, squares + share ^ 2, points + tried
    end
    rows[#rows + 1] = {space = name:sub(1, -5), case = ("%d points, %g%% noise"):format(case[1], 100 * case[2]),
      score = total / SEEDS, variance = math.max(squares - total ^ 2 / SEEDS, 0) / (SEEDS - 1) / SEEDS,
      ms_a_point = (os.clock() - started) / points * 1e3}
  end
end
rows = sbl.results(rows)
print(rows:pivot{rows = "space", columns = "case", values = "score"})
for _, case in ipairs(rows:group{by = "case", mean = "score", sum = "variance", max = "ms_a_point"}) do
  print(("%s: %.3f, with a standard error of %.3f; at most %.1f ms a point"):format(case.case, case.score,
    math.sqrt(case.variance) / (#rows / #CASES), case.ms_a_point))
end
