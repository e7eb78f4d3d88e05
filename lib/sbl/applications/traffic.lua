-- Nagel and Schreckenberg's traffic, on one-way streets of cells. A light lets one street at a time into its crossing,
-- so no two cars can plan for the same cell.
local generator = require("sbl.applications.random")

local Cell = sbl.class("Cell",
  "Cell *exits[4], Car *car, i32 number, u8 exit_count, u8 limit, bool is_red, bool is_goal")
local Source = sbl.class("Source", "rng random", {base = Cell})
local Car = sbl.class("Car", "rng random, Cell *path[10], i32 cell, u8 speed, u8 top_speed")
local Light = sbl.class("Light", "Cell *stops[4], i32 count, i32 green, i32 timer")

local RULES = {BIRTHS = 0.02, DAWDLING = 0.2, PHASE = 5, SOURCES = 0.02, GOALS = 0.003}

local PAVE = sbl.kernel{params = "Cell **cells, const i32 *numbers, i64 seed", each = [=[
  cells[numbers[i]] = self;
  self->number = numbers[i];
  if (Source *source = cast(Source, self)) source->random = rng_seed(seed, 1 + numbers[i]);]=]}

local LINK = sbl.kernel{params = "Cell **cells, const i32 *exits, const i32 *limits, const i32 *goals", each = [=[
  const i32 *own = exits + 4 * self->number;
  for (i32 k = 0; k < 4 && own[k] >= 0; k++) self->exits[self->exit_count++] = cells[own[k]];
  self->limit = limits[self->number];
  self->is_goal = goals[self->number] || !self->exit_count;]=]}

local ERECT = sbl.kernel{params = "Cell **cells, const i32 *stops", each = [=[
  for (i32 k = 0; k < 4 && stops[4 * i + k] >= 0; k++) {
    self->stops[self->count++] = cells[stops[4 * i + k]];
    self->stops[k]->is_red = true;
  }]=]}

local PRODUCE = sbl.kernel{defines = RULES, each = [[
  if (self->car || rng_unit(&self->random) >= BIRTHS) return;
  Car *car = self->car = make(Car);
  car->cell = self->number;
  car->random = rng_seed(rng_next(&self->random), 0);
  car->top_speed = 5 + rng_below(&self->random, 5);]]}

local SWITCH = sbl.kernel{defines = RULES, each = [=[
  if (!self->count || ++self->timer % PHASE) return;
  self->stops[self->green]->is_red = true;
  self->green = (self->green + 1) % self->count;
  self->stops[self->green]->is_red = false;]=]}

-- A car speeds up, and then keeps to each cell's limit, or stops short of that cell.
local PLAN = sbl.kernel{params = "Cell **cells", defines = RULES,
  header = "static i32 limit_of(Cell *cell) { return cell->is_red ? 0 : cell->limit; }", each = [=[
  Cell *cell = cells[self->cell];
  i32 wanted = self->speed + 1 + rng_below(&self->random, 2), distance = 0;
  wanted = min(min(wanted, self->top_speed), limit_of(cell));
  while (distance < wanted && cell->exit_count && !(distance && cell->is_goal)) {
    cell = cell->exits[rng_below(&self->random, cell->exit_count)];
    if (cell->car || limit_of(cell) <= distance) break;
    wanted = min(wanted, limit_of(cell));
    self->path[distance++] = cell;
  }
  self->speed = distance - (rng_unit(&self->random) < DAWDLING && distance > 0);]=]}

local DRIVE = sbl.kernel{params = "Cell **cells", each = [=[
  if (!self->speed) return;
  Cell *cell = self->path[self->speed - 1];
  cells[self->cell]->car = NULL;
  self->cell = cell->number;
  if (cell->is_goal) destroy(self); else cell->car = self;]=]}

local traffic = {classes = {Cell, Source, Car, Light}, size = 17500, steps = 12000, serial = "traffic", rules = RULES}

---Crossings in a square grid, with three in four of the streets between neighbours, each of 4 to 35 cells.
---@param size integer the crossings
---@param seed integer
---@return table map `exits` has four numbers for each cell, and `stops` for each crossing, filled up with -1
function traffic.map(size, seed)
  local map = {exits = {}, limits = {}, goals = {}, stops = {}, plain = {}, sources = {}}
  local random, side, starts, ends = generator(seed, 0), math.ceil(math.sqrt(size)), {}, {}
  for crossing = 0, size - 1 do starts[crossing], ends[crossing] = {}, {} end
  local function lay_street(from, to)
    local limit, first = 5 + random:below(5), #map.limits
    local last = first + 3 + random:below(32)
    for cell = first, last do
      table.insert(cell < last and random:unit() < RULES.SOURCES and map.sources or map.plain, cell)
      map.limits[cell + 1], map.goals[cell + 1] = limit, random:unit() < RULES.GOALS and 1 or 0
      for k = 1, 4 do map.exits[4 * cell + k] = k == 1 and cell < last and cell + 1 or -1 end
    end
    table.insert(starts[from], first)
    table.insert(ends[to], last)
  end
  for from = 0, size - 1 do
    for _, to in ipairs({from - side, from % side > 0 and from - 1 or -1, (from + 1) % side > 0 and from + 1 or -1,
      from + side}) do
      if starts[to] and random:below(4) > 0 then lay_street(from, to) end
    end
  end
  for crossing = 0, size - 1 do
    for k = 1, 4 do map.stops[4 * crossing + k] = ends[crossing][k] or -1 end
    for _, last in ipairs(ends[crossing]) do
      table.move(starts[crossing], 1, #starts[crossing], 4 * last + 1, map.exits)
    end
  end
  return map
end

---@param run sbl.Simulation
function traffic.start(run)
  local map, heap = traffic.map(run.size, run.seed), run.heap
  local cells = heap:references(Cell, #map.limits)
  heap:new(Cell, #map.plain, PAVE, {cells = cells, numbers = run:array(map.plain, "i32"), seed = run.seed})
  heap:new(Source, #map.sources, PAVE, {cells = cells, numbers = run:array(map.sources, "i32"), seed = run.seed})
  heap:each(Cell, LINK, {cells = cells, exits = run:array(map.exits, "i32"), limits = run:array(map.limits, "i32"),
    goals = run:array(map.goals, "i32")})
  heap:new(Light, run.size, ERECT, {cells = cells, stops = run:array(map.stops, "i32")})
  run.cells = cells
end

---@param run sbl.Simulation
function traffic.step(run)
  run:each(Source, PRODUCE)
  run:each(Light, SWITCH)
  run:each(Car, PLAN, {cells = run.cells})
  run:each(Car, DRIVE, {cells = run.cells})
end

---@param heap sbl.Heap
---@return number
function traffic.checksum(heap)
  return heap:column(Car, "cell"):sum()
end

return traffic
