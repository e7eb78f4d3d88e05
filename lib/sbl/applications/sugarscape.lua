-- Agents that gather sugar on a grid, age, starve and breed. Whoever wants a cell asks for it, and the cell picks one.
local Cell = sbl.class("Cell", "rng random, Agent *agent, i32 number, i32 sugar, i32 growth, i32 spill")
local Agent = sbl.class("Agent", [[
  rng random, Cell *wish, i32 cell, i32 vision, i32 age, i32 lifespan, i32 sugar, i32 endowment, i32 metabolism,
  bool may_go]], {abstract = true})
local Male = sbl.class("Male", "Female *beloved, bool is_accepted", {base = Agent})
local Female = sbl.class("Female", "i32 children, i32 most_children", {base = Agent})

local RULES = {MALES = 0.12, FEMALES = 0.15, CAPACITY = 3500, GROWTH = 50, MOST_SPILL = 60, VISION = 2, MATING_AGE = 22}

local HELPERS = [=[
  // The other cells within `reach` of this one.
  #define FOR_WINDOW(centre, reach, near) \
    for (i32 y = max(centre / width - reach, 0); y <= min(centre / width + reach, height - 1); y++) \
      for (i32 x = max(centre % width - reach, 0); x <= min(centre % width + reach, width - 1); x++) \
        if (Cell *near = y * width + x == centre ? NULL : cells[y * width + x])

  static bool is_ready(Agent *agent) { return agent->age >= MATING_AGE && agent->sugar >= agent->endowment * 2 / 3; }

  static void settle(Agent *agent, Cell *cell, i32 vision, i32 lifespan, i32 endowment, i32 metabolism) {
    cell->agent = agent;
    agent->random = rng_seed(rng_next(&cell->random), 0);
    agent->cell = cell->number, agent->vision = vision, agent->lifespan = lifespan;
    agent->sugar = agent->endowment = endowment, agent->metabolism = metabolism;
  }]=]

---@param source string
---@param more string? parameters
---@return sbl.Kernel
local function method(source, more)
  return sbl.kernel{params = "Cell **cells, i32 width, i32 height" .. (more or ""), defines = RULES, header = HELPERS,
    each = source}
end

local POPULATE = method([=[
  cells[i] = self;
  self->number = i;
  rng *random = &(self->random = rng_seed(seed, i));
  f64 soil = rng_unit(random), sex = rng_unit(random);
  self->growth = soil < 0.02 ? GROWTH : soil < 0.04 ? GROWTH / 2 : soil < 0.08 ? GROWTH / 4 : 0;
  if (sex >= MALES + FEMALES) return;
  i32 lifespan = 66 + rng_below(random, 33), endowment = 50 + rng_below(random, 150);
  i32 metabolism = 26 + rng_below(random, 53);
  Agent *agent = sex < MALES ? (Agent *)make(Male) : make(Female);
  if (Female *female = cast(Female, agent)) female->most_children = 2 + rng_below(random, 6);
  settle(agent, self, VISION / 2, lifespan, endowment, metabolism);]=], ", i64 seed")

local GROW = method[[
  self->sugar = min(self->sugar + self->growth, CAPACITY);
  self->spill = min(self->sugar / 8, MOST_SPILL);
  self->sugar -= self->spill;]]

local DIFFUSE = method[[
  i32 centre = self->number, gained = 0;
  FOR_WINDOW(centre, VISION, near) gained += near->spill / 8;
  self->sugar += gained;]]

local AGE = method[=[
  self->sugar -= self->metabolism;
  if (++self->age <= self->lifespan && self->sugar > 0) return;
  cells[self->cell]->agent = NULL;
  destroy(self);]=]

local SEEK = method[[
  i32 centre = self->cell, most = 0, ties = 0;
  FOR_WINDOW(centre, self->vision, near) {
    if (near->agent || near->sugar < most) continue;
    ties = near->sugar > most ? 1 : ties + 1;
    most = near->sugar;
    if (rng_below(&self->random, ties) == 0) self->wish = near;
  }]]

local PERMIT = method[[
  if (self->agent) return;
  Agent *chosen = NULL;
  i32 centre = self->number, askers = 0;
  FOR_WINDOW(centre, VISION, near)
    if (near->agent && near->agent->wish == self && rng_below(&self->random, ++askers) == 0) chosen = near->agent;
  if (chosen) chosen->may_go = true;]]

local MOVE = method[=[
  if (self->may_go) {
    cells[self->cell]->agent = NULL;
    self->wish->agent = self;
    self->cell = self->wish->number;
  }
  self->sugar += cells[self->cell]->sugar;
  cells[self->cell]->sugar = 0;
  self->wish = NULL, self->may_go = false;]=]

local PROPOSE = method[[
  if (!is_ready(self)) return;
  i32 centre = self->cell;
  FOR_WINDOW(centre, self->vision, near) {
    Female *female = cast(Female, near->agent);
    if (female && is_ready(female) && (!self->beloved || female->sugar > self->beloved->sugar)) self->beloved = female;
  }]]

-- She takes the richest, who then asks for a free cell for the child.
local ACCEPT = method[[
  if (self->children >= self->most_children) return;
  Male *best = NULL;
  i32 centre = self->cell, free_cells = 0;
  FOR_WINDOW(centre, VISION, near) {
    Male *male = cast(Male, near->agent);
    if (male && male->beloved == self && (!best || male->sugar > best->sugar)) best = male;
  }
  if (!best) return;
  best->is_accepted = true;
  centre = best->cell;
  FOR_WINDOW(centre, best->vision, near)
    if (!near->agent && rng_below(&best->random, ++free_cells) == 0) best->wish = near;]]

local MATE = method[[
  if (self->is_accepted && self->may_go) {
    Female *mother = self->beloved;
    mother->children++;
    self->sugar -= self->endowment / 2, mother->sugar -= mother->endowment / 2;
    Agent *child = rng_below(&self->random, 2) ? (Agent *)make(Male) : make(Female);
    if (Female *daughter = cast(Female, child)) daughter->most_children = mother->most_children;
    settle(child, self->wish, (self->vision + mother->vision) / 2, (self->lifespan + mother->lifespan) / 2,
           (self->endowment + mother->endowment) / 2, (self->metabolism + mother->metabolism) / 2);
  }
  self->beloved = NULL, self->wish = NULL, self->is_accepted = self->may_go = false;]]

local STEP = {{Cell, GROW}, {Cell, DIFFUSE}, {Agent, AGE}, {Agent, SEEK}, {Cell, PERMIT}, {Agent, MOVE},
  {Male, PROPOSE}, {Female, ACCEPT}, {Cell, PERMIT}, {Male, MATE}}

local sugarscape = {classes = {Cell, Agent, Male, Female}, size = 1700, steps = 10000, is_grid = true,
  serial = "sugarscape", rules = RULES}

---@param run sbl.Simulation
function sugarscape.start(run)
  local cells = run.heap:references(Cell, run.width * run.height)
  run.grid = {cells = cells, width = run.width, height = run.height}
  run.heap:new(Cell, #cells, POPULATE, {cells = cells, width = run.width, height = run.height, seed = run.seed})
end

---@param run sbl.Simulation
function sugarscape.step(run)
  for _, pass in ipairs(STEP) do run:each(pass[1], pass[2], run.grid) end
end

---@param heap sbl.Heap
---@return number
function sugarscape.checksum(heap)
  return heap:column(Agent, "cell"):sum() + heap:column(Agent, "sugar"):sum()
end

return sugarscape
