-- The traffic as a table of cars by cell, which each step builds afresh from the last.
local compare = require("sbl.applications.serial.compare")
local generator = require("sbl.applications.random")

---@param traffic sbl.Application
---@param run sbl.Simulation
return function(traffic, run)
  local rules, map, cars, sources, exits = traffic.rules, traffic.map(run.size, run.seed), {}, {}, {}
  local function listed(numbers, row)
    local list = {}
    for k = 1, 4 do list[k] = numbers[4 * row + k] >= 0 and numbers[4 * row + k] or nil end
    return list
  end
  for _, cell in ipairs(map.sources) do sources[cell] = generator(run.seed, 1 + cell) end
  for cell = 0, #map.limits - 1 do exits[cell] = listed(map.exits, cell) end
  local function is_goal(cell) return map.goals[cell + 1] == 1 or not exits[cell][1] end

  for step = 1, run.steps do
    for cell, random in pairs(sources) do
      if not cars[cell] and random:unit() < rules.BIRTHS then
        cars[cell] = {random = generator(random:next(), 0), speed = 0}
        cars[cell].top_speed = 5 + random:below(5)
      end
    end
    local is_red, phase, after = {}, step // rules.PHASE, {}
    for crossing = 0, run.size - 1 do
      local stops = listed(map.stops, crossing)
      for k, cell in ipairs(stops) do is_red[cell] = phase == 0 or phase % #stops ~= k - 1 end
    end
    local function limit(cell) return is_red[cell] and 0 or map.limits[cell + 1] end
    for start, car in pairs(cars) do
      local path, most = {[0] = start}, math.min(car.speed + 1 + car.random:below(2), car.top_speed, limit(start))
      while #path < most and exits[path[#path]][1] and (#path == 0 or not is_goal(path[#path])) do
        local ways = exits[path[#path]]
        local ahead = ways[car.random:below(#ways) + 1]
        most = cars[ahead] and #path or math.min(most, limit(ahead))
        if most > #path then path[#path + 1] = ahead end
      end
      car.speed = math.max(#path - (car.random:unit() < rules.DAWDLING and 1 or 0), 0)
      local stop = path[car.speed]
      if car.speed == 0 or not is_goal(stop) then
        compare.expect(not after[stop], "two cars meet in cell %d", stop)
        after[stop] = car
      end
    end
    cars = after
  end
  compare.objects(run.heap, traffic.classes[3], "cell", cars, {speed = 0, top_speed = 0})
  compare.objects(run.heap, traffic.classes[1], "number", exits, {})
end
