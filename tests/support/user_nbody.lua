-- sbl.workloads.nbody's simulation, as a script would write it.
local nbody = {Body = sbl.class("Body", "f32 x, f32 y, f32 mass, f32 vx, f32 vy, f32 fx, f32 fy, i32 number")}

local ATTRACT = [[
  f64 pull_x = 0, pull_y = 0;
  f32 x = self->x, y = self->y;
  for_all(Body, other, pull_x, pull_y) {
    f32 dx = other->x - x, dy = other->y - y, square = dx * dx + dy * dy;
    f32 factor = other->mass / ((square + 0.05f) * sqrt(square + (square == 0)));
    pull_x += factor * dx;
    pull_y += factor * dy;
  }
  self->fx = 6.673e-11f * self->mass * (f32)pull_x;
  self->fy = 6.673e-11f * self->mass * (f32)pull_y;]]
local ADVANCE = [[
  self->vx += self->fx * 0.02f / self->mass;
  self->vy += self->fy * 0.02f / self->mass;
  self->x += self->vx * 0.02f;
  self->y += self->vy * 0.02f;
  if (fabs(self->x) > 1) self->vx = -self->vx;
  if (fabs(self->y) > 1) self->vy = -self->vy;]]

function nbody.populate(heap, bodies)
  heap:new(nbody.Body, bodies, [[
    self->x = 2 * random_unit(1, i) - 1;
    self->y = 2 * random_unit(2, i) - 1;
    self->mass = 500 + 500 * random_unit(3, i);
    self->number = i;]])
end

function nbody.step(heap)
  return heap:each(nbody.Body, ATTRACT).seconds + heap:each(nbody.Body, ADVANCE).seconds
end

-- The largest error in the first few bodies' forces, relative to sums in Lua. Call it after one step from rest.
function nbody.force_error(heap, start, count)
  local fx, worst = heap:column(nbody.Body, "fx"):totable(), 0
  for i = 1, count do
    local pull, scale = 0, 0
    for j = 1, #fx do
      local dx, dy = start.x[j] - start.x[i], start.y[j] - start.y[i]
      local term = j == i and 0 or start.mass[j] * dx / ((dx * dx + dy * dy + 0.05) * math.sqrt(dx * dx + dy * dy))
      pull, scale = pull + term, scale + math.abs(term)
    end
    worst = math.max(worst, math.abs(fx[i] / (6.673e-11 * start.mass[i]) - pull) / scale)
  end
  return worst
end

function nbody.snapshot(heap)
  local columns = {}
  for _, name in ipairs({"x", "y", "mass"}) do columns[name] = heap:column(nbody.Body, name):totable() end
  return columns
end

return nbody
