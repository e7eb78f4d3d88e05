local nbody = require("user_nbody")
local runs = require("runs")
local support = require("support")

local it = runs.can_compile() and it or pending -- luacheck: ignore

local Node = sbl.class("Node", "i32 number, Leaf *leaf, f64 weight")
local Leaf = sbl.class("Leaf", "f32 parts[3], Node *owner, i64 number")
local GROW = [[
  self->number = i;
  for (int k = 0; k < 3; k++) if (i % 3 == 0) {
    if (k == 0) self->leaf = make(Leaf); else self->leaf->owner = self;
    self->leaf->parts[k] += i + k * step; // "self->nothing"
  }]]
local WEIGH = sbl.kernel{params = "sum i64 seen, sum i64 cut",
  header = "static f32 last(Leaf *leaf) { return leaf->parts[2]; }",
  each = [[
    i64 count = 0, tries = 0;
    for_all(Leaf, leaf, count) { if (leaf->owner->number >= self->number) continue; count++; }
    for_all(Node, other) { if (++tries == 70) break; }
    self->weight = self->leaf ? last(self->leaf->owner->leaf) : -count;
    seen += tries;]]}
local PRUNE = "if (self->number % 2) { destroy(self->leaf); destroy(self); }"

local function new_heap(allocator, bytes)
  return sbl.heap{allocator = allocator, bytes = bytes or "256KiB", classes = {Node, Leaf}}
end

describe("a script's classes", function()
  for _, allocator in ipairs(require("sbl.heap_study").ALLOCATORS) do
    it("follow references, and make and destroy objects, on " .. allocator, function()
      local live = sbl.memory.live()
      local heap = new_heap(allocator)
      heap:new(Node, 200, GROW, {step = 0.5})
      assert.equal(200 * 70, heap:each(Node, WEIGH).seen)
      heap:each(Node, PRUNE)
      local numbers, weights = heap:column(Node, "number"):totable(), heap:column(Node, "weight"):totable()
      local number_of = {}
      assert.equal(100, #numbers)
      for i, own in ipairs(heap:column(Node, "self"):totable()) do
        local n = numbers[i]
        number_of[own] = n
        assert.equal(n % 3 == 0 and n + 1 or -(n // 3 + 1), weights[i])
      end
      local parts = heap:column(Leaf, "parts"):totable()
      assert.equal(34, #parts)
      for i, owner in ipairs(heap:column(Leaf, "owner"):totable()) do
        local n = number_of[owner]
        assert.same({n, n + 0.5, n + 1}, parts[i])
      end

      support.raises("oom", "does not fit", heap.new, heap, Node, heap.bytes // 8, GROW, {step = 0})
      heap:clear()
      assert.same({0, 0}, {heap:stats().objects, #heap:column(Leaf, "number")})
      heap:new(Node, 9, GROW, {step = 0})
      assert.equal(12, heap:stats().objects)
      heap:close()
      collectgarbage()
      if allocator ~= "system" then assert.is_true(sbl.memory.live() <= live) end -- a GPU's is kept
    end)
  end

  it("simulate bodies as Lua does", function()
    local heap <close> = sbl.heap{bytes = "64KiB", classes = {nbody.Body}}
    nbody.populate(heap, 150)
    local start = nbody.snapshot(heap)
    nbody.step(heap)
    assert.is_true(nbody.force_error(heap, start, 150) < 1e-5)
  end)

  it("give unsigned fields whole", function()
    local Wide = sbl.class("Wide", "u32 pair[2]")
    local heap <close> = sbl.heap{bytes = "64KiB", classes = {Wide}}
    heap:new(Wide, 2, "self->pair[1] = 4000000000u;")
    assert.same({{0, 4000000000}, {0, 4000000000}}, heap:column(Wide, "pair"):totable())
  end)

  it("refuse what is wrong, by name", function()
    local heap <close> = new_heap("soa")
    local function refuses(wanted, method) support.raises("compile", wanted, heap.each, heap, Node, method) end
    refuses("did you mean weight?", "self->wieght = 1;")
    refuses("self->name", "self.weight = 1;")
    refuses("wait", "for_all(Node, n) { self->weight = n->wait; }")
    refuses("only be added to", "f64 most = 0; for_all(Node, n, most) { most = max(most, n->weight); }")
    refuses("no class Twig", "for_all(Twig, t) {}")
    refuses("destroy it later", "for_all(Node, n) {} destroy(self);")
    refuses("user_class_spec.lua:" .. debug.getinfo(1, "l").currentline .. ":", "self->leaf = self;")
    support.raises("argument", "not among this heap's", heap.each, heap, nbody.Body, ";")
    support.raises("argument", 'did you mean "weight"', heap.column, heap, Node, "wieght")
    support.raises("argument", "without classes", sbl.workloads.nbody, heap)
    support.raises("argument", "refers to Leaf", sbl.heap, {bytes = "1MiB", classes = {Node}})
    support.raises("argument", "must be f32", sbl.class, "A", "f32 *x")
    support.raises("oom", "bookkeeping", heap.new, new_heap("soa", 64), Node, 1)
  end)

  it("are bisected by heap-custom", function()
    local rows = runs.recipe("heap-custom", "--grains 60 --steps 2 --step 16KiB --allocators soa,system", "custom")
    assert.same({"ok", "ok"}, runs.column(rows, "status"))
  end)
end)
