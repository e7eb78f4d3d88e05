-- Classes of your own on every allocator. Dust drifts round a ring. Each grain joins the heaviest
-- one near it, and a grain that has grown heavy becomes a rock.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "What is the smallest heap for a simulation of your own, on each allocator?",
  {"grains", 3000, "at the start"},
  {"steps", 8, "of the simulation"},
  {"allocators", study.ALLOCATORS, "the allocators"},
  {"step", "4KiB", "the precision"},
}

local Grain = sbl.class("Grain", "f32 x, f32 v, i32 mass, i32 number, Grain *host")
local Rock = sbl.class("Rock", "f32 x, i32 mass, f32 shape[8]")
local CHOOSE = [[
  Grain *best = self;
  for_all(Grain, other) {
    int is_ahead = other->mass > best->mass || (other->mass == best->mass && other->number < best->number);
    if (is_ahead && fabs(other->x - self->x) < reach) best = other;
  }
  self->host = best;]]
-- A host that itself joins another takes nobody in, so no mass is lost.
local MERGE = sbl.kernel{params = "sum i64 merged", each = [[
  if (self->host == self || self->host->host != self->host) return;
  atomic_add(&self->host->mass, self->mass);
  self->mass = 0;
  merged += 1;]]}
local SETTLE = [[
  self->x += self->v - floor(self->x + self->v);
  if (self->mass >= 8) {
    Rock *rock = make(Rock);
    rock->x = self->x;
    rock->mass = self->mass;
  }
  if (self->mass == 0 || self->mass >= 8) destroy(self);]]

local function simulate(allocator, bytes)
  local heap <close> = sbl.heap{allocator = allocator, bytes = bytes, classes = {Grain, Rock}}
  heap:new(Grain, options.grains, [[
    self->x = random_unit(1, i);
    self->v = (random_unit(2, i) - 0.5) / 64;
    self->mass = 1;
    self->number = i;]])
  local merged = 0
  for _ = 1, options.steps do
    heap:each(Grain, CHOOSE, {reach = 0.5 / options.grains})
    merged = merged + heap:each(Grain, MERGE).merged
    heap:each(Grain, SETTLE)
  end
  local grains, rocks = heap:column(Grain, "mass"), heap:column(Rock, "mass")
  assert(grains:sum() + rocks:sum() == options.grains, "mass was lost")
  return {merged = merged, rocks = #rocks}
end

local on_gpu, rows, most = study.on_gpu(), {}, 256 * options.grains + sbl.bytes("64KiB")
for i, allocator in ipairs(options.allocators) do
  local found = sbl.bisect{name = allocator, lo = options.step, hi = most, step = options.step, find = "least",
    isolate = on_gpu and allocator == "system", run = function(bytes) return simulate(allocator, bytes) end}
  found.pass, found.fail = study.true_sizes(allocator, found)
  rows[i] = {allocator = allocator, status = found.pass and "ok" or "oom", kib = found.pass and found.pass / 1024}
end

local outcome = sbl.remember("outcome", function() return simulate("soa", most) end)
local smallest = sbl.results(rows, {"allocator", "status", "kib"}):sort("kib")
study.report{
  name = "custom", rows = smallest,
  finding = ("%d grains, with %d mergers and %d rocks, need %s"):format(options.grains, outcome.merged, outcome.rocks,
    study.enumerate(smallest, function(row) return ("%g KiB on %s"):format(row.kib or math.huge, row.allocator) end)),
  plot = {kind = "bar", x = "allocator", y = "kib", ylabel = "smallest heap (KiB)"},
}
