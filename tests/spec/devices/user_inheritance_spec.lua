local runs = require("runs")
local support = require("support")

local it = runs.can_compile() and it or pending -- luacheck: ignore
-- The emulator takes seconds to compile a method.
local is_long = os.getenv("SBL_TEST_LONG")
local it_slowly = (is_long or not support.is_emulated) and it or pending

local Agent = sbl.class("Agent", "i32 cell, bool is_fed, Agent *next")
local Fish = sbl.class("Fish", "u8 eggs[3], f64 weight, rng random", {base = Agent})
local Shark = sbl.class("Shark", "i64 teeth", {base = Fish})
local Rock = sbl.class("Rock", "i32 cell")

local function new_heap(allocator, is_debug)
  return sbl.heap{allocator = allocator, bytes = "256KiB", classes = {Shark, Rock, Agent, Fish}, debug = is_debug}
end

-- Cell i gets an Agent, a Fish or a Shark, by i % 3.
local POPULATE = sbl.kernel{params = "Agent **cells",
  header = "static Agent *bear(i64 kind) { return kind == 0 ? make(Agent) : kind == 1 ? make(Fish) : make(Shark); }",
  each = [[
    Agent *agent = cells[i] = bear(i % 3);
    agent->cell = i;
    if (Fish *fish = cast(Fish, agent)) {
      fish->weight = 0.5 + i;
      fish->eggs[2] = 200;
      fish->random = rng_seed(7, i);
      ((Agent *)fish)->is_fed = rng_below(&fish->random, 10) < 10 && rng_unit(&fish->random) < 1;
    }
    fence();
    destroy(self);]]}

local SURVEY = sbl.kernel{
  params = "Agent *first, Agent **cells, sum i64 cells_seen, sum f64 weight, sum i64 own, sum i64 hidden",
  each = [[
    self->next = cells[self->cell] == self ? first : NULL;
    for_all(Agent, o, cells_seen) { cells_seen += o->cell; }
    for_all(Fish, o, own) { { Agent *o = self; own += o->cell; } }
    for_all(Agent, o, hidden) { { Agent *o = first; hidden += o->cell; } }
    Fish *fish = cast(Fish, self);
    weight += fish ? fish->weight : 0;
    if (fish && !cast(Shark, self)) make(Agent)->cell = -1;]]}

