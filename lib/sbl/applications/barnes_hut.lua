-- Bodies in a quadtree that is kept from step to step. A far subtree pulls as one mass.
local Node = sbl.class("Node", "Quad *parent, i32 place, f64 x, f64 y, f64 mass", {abstract = true})
local Body = sbl.class("Body", "f64 vx, f64 vy, f64 fx, f64 fy, i32 number", {base = Node})
local Quad = sbl.class("Quad", "Node *children[4], f64 left, f64 top, f64 side, i32 depth", {base = Node})

local RULES = {GRAVITY = 6.673e-11, SOFTENING = 0.05, DT = 0.0075, NEAR = 0.25, MOST_MASS = 1000, EDGE = 0.99999999}

-- The quarter of a square that a body is in, or -1 if it is outside.
local HELPERS = [[
  static i32 quarter(Node *body, f64 left, f64 top, f64 side) {
    if (body->x < left || body->x >= left + side || body->y < top || body->y >= top + side) return -1;
    return (body->x >= left + side / 2) + 2 * (body->y >= top + side / 2);
  }]]

local PLANT = "root[0] = self; self->left = self->top = -1; self->side = 2;"

local SCATTER = sbl.kernel{params = "i64 seed", defines = RULES, each = [[
  rng random = rng_seed(seed, i);
  self->x = 1.98 * rng_unit(&random) - 0.99;
  self->y = 1.98 * rng_unit(&random) - 0.99;
  self->vx = (rng_unit(&random) - 0.5) / 1000;
  self->vy = (rng_unit(&random) - 0.5) / 1000;
  self->mass = MOST_MASS * (1 + rng_unit(&random)) / 2;
  self->number = i;]]}

-- Without locks: a body takes an empty place, or swaps a new quad for the body that is there. Another thread's new quad
-- is touched only by atomics, so the square's bounds are carried down.
local INSERT = sbl.kernel{params = "Quad **root, max i64 deepest", header = HELPERS, each = [=[
  if (self->parent) return;
  Quad *quad = root[0];
  f64 left = -1, top = -1, side = 2;
  for (i32 depth = 1;;) {
    i32 place = quarter(self, left, top, side);
    Node *child = atomic_cas(&quad->children[place], NULL, self);
    if (!child) return;
    f64 half = side / 2, inner_left = left + place % 2 * half, inner_top = top + place / 2 * half;
    Quad *inner = cast(Quad, child);
    if (!inner) {
      inner = make(Quad);
      inner->parent = quad, inner->place = place, inner->depth = depth;
      inner->left = inner_left, inner->top = inner_top, inner->side = half;
      inner->children[quarter(child, inner_left, inner_top, half)] = child;
      fence(); // it is whole before others can find it
      if (atomic_cas(&quad->children[place], child, inner) != child) {
        destroy(inner);
        continue;
      }
      deepest = max(deepest, depth);
    }
    fence(); // its children are read after it was found
    quad = inner, left = inner_left, top = inner_top, side = half, depth++;
  }]=]}

-- One level at a time, from the bottom. A quad with no child, or with only a body, gives up its place.
local SUMMARIZE = sbl.kernel{params = "i32 level, max i64 deepest", each = [=[
  if (self->depth != level) return;
  Node *last = NULL;
  f64 count = 0, mass = 0, x = 0, y = 0;
  for (i32 place = 0; place < 4; place++) {
    Node *child = self->children[place];
    if (!child) continue;
    child->parent = self, child->place = place;
    last = child, count++;
    mass += child->mass, x += child->mass * child->x, y += child->mass * child->y;
  }
  if (self->parent && count <= 1 && !cast(Quad, last)) {
    self->parent->children[self->place] = last;
    destroy(self);
    return;
  }
  self->mass = mass, self->x = x / mass, self->y = y / mass;
  deepest = max(deepest, level);]=]}

-- The walk climbs back by `parent`, and so needs no stack.
local ATTRACT = sbl.kernel{params = "Quad **root", defines = RULES, header = HELPERS, each = [=[
  f64 fx = 0, fy = 0;
  Quad *quad = root[0];
  for (i32 place = 0; quad; place++) {
    if (place == 4) {
      place = quad->place;
      quad = quad->parent;
      continue;
    }
    Node *node = quad->children[place];
    if (!node || node == self) continue;
    f64 dx = node->x - self->x, dy = node->y - self->y, distance = sqrt(dx * dx + dy * dy);
    Quad *inner = cast(Quad, node);
    if (inner && (distance <= NEAR || quarter(self, inner->left, inner->top, inner->side) >= 0)) {
      quad = inner;
      place = -1;
      continue;
    }
    f64 factor = GRAVITY * self->mass * node->mass / ((distance * distance + SOFTENING) * distance);
    fx += factor * dx, fy += factor * dy;
  }
  self->fx = fx, self->fy = fy;]=]}

local ADVANCE = sbl.kernel{defines = RULES, header = HELPERS, each = [=[
  self->vx += self->fx * DT / self->mass;
  self->vy += self->fy * DT / self->mass;
  self->x += self->vx * DT;
  self->y += self->vy * DT;
  if (self->x < -1 || self->x > EDGE) self->vx = -self->vx, self->x = self->x < 0 ? -1 : EDGE;
  if (self->y < -1 || self->y > EDGE) self->vy = -self->vy, self->y = self->y < 0 ? -1 : EDGE;
  Quad *quad = self->parent;
  if (quarter(self, quad->left, quad->top, quad->side) == self->place) return;
  quad->children[self->place] = NULL;
  self->parent = NULL;]=]}

local barnes_hut = {classes = {Node, Body, Quad}, size = 300000, steps = 4000, serial = "barnes_hut", rules = RULES}

---@param run sbl.Simulation
local function mend_tree(run)
  local deepest = math.max(run.deepest, run:each(Body, INSERT, {root = run.root}).deepest)
  run.deepest = 0
  for level = deepest, 0, -1 do
    run.deepest = math.max(run.deepest, run:each(Quad, SUMMARIZE, {level = level}).deepest)
  end
end

---@param run sbl.Simulation
function barnes_hut.start(run)
  run.root, run.deepest = run.heap:references(Quad, 1), 0
  run.heap:new(Quad, 1, PLANT, {root = run.root})
  run.heap:new(Body, run.size, SCATTER, {seed = run.seed})
  mend_tree(run)
end

---@param run sbl.Simulation
function barnes_hut.step(run)
  run:each(Body, ATTRACT, {root = run.root})
  run:each(Body, ADVANCE)
  mend_tree(run)
end

---@param heap sbl.Heap
---@return number
function barnes_hut.checksum(heap)
  return heap:column(Body, "x"):sum() + 2 * heap:column(Body, "y"):sum()
end

return barnes_hut
