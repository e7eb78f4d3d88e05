-- A mesh of springs that moving anchors pull apart. A spring breaks under too much force, and whatever then hangs from
-- no anchor is removed.
local generator = require("sbl.applications.random")

local Joint = sbl.class("Joint", "Spring *springs[5], f64 x, f64 y, i32 degree, i32 distance, i32 number",
  {abstract = true})
local Anchor = sbl.class("Anchor", "", {base = Joint})
local Puller = sbl.class("Puller", "f64 vx, f64 vy", {base = Anchor})
local Mass = sbl.class("Mass", "f64 vx, f64 vy", {base = Joint})
local Spring = sbl.class("Spring", "Joint *ends[2], f64 stiffness, f64 length, f64 force, i32 number")

local RULES = {DT = 0.2, MASS = 500, MOST_FORCE = 0.5, DEGREE = 5, ROUNDS = 40, UNREACHED = 0x7fffffff}

local HELPERS = [=[
  static f64 span(Joint *a, Joint *b) { return sqrt((a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y)); }
  static Joint *far_end(Spring *spring, Joint *near) { return spring->ends[spring->ends[0] == near]; }]=]

local PLACE = sbl.kernel{params = "Joint **joints, i32 first, const f64 *states", each = [=[
  const f64 *state = states + 4 * (first + i);
  joints[first + i] = self;
  self->number = first + i, self->x = state[0], self->y = state[1];
  if (Puller *puller = cast(Puller, self)) puller->vx = state[2], puller->vy = state[3];]=]}

local TIE = sbl.kernel{params = "Joint **joints, const i32 *ties, const f64 *stiffness", header = HELPERS, each = [=[
  for (i32 k = 0; k < 2; k++) {
    Joint *joint = self->ends[k] = joints[ties[4 * i + 2 * k]];
    joint->springs[ties[4 * i + 2 * k + 1]] = self;
    atomic_add(&joint->degree, 1);
  }
  self->number = i, self->stiffness = stiffness[i], self->length = span(self->ends[0], self->ends[1]);]=]}

local PULL = sbl.kernel{defines = RULES, each = [[
  self->distance = cast(Anchor, self) ? 0 : UNREACHED;
  if (Puller *puller = cast(Puller, self)) self->x += puller->vx * DT, self->y += puller->vy * DT;]]}

-- A joint goes with its last spring.
local STRAIN = sbl.kernel{params = "bool cuts_loose", defines = RULES, header = HELPERS, each = [=[
  if (!cuts_loose) self->force = self->stiffness * max(span(self->ends[0], self->ends[1]) - self->length, 0);
  if (cuts_loose ? self->ends[0]->distance != UNREACHED : self->force <= MOST_FORCE) return;
  for (Joint *joint : self->ends) {
    for (Spring *&spring : joint->springs) atomic_cas(&spring, self, NULL);
    fence(); // this thread is done with the joint before another can destroy it
    if (atomic_add(&joint->degree, -1) == 1) destroy(joint);
  }
  destroy(self);]=]}

local MOVE = sbl.kernel{defines = RULES, header = HELPERS, each = [[
  f64 fx = 0, fy = 0;
  for (Spring *spring : self->springs) {
    if (!spring) continue;
    Joint *other = far_end(spring, self);
    f64 factor = spring->force / span(self, other);
    fx += factor * (other->x - self->x), fy += factor * (other->y - self->y);
  }
  self->vx += fx * DT / MASS, self->vy += fy * DT / MASS;]]}

-- It is a pass of its own, since MOVE reads the neighbours' places.
local DRIFT = sbl.kernel{defines = RULES, each = "self->x += self->vx * DT, self->y += self->vy * DT;"}

-- One level of a breadth-first search from the anchors.
local REACH = sbl.kernel{params = "i32 level, sum i64 reached", defines = RULES, header = HELPERS, each = [[
  if (self->distance != level) return;
  for (Spring *spring : self->springs)
    if (spring) reached += atomic_cas(&far_end(spring, self)->distance, UNREACHED, level + 1) == UNREACHED;]]}

local structure = {classes = {Joint, Anchor, Puller, Mass, Spring}, size = 1500000, steps = 500, serial = "structure",
  rules = RULES}

---65% of the joints are masses, 25% pullers and the rest anchors, in that order, with 1.75 springs for each.
---@param size integer
---@param seed integer
---@return table mesh `states` has x, y, vx and vy for each joint, and `ties` a joint and a place in it for each end
function structure.mesh(size, seed)
  local random, open, degrees = generator(seed, 0), {}, {}
  local mesh = {masses = size * 65 // 100, pullers = size // 4, states = {}, ties = {}, stiffness = {}}
  for joint = 0, size - 1 do
    local speed = joint >= mesh.masses and joint < mesh.masses + mesh.pullers and 0.1 or 0
    for k = 1, 4 do
      mesh.states[4 * joint + k] = k <= 2 and 0.35 + 0.3 * random:unit() or speed * (random:unit() - 0.5)
    end
    open[joint + 1], degrees[joint] = joint, 0
  end
  while #mesh.stiffness < size * 7 // 4 and open[2] do
    local first = random:below(#open) + 1
    local second = (first + random:below(#open - 1)) % #open + 1
    for _, at in ipairs({math.max(first, second), math.min(first, second)}) do
      local joint = open[at]
      table.move({joint, degrees[joint]}, 1, 2, #mesh.ties + 1, mesh.ties)
      degrees[joint] = degrees[joint] + 1
      if degrees[joint] == RULES.DEGREE then
        open[at] = open[#open]
        open[#open] = nil
      end
    end
    mesh.stiffness[#mesh.stiffness + 1] = 3 + 2 * random:unit()
  end
  return mesh
end

---@param run sbl.Simulation
function structure.start(run)
  local mesh, joints, first = structure.mesh(run.size, run.seed), run.heap:references(Joint, run.size), 0
  local states, counts = run:array(mesh.states, "f64"), {mesh.masses, mesh.pullers}
  for k, class in ipairs({Mass, Puller, Anchor}) do
    local count = counts[k] or run.size - first
    run.heap:new(class, count, PLACE, {joints = joints, first = first, states = states})
    first = first + count
  end
  run.heap:new(Spring, #mesh.stiffness, TIE, {joints = joints, ties = run:array(mesh.ties, "i32"),
    stiffness = run:array(mesh.stiffness, "f64")})
  joints:close()
end

---@param run sbl.Simulation
function structure.step(run)
  run:each(Joint, PULL)
  for _ = 1, RULES.ROUNDS do
    run:each(Spring, STRAIN, {cuts_loose = false})
    run:each(Mass, MOVE)
    run:each(Mass, DRIFT)
  end
  local level = 0
  while run:each(Joint, REACH, {level = level}).reached > 0 do level = level + 1 end
  run:each(Spring, STRAIN, {cuts_loose = true})
end

---@param heap sbl.Heap
---@return number
function structure.checksum(heap)
  return heap:column(Spring, "number"):sum()
end

return structure
