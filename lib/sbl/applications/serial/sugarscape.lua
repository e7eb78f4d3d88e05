-- Sugarscape on Lua tables. Every cell and agent draws from a generator of its own, so the two must agree exactly.
local compare = require("sbl.applications.serial.compare")
local generator = require("sbl.applications.random")

---@param run sbl.Simulation
---@param cells table[]
---@param centre integer
---@param reach integer
---@return table[] the other cells within reach, row by row
local function window(run, cells, centre, reach)
  local near, x, y = {}, centre % run.width, centre // run.width
  for row = math.max(y - reach, 0), math.min(y + reach, run.height - 1) do
    for column = math.max(x - reach, 0), math.min(x + reach, run.width - 1) do
      if row ~= y or column ~= x then near[#near + 1] = cells[row * run.width + column + 1] end
    end
  end
  return near
end

---@param agent table
---@param cell table
local function settle(agent, cell)
  agent.random, agent.sugar, agent.age, agent.children = generator(cell.random:next(), 0), agent.endowment, 0, 0
  cell.agent = agent
end

---@param rules table<string, number>
---@param seed integer
---@param number integer
---@return table cell
local function new_cell(rules, seed, number)
  local random = generator(seed, number)
  local soil, sex = random:unit(), random:unit()
  local cell = {number = number, random = random, sugar = 0,
    growth = soil < 0.08 and rules.GROWTH // (soil < 0.02 and 1 or soil < 0.04 and 2 or 4) or 0}
  if sex >= rules.MALES + rules.FEMALES then return cell end
  local agent = {lifespan = 66 + random:below(33)}
  agent.endowment = 50 + random:below(150)
  agent.metabolism = 26 + random:below(53)
  agent.most_children = sex >= rules.MALES and 2 + random:below(6) or nil
  settle(agent, cell)
  return cell
end

---One of the list, each as likely, with a draw for each.
---@param list table[]
---@param random sbl.Generator
---@return table?
local function pick(list, random)
  local chosen
  for k, item in ipairs(list) do chosen = random:below(k) == 0 and item or chosen end
  return chosen
end

---@param cells table[]
---@param rules table<string, number>
local function grow(cells, rules)
  for _, cell in ipairs(cells) do
    local grown = math.min(cell.sugar + cell.growth, rules.CAPACITY)
    cell.spill = math.min(grown // 8, rules.MOST_SPILL)
    cell.sugar = grown - cell.spill
  end
  for _, cell in ipairs(cells) do
    for _, near in ipairs(cell.wide) do near.sugar = near.sugar + cell.spill // 8 end
    local agent = cell.agent
    if agent then
      agent.age, agent.sugar = agent.age + 1, agent.sugar - agent.metabolism
      if agent.age > agent.lifespan or agent.sugar <= 0 then cell.agent = nil end
    end
  end
end

---@param cells table[]
local function move(cells)
  local askers = {}
  for _, cell in ipairs(cells) do
    local most, ties, wish = 0, 0, nil
    for _, near in ipairs(cell.agent and cell.seen or {}) do
      if not near.agent and near.sugar >= most then
        most, ties = near.sugar, near.sugar > most and 1 or ties + 1
        wish = cell.agent.random:below(ties) == 0 and near or wish
      end
    end
    if wish then askers[wish] = table.move({cell}, 1, 1, #(askers[wish] or {}) + 1, askers[wish] or {}) end
  end
  for cell, list in pairs(askers) do
    local from = assert(pick(list, cell.random))
    cell.agent, from.agent = from.agent, nil
  end
  for _, cell in ipairs(cells) do
    if cell.agent then cell.agent.sugar, cell.sugar = cell.agent.sugar + cell.sugar, 0 end
  end
end

---@param cells table[]
---@param rules table<string, number>
local function breed(cells, rules)
  local function is_ready(agent)
    return agent and agent.age >= rules.MATING_AGE and agent.sugar >= agent.endowment * 2 // 3
  end
  local suitor_of, couples = {}, {}
  for _, cell in ipairs(cells) do
    local beloved
    for _, near in ipairs(is_ready(cell.agent) and not cell.agent.most_children and cell.seen or {}) do
      local she = near.agent
      if is_ready(she) and she.most_children and (not beloved or she.sugar > beloved.sugar) then beloved = she end
    end
    local rival = suitor_of[beloved]
    if beloved and beloved.children < beloved.most_children and (not rival or cell.agent.sugar > rival.agent.sugar) then
      suitor_of[beloved] = cell
    end
  end
  for mother, home in pairs(suitor_of) do
    local free = {}
    for _, near in ipairs(home.seen) do free[#free + 1] = not near.agent and near or nil end
    local cradle = pick(free, home.agent.random)
    if cradle then
      couples[cradle] = couples[cradle] or {}
      table.insert(couples[cradle], {father = home.agent, mother = mother, number = home.number})
    end
  end
  for cradle, list in pairs(couples) do
    table.sort(list, function(a, b) return a.number < b.number end)
    local couple = assert(pick(list, cradle.random))
    local father, mother = couple.father, couple.mother
    local child = {most_children = father.random:below(2) == 0 and mother.most_children or nil}
    for _, trait in ipairs({"lifespan", "endowment", "metabolism"}) do
      child[trait] = (father[trait] + mother[trait]) // 2
    end
    father.sugar, mother.sugar = father.sugar - father.endowment // 2, mother.sugar - mother.endowment // 2
    mother.children = mother.children + 1
    settle(child, cradle)
  end
end

---@param sugarscape sbl.Application
---@param run sbl.Simulation
return function(sugarscape, run)
  local rules, cells = sugarscape.rules, {}
  for number = 0, run.width * run.height - 1 do cells[number + 1] = new_cell(rules, run.seed, number) end
  for _, cell in ipairs(cells) do
    cell.wide = window(run, cells, cell.number, rules.VISION)
    cell.seen = window(run, cells, cell.number, rules.VISION // 2)
  end
  for _ = 1, run.steps do
    grow(cells, rules)
    move(cells)
    breed(cells, rules)
  end
  local by_number, males, females = {}, {}, {}
  for _, cell in ipairs(cells) do
    by_number[cell.number] = cell
    if cell.agent then (cell.agent.most_children and females or males)[cell.number] = cell.agent end
  end
  local Cell, _, Male, Female = table.unpack(sugarscape.classes)
  compare.objects(run.heap, Cell, "number", by_number, {sugar = 0})
  compare.objects(run.heap, Male, "cell", males, {age = 0, sugar = 0, metabolism = 0})
  compare.objects(run.heap, Female, "cell", females, {age = 0, sugar = 0, children = 0})
end
