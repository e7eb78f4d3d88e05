local runs = require("runs")
local support = require("support")

-- Objects of three classes link to each other at random, and die at random. After each defragmentation, every object
-- must have the fields and the links that it had before, by number.
local script = support.file("defragment.lua", [=[
  local count, seeds, rounds = tonumber(arg[1]), tonumber(arg[2]), tonumber(arg[3])
  local Item = sbl.class("Item", "i32 number, Item *links[2], u8 tag", {abstract = true})
  local Small = sbl.class("Small", "", {base = Item})
  local Large = sbl.class("Large", "f64 load[5], Small *own", {base = Item})
  local Maker = sbl.class("Maker", "i32 number")
  local ACT = sbl.kernel{params = "Item **items, i32 action, i64 seed, f64 dying, i64 count", each = [[
    Item *item = items[i];
    if (action == 0 && !item) {
      item = items[i] = random_unit(seed, i) < 0.5 ? (Item *)make(Small) : make(Large);
      item->number = i + 1;
      item->tag = i + seed;
      if (Large *large = cast(Large, item)) large->load[4] = random_unit(seed + 1, i);
    } else if (action == 1 && random_unit(seed + 2, i) < dying) {
      destroy(item);
      items[i] = NULL;
    } else if (action == 2 && item) {
      for (int k = 0; k < 2; k++) item->links[k] = items[(i64)(count * random_unit(seed + 3 + k, i))];
      if (Large *large = cast(Large, item)) large->own = cast(Small, item->links[1]);
    }
    destroy(self);]]}

  local function picture(heap, items)
    local function column(class, name) return heap:column(class, name):totable() end
    local number_of, lines, numbers = {[0] = 0}, {}, column(Item, "number")
    for k, own in ipairs(column(Item, "self")) do number_of[own] = numbers[k] end
    for k, own in ipairs(items:totable()) do
      assert(number_of[own] == (own == 0 and 0 or k), "the array names another object")
      lines[k] = ""
    end
    local links, tags, loads, owns = column(Item, "links"), column(Item, "tag"), column(Large, "load"),
      column(Large, "own")
    for k, n in ipairs(numbers) do
      lines[n] = ("%s%d %d %d"):format(lines[n], tags[k], number_of[links[k][1]], number_of[links[k][2]])
    end
    for k, n in ipairs(column(Large, "number")) do
      lines[n] = ("%s %a %d"):format(lines[n], loads[k][5], number_of[owns[k]])
    end
    return table.concat(lines, "\n")
  end

  local moved = 0
  for seed = 1, seeds do
    local heap <close> = sbl.heap{bytes = 80 * count + 16384, classes = {Item, Small, Large, Maker}}
    local items = heap:references(Item, count)
    for round = 1, rounds do
      for action = 0, 2 do
        heap:new(Maker, count, ACT, {items = items, action = action, seed = 1000 * seed + 10 * round, count = count,
          dying = ({0.6, 0.2, 0.95})[(seed + round) % 3 + 1]})
      end
      local before = picture(heap, items)
      moved = moved + heap:defragment(round % 2 == 0 and Large or nil).moved + heap:defragment(Item).moved
      assert(picture(heap, items) == before, "an object or a link has changed")
      for _, class in ipairs(heap:stats().classes) do
        assert(class.slots - class.objects < class.block_slots, "a class is not packed")
      end
      assert(heap:defragment().moved == 0)
    end
    heap:clear()
    assert(heap:stats().slots == 0, "slots are left")
  end
  assert(moved > count // 10, "hardly anything moved")]=])

local function passes(environment, options, words)
  local run = support.shell(('%s timeout 120 "$SBL" %s %s %s'):format(environment, options, support.quote(script),
    words))
  assert.same({0, ""}, {run.status, run.err})
end

describe("defragmentation", function()
  local compiling = runs.can_compile() and it or pending
  compiling("keeps every object and link", function()
    if support.device == "cpu" then return passes("", "--threads 16", "6000 3 4") end
    if not support.is_emulated then return passes("", "", "50000 2 3") end
    for seed, mode in ipairs({"whole", "subset", "single", "single"}) do
      passes(("SBL_EMULATOR_SEED=%d SBL_EMULATOR_ACTIVEMASK=%s"):format(seed, mode), "", "400 1 2")
    end
  end)

  local slowly = (os.getenv("SBL_TEST_LONG") or not support.is_emulated) and compiling or pending
  slowly("works in a heap with no free block, and gives the room to another class", function()
    local Dot, Line = sbl.class("Dot", "i32 number"), sbl.class("Line", "i32 number")
    local heap <close> = sbl.heap{bytes = "8KiB", classes = {Dot, Line}}
    local room = heap:stats().capacity
    local FILL = "self->number = i;"
    heap:new(Dot, room, FILL)
    heap:each(Dot, "if (self->number % 2) destroy(self);")
    assert.equal(room, heap:stats().slots)
    assert.is_true(heap:defragment(Dot).moved > 0)
    local left = heap:stats()
    assert.same({room // 2, (room // 2) * (room // 2 - 1)}, {left.objects, heap:column(Dot, "number"):sum()})
    assert.is_true(left.slots < room // 2 + 64)
    heap:new(Line, room - left.slots, FILL)
  end)

  it("leaves wa-tor's populations as they are, in fewer slots", function()
    local heap <close> = sbl.heap{bytes = "1MiB"}
    local function run(defragment)
      return sbl.workloads.wator(heap, {width = 48, height = 40, steps = 12, verify = true, defragment = defragment})
    end
    local plain, packed = run(false), run(true)
    assert.is_true(packed.moved > 0 and packed.series[13].fragmentation < plain.series[13].fragmentation)
  end)

  it("is for soa alone", function()
    local heap <close> = sbl.heap{allocator = "slab", bytes = "1MiB"}
    support.raises("unsupported", "only soa", sbl.workloads.wator, heap, {width = 4, height = 4, defragment = true})
    local with_class <close> = sbl.heap{allocator = "slab", bytes = "1MiB", classes = {sbl.class("Dot", "f32 x")}}
    support.raises("unsupported", "only soa", with_class.defragment, with_class)
  end)
end)
