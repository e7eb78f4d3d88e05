// The oracle for wa-tor: the rules, run serially on a grid that holds the animals, with no heap.
#include "core/cancel.h"
#include "workload/workload.h"
#include "workload/xorwow.h"

enum { FISH, SHARK, WATER };

typedef struct {
  int kind;
  sbl_xorwow random;
  uint32_t egg, energy;
  int wish;       // the direction that it asked for, or -1
  bool is_chosen; // to move there
} animal;

typedef struct {
  uint32_t width, height, cells;
  animal *animals;
  sbl_xorwow *random;
} ocean;

static uint32_t neighbour(const ocean *sea, uint32_t cell, int direction) {
  static const int across[] = {-1, 0, 1, 0};
  static const int down[] = {0, -1, 0, 1};
  int64_t x = ((int64_t)(cell % sea->width) + across[direction] + sea->width) % sea->width;
  int64_t y = ((int64_t)(cell / sea->width) + down[direction] + sea->height) % sea->height;
  return (uint32_t)(y * sea->width + x);
}

static animal newborn(int kind, uint32_t draw) {
  int64_t seed = (int32_t)draw;
  return (animal){kind, sbl_xorwow_seed((uint64_t)seed), (uint32_t)(seed % 4), 2, -1, false};
}

static int directions_to(const ocean *sea, uint32_t cell, int kind, int *directions) {
  int count = 0;
  for (int direction = 0; direction < 4; direction++)
    if (sea->animals[neighbour(sea, cell, direction)].kind == kind) directions[count++] = direction;
  return count;
}

static void ask(const ocean *sea, uint32_t cell) {
  animal *self = &sea->animals[cell];
  int directions[4];
  self->egg++;
  if (self->kind == SHARK && --self->energy == 0) return;
  int count = self->kind == SHARK ? directions_to(sea, cell, FISH, directions) : 0;
  if (count == 0) count = directions_to(sea, cell, WATER, directions);
  if (count > 0) self->wish = directions[sbl_xorwow_next(&self->random) % (uint32_t)count];
}

static void answer(const ocean *sea, uint32_t cell) {
  animal *askers[4];
  uint32_t count = 0;
  for (int direction = 0; direction < 4; direction++) {
    animal *other = &sea->animals[neighbour(sea, cell, direction)];
    if (other->wish == (direction + 2) % 4) askers[count++] = other;
  }
  if (count > 0) askers[sbl_xorwow_next(&sea->random[cell]) % count]->is_chosen = true;
}

static void move(const ocean *sea, uint32_t cell) {
  static const animal water = {.kind = WATER, .wish = -1};
  animal self = sea->animals[cell];
  sea->animals[cell].wish = -1;
  if (self.kind == SHARK && self.energy == 0) sea->animals[cell] = water;
  if (!self.is_chosen) return;
  animal *target = &sea->animals[neighbour(sea, cell, self.wish)];
  if (target->kind == FISH) self.energy += 4;
  sea->animals[cell] = self.egg > 4 ? newborn(self.kind, sbl_xorwow_next(&self.random)) : water;
  *target = (animal){self.kind, self.random, self.egg > 4 ? 0 : self.egg, self.energy, -1, false};
}

static sbl_status check_step(const ocean *sea, uint64_t step, const sbl_census *found) {
  uint64_t counts[3] = {0};
  for (uint32_t cell = 0; cell < sea->cells; cell++)
    counts[sea->animals[cell].kind]++;
  if (counts[FISH] == found[FISH].objects && counts[SHARK] == found[SHARK].objects)
    return sbl_cancel_status();
  return sbl_fail(SBL_VERIFY,
                  "step %lu has %lu fish and %lu sharks, but the reference has %lu and %lu", step,
                  found[FISH].objects, found[SHARK].objects, counts[FISH], counts[SHARK]);
}

static sbl_status follow(ocean *sea, sbl_pool *pool, const sbl_wator_options *options,
                         const sbl_census *series) {
  SBL_TRY(SBL_NEW(pool, sea->animals, sea->cells));
  SBL_TRY(SBL_NEW(pool, sea->random, sea->cells));
  sbl_xorwow_sequences(options->seed, 0, sea->cells, sea->random);
  for (uint32_t cell = 0; cell < sea->cells; cell++) {
    uint32_t kind = sbl_xorwow_next(&sea->random[cell]) % 4;
    sea->animals[cell] =
        kind < WATER ? newborn((int)kind, sbl_xorwow_next(&sea->random[cell])) : newborn(WATER, 0);
  }
  for (uint64_t step = 0; step <= options->steps; step++) {
    for (int kind = FISH; step > 0 && kind <= SHARK; kind++) {
      for (uint32_t cell = 0; cell < sea->cells; cell++)
        if (sea->animals[cell].kind == kind) ask(sea, cell);
      for (uint32_t cell = 0; cell < sea->cells; cell++)
        answer(sea, cell);
      for (uint32_t cell = 0; cell < sea->cells; cell++)
        if (sea->animals[cell].kind == kind) move(sea, cell);
    }
    SBL_TRY(check_step(sea, step, series + 2 * step));
  }
  return SBL_OK;
}

sbl_status sbl_wator_verify(const sbl_wator_options *options, const sbl_census *series) {
  sbl_pool pool = {0};
  ocean sea = {.width = options->width,
               .height = options->height,
               .cells = options->width * options->height};
  sbl_status status = follow(&sea, &pool, options, series);
  sbl_pool_free(&pool);
  return status;
}
