-- Bodies that all pull on each other, and merge when they touch. Which of two bodies gets a third depends on timing.
local Body = sbl.class("Body", [[
  Body *partner, f32 x, f32 y, f32 vx, f32 vy, f32 fx, f32 fy, f32 mass, i32 is_wanted, bool is_merged,
  i32 parts, u32 fingerprint]])

local RULES = {GRAVITY = 6.673e-11, SOFTENING = 0.05, DT = 0.05, REACH = 0.005, MOST_MASS = 75}

-- `parts` and `fingerprint` add up over a merger, which lets `verify` account for every body.
local SCATTER = sbl.kernel{params = "i64 seed", defines = RULES, each = [[
  rng random = rng_seed(seed, i);
  self->fingerprint = rng_next(&random) >> 32;
  self->mass = MOST_MASS * (1 + rng_unit(&random)) / 2;
  self->x = 2 * rng_unit(&random) - 1;
  self->y = 2 * rng_unit(&random) - 1;
  self->vx = (rng_unit(&random) - 0.5) / 1000;
  self->vy = (rng_unit(&random) - 0.5) / 1000;
  self->parts = 1;]]}

local ATTRACT = sbl.kernel{defines = RULES, each = [[
  f32 x = self->x, y = self->y;
  f64 pull_x = 0, pull_y = 0;
  for_all(Body, other, pull_x, pull_y) {
    f32 dx = other->x - x, dy = other->y - y, square = dx * dx + dy * dy;
    f32 factor = other->mass / ((square + (f32)SOFTENING) * sqrt(square + (square == 0)));
    pull_x += factor * dx;
    pull_y += factor * dy;
  }
  self->fx = GRAVITY * self->mass * pull_x;
  self->fy = GRAVITY * self->mass * pull_y;]]}

local ADVANCE = sbl.kernel{defines = RULES, each = [[
  self->vx += self->fx * (f32)DT / self->mass;
  self->vy += self->fy * (f32)DT / self->mass;
  self->x += self->vx * (f32)DT;
  self->y += self->vy * (f32)DT;
  if (fabs(self->x) > 1) self->vx = -self->vx;
  if (fabs(self->y) > 1) self->vy = -self->vy;
  self->partner = NULL;
  self->is_wanted = 0;]]}

-- Few bodies touch any other, so a loop that can use vectors comes first.
local CHOOSE = sbl.kernel{defines = RULES, header = [[
  static bool touches(f32 dx, f32 dy) { return dx * dx + dy * dy < (f32)(REACH * REACH); }]], each = [[
  f32 x = self->x, y = self->y, mass = self->mass;
  i32 near = 0;
  for_all(Body, other, near) { near += touches(other->x - x, other->y - y) & (other->mass < mass); }
  if (!near) return;
  for_all(Body, other) {
    if (!touches(other->x - x, other->y - y) || other->mass >= mass || atomic_exchange(&other->is_wanted, 1)) continue;
    self->partner = other;
    break;
  }]]}

-- A partner that has one of its own waits for a later step, so no body is changed by two threads.
local MERGE = [[
  Body *other = self->partner;
  if (!other || other->partner) return;
  f32 mass = self->mass + other->mass;
  other->vx = (self->vx * self->mass + other->vx * other->mass) / mass;
  other->vy = (self->vy * self->mass + other->vy * other->mass) / mass;
  other->x = (self->x + other->x) / 2;
  other->y = (self->y + other->y) / 2;
  other->mass = mass;
  other->parts += self->parts;
  other->fingerprint += self->fingerprint;
  self->is_merged = true;]]

local collision = {classes = {Body}, size = 40000, steps = 2000, serial = "collision", rules = RULES, attract = ATTRACT}

---@param run sbl.Simulation
function collision.start(run)
  run.heap:new(Body, run.size, SCATTER, {seed = run.seed})
end

---@param run sbl.Simulation
function collision.step(run)
  for _, method in ipairs({ATTRACT, ADVANCE, CHOOSE, MERGE, "if (self->is_merged) destroy(self);"}) do
    run:each(Body, method)
  end
end

---@param heap sbl.Heap
---@return number
function collision.checksum(heap)
  return heap:column(Body, "x"):sum() + 2 * heap:column(Body, "y"):sum()
end

return collision
