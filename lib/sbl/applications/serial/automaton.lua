-- The automaton on a plain array, in which a cell is false, or the steps since it died.
local collections = require("sbl.collections")
local compare = require("sbl.applications.serial.compare")
local generator = require("sbl.applications.random")

---@param automaton sbl.Application
---@param run sbl.Simulation
return function(automaton, run)
  local rule, width, height, grid = automaton.rule, run.width, run.height, {}
  local survives, born = collections.set_of(rule.survives), collections.set_of(rule.born)
  local function live_around(cells, cell)
    local count, x = 0, cell % width
    for row = cell - width, cell + width, width do
      for near = x > 0 and row - 1 or row, x < width - 1 and row + 1 or row do
        if near ~= cell and cells[near] == 0 then count = count + 1 end
      end
    end
    return count
  end

  for cell = 0, width * height - 1 do
    local x, y = (cell % width + 0.5) / width, (cell // width + 0.5) / height
    grid[cell] = math.min(x, 1 - x, y, 1 - y) >= rule.margin and generator(run.seed, cell):unit() < rule.density and 0
  end
  local before = {}
  for _ = 1, run.steps do
    before, grid = grid, {}
    for cell = 0, width * height - 1 do
      local state = before[cell]
      if not state then
        grid[cell] = born[live_around(before, cell)] and 0 or false
      elseif state == 0 and survives[live_around(before, cell)] then
        grid[cell] = 0
      else
        grid[cell] = state < rule.lingers and state + 1
      end
    end
  end

  local _, Agent, Alive = table.unpack(automaton.classes)
  local alive, agents, is_held = {}, run.heap:column(Agent, "cell"):totable(), {}
  for _, cell in ipairs(agents) do
    compare.expect(not is_held[cell], "cell %d has two agents", cell)
    is_held[cell] = true
  end
  for cell = 0, width * height - 1 do
    alive[cell] = grid[cell] and {decay = grid[cell]} or nil
    compare.expect(is_held[cell] or live_around(grid, cell) == 0, "cell %d lacks its candidate", cell)
    compare.expect(not is_held[cell] or grid[cell] or before[cell] or
      live_around(grid, cell) + live_around(before, cell) > 0, "cell %d has a stray candidate", cell)
  end
  compare.objects(run.heap, Alive, "cell", alive, {decay = 0})
end
