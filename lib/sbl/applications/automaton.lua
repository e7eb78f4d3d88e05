-- A cellular automaton that works only where something is alive. A live cell has an Alive, and each empty cell next
-- to one has a Candidate. A cell that dies may linger for some steps, in which it blocks births but counts as dead.
local Cell = sbl.class("Cell", "Agent *agent, i32 is_taken")
local Agent = sbl.class("Agent", "i32 cell, bool changes", {abstract = true})
local Alive = sbl.class("Alive", "bool is_new, u8 decay", {base = Agent})
local Candidate = sbl.class("Candidate", "bool is_lonely", {base = Agent})

local GRID = "Cell **cells, i32 width, i32 height"
local HELPERS = [=[
  #define FOR_NEIGHBOURS(cell, near) \
    for (i32 y = max(cell / width - 1, 0); y <= min(cell / width + 1, height - 1); y++) \
      for (i32 near = y * width + max(cell % width - 1, 0), last = y * width + min(cell % width + 1, width - 1); \
           near <= last; near++)

  static void put(Cell *place, Agent *agent, i32 cell) {
    place->agent = agent;
    agent->cell = cell;
    if (Alive *alive = cast(Alive, agent)) alive->is_new = true;
  }]=]

local SOW = sbl.kernel{params = GRID .. ", i64 seed, f64 density, f64 margin", header = HELPERS, each = [=[
  cells[i] = self;
  rng random = rng_seed(seed, i);
  f64 x = (i % width + 0.5) / width, y = (i / width + 0.5) / height;
  self->is_taken = min(min(x, 1 - x), min(y, 1 - y)) >= margin && rng_unit(&random) < density;
  if (self->is_taken) put(self, make(Alive), i);]=]}

-- Bit n of `survives` or `born` is for a cell with n live neighbours.
local DECIDE = sbl.kernel{params = GRID .. ", i32 survives, i32 born", header = HELPERS, each = [=[
  Alive *alive = cast(Alive, self);
  if (alive && alive->decay) return;
  i32 cell = self->cell, count = 0;
  FOR_NEIGHBOURS(cell, near) {
    Alive *other = cast(Alive, cells[near]->agent);
    count += near != cell && other && !other->decay;
  }
  self->changes = (alive ? ~survives : born) >> count & 1;
  if (!alive) ((Candidate *)self)->is_lonely = count == 0;]=]}

local UPDATE = sbl.kernel{params = "Cell **cells, i32 lingers", header = HELPERS, each = [=[
  Cell *place = cells[self->cell];
  Alive *alive = cast(Alive, self);
  if (self->changes && alive && alive->decay < lingers) {
    alive->decay++;
  } else if (self->changes) {
    put(place, alive ? (Agent *)make(Candidate) : make(Alive), self->cell);
    destroy(self);
  } else if (!alive && ((Candidate *)self)->is_lonely) {
    place->agent = NULL;
    place->is_taken = 0;
    destroy(self);
  }]=]}

local SURROUND = sbl.kernel{params = GRID, header = HELPERS, each = [=[
  if (!self->is_new) return;
  self->is_new = false;
  i32 cell = self->cell;
  FOR_NEIGHBOURS(cell, near) {
    Cell *place = cells[near];
    if (!atomic_exchange(&place->is_taken, 1)) put(place, make(Candidate), near);
  }]=]}

---@param counts integer[]
---@return integer
local function bits(counts)
  local mask = 0
  for _, count in ipairs(counts) do mask = mask | 1 << count end
  return mask
end

---@param rule table `survives`, `born` and `lingers`; the start's `density` and `margin`; `size` and `steps`
---@return sbl.Application
return function(rule)
  local automaton = {classes = {Cell, Agent, Alive, Candidate}, size = rule.size, steps = rule.steps, is_grid = true,
    serial = "automaton", rule = rule}

  function automaton.start(run)
    run.cells = run.heap:references(Cell, run.width * run.height)
    run.heap:new(Cell, #run.cells, SOW, {cells = run.cells, width = run.width, height = run.height, seed = run.seed,
      density = rule.density, margin = rule.margin})
    run:each(Alive, SURROUND, {cells = run.cells, width = run.width, height = run.height})
  end

  function automaton.step(run)
    run:each(Agent, DECIDE, {cells = run.cells, width = run.width, height = run.height, survives = bits(rule.survives),
      born = bits(rule.born)})
    run:each(Agent, UPDATE, {cells = run.cells, lingers = rule.lingers})
    run:each(Alive, SURROUND, {cells = run.cells, width = run.width, height = run.height})
  end

  function automaton.checksum(heap)
    return heap:column(Alive, "cell"):sum()
  end

  return automaton
end