describe("classes with a base", function()
  local few = support.is_emulated and {"soa"} or {"soa", "system"}
  for _, allocator in ipairs(is_long and require("sbl.heap_study").ALLOCATORS or few) do
    it("share its fields, do-alls, loops and columns, on " .. allocator, function()
      local heap <close> = new_heap(allocator)
      local cells = heap:references(Agent, 90)
      assert.equal(0, cells:max())
      heap:new(Rock, 90, POPULATE, {cells = cells})
      local first = cells:totable()[3]
      local found = heap:each(Agent, SURVEY, {first = first, cells = cells})
      local all, of_agents = 89 * 90 // 2, 3 * (29 * 30 // 2)
      assert.same({90 * all, 60 * all, 90 * 90 * 2, all - of_agents + 30},
        {found.cells_seen, found.own, found.hidden, found.weight})

      local numbers, fed = heap:column(Agent, "cell"):totable(), heap:column(Agent, "is_fed"):totable()
      assert.equal(120, #numbers)
      for k, link in ipairs(heap:column(Agent, "next"):totable()) do
        local is_newborn = numbers[k] < 0
        assert.same({is_newborn and 0 or first, (is_newborn or numbers[k] % 3 == 0) and 0 or 1}, {link, fed[k]})
      end
      local eggs = heap:column(Fish, "eggs")
      assert.same({"u8", 60, {0, 0, 200}}, {eggs.dtype, #eggs:totable(), eggs:totable()[60]})

      support.raises("oom", "does not fit", heap.new, heap, Rock, heap.bytes // 8, POPULATE,
        {cells = heap:references(Agent, heap.bytes // 8)})
      heap:clear()
      assert.same({0, 0}, {heap:stats().objects, cells:max()})
    end)
  end

  it_slowly("let a loop's variable stand for a pointer, and a script keep its own names", function()
    local heap <close> = new_heap("soa")
    heap:new(Rock, 6, POPULATE, {cells = heap:references(Agent, 6)})
    local found = heap:each(Agent, sbl.kernel{params = "sum i64 total, sum f64 halves", header = [[
      typedef struct { u64 cell; } rng;
      static i32 cast(rng *own) { return (*own).cell; }
      static i32 count(void) { i32 n = 0; for_all(Fish, o, n) { n++; } return n; }]], each = [[
      rng new = {100};
      Agent *best = NULL;
      for_all(Agent, o) {
        Agent *other = o != self ? o : NULL;
        if (o && (i64)o == (i64)(void *)other && (!best || ((const Agent *)o)->cell > best->cell)) best = o;
      }
      total += best->cell + cast(&new) + 1000 * count();
      halves += isnan(halves_of) ? 0 : abs(sqrt(halves_of)) * sizeof(sqrt(1.0f));]], defines = {halves_of = 0.25}})
    assert.same({5 * 5 + 4 + 6 * 4100, 12}, {found.total, found.halves})
  end)

  it_slowly("take a reference as an argument whole", function()
    local heap <close> = new_heap("soa")
    local cells = heap:references(Agent, 12)
    heap:new(Rock, 12, POPULATE, {cells = cells})
    for _, cell in ipairs({5, 8, 11}) do
      local wanted = cells:totable()[cell + 1]
      heap:each(Shark, "self->next = (Agent *)other; self->teeth = cells[other->cell]->cell + (big & 1);",
        {other = wanted, cells = cells, big = math.maxinteger})
      assert.same({wanted, cell + 1}, {heap:column(Shark, "next"):min(), heap:column(Shark, "teeth"):max()})
    end
  end)

  it("refuse what is wrong, by name", function()
    local heap <close> = new_heap("soa")
    local function refuses(wanted, method) support.raises("compile", wanted, heap.each, heap, Agent, method) end
    refuses("not an address", "memset(self, 0, 8);")
    refuses("malloc would bypass the heap", "f32 *parts = (f32 *)malloc(100 << 20);")
    refuses("new would bypass the heap", "f32 *parts = new f32[100];")
    refuses("neither class of this cast", "((Rock *)self)->cell = 1;")
    local cells = heap:references(Agent, 3)
    local function refuses_call(wanted, first, array)
      support.raises("argument", wanted, heap.each, heap, Agent, SURVEY, {first = first, cells = array})
    end
    refuses_call("needs 0 or a reference", 12345, cells)
    refuses_call("references(Agent, n)", 0, sbl.zeros({3}, {dtype = "i64"}))
    refuses_call("not those to Rock", 0, heap:references(Rock, 3))
    support.raises("argument", "for heap:each", POPULATE, {over = 1, cells = cells})
    support.raises("argument", "base Agent is not among", sbl.heap, {bytes = "1MiB", classes = {Fish}})
    support.raises("argument", "already inherits", sbl.class, "Eel", "i32 cell", {base = Agent})
    support.raises("argument", "needs classes", sbl.heap, {bytes = "1MiB", debug = true})
    local Shape = sbl.class("Shape", "f32 x", {abstract = true})
    support.raises("argument", "abstract", heap.new, sbl.heap{bytes = "1MiB", classes = {Shape}}, Shape, 1)
    for name, own in pairs{dynasoar = "soa", mallocmc = "scatter", halloc = "slab", cuda = "system"} do
      support.raises("argument", ('"%s"'):format(own), sbl.heap, {allocator = name, bytes = "1MiB"})
    end
  end)
end)

describe("a debug heap", function()
  local ACT = sbl.kernel{params = "i32 action, Agent **cells, Agent *given", each = [[
    if (action == 0) self->next = cells[0] = make(Fish);
    if (action == 1) destroy(self->next);
    if (action == 2) self->cell = self->next->cell + 1;
    if (action == 3) self->cell = cells[0]->cell + 1;
    if (action == 4) { destroy(self->next); destroy(self->next); }
    if (action == 5) self->cell = ((Shark *)self->next)->teeth;
    if (action == 6) make(Fish);]]}

  for _, allocator in ipairs(support.is_emulated and {"soa"} or {"soa", "system"}) do
    it_slowly("reports null, dangling and twice destroyed references, on " .. allocator, function()
      local Holder = sbl.class("Holder", "i32 cell, Agent *next")
      local heap <close> = sbl.heap{allocator = allocator, bytes = "256KiB", classes = {Holder, Agent, Fish, Shark},
        debug = true}
      local cells = heap:references(Agent, 1)
      local function act(action, given) heap:each(Holder, ACT, {action = action, cells = cells, given = given or 0}) end
      heap:new(Holder, 1)
      support.raises("verify", "null reference to class Agent", act, 2)
      act(0)
      act(2)
      support.raises("verify", "for one of class Shark", act, 5)
      local fish = cells:totable()[1]
      act(1)
      assert.equal(1, heap:stats().objects)
      support.raises("verify", "given is a dangling reference", act, 2, fish)
      act(6) -- which may take the same slot
      support.raises("verify", "dangling reference to a destroyed Fish", act, 2)
      support.raises("verify", "dangling reference to a destroyed Fish", act, 3)
      support.raises("verify", "second time", act, 1)
      act(0)
      support.raises("verify", "second time", act, 4)
      assert.same({2, 1}, {heap:stats().objects, heap:column(Holder, "cell"):max()})
    end)
  end
end)
