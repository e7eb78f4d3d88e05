local runs = require("runs")

local function run(name, words)
  return runs.recipe("heap-" .. name, words, name)
end

describe("the recipe", function()
  it("heap-bisect finds the smallest heap, for system too", function()
    local rows = run("bisect", "--workload nbody --size 600 --steps 0 --most 16MiB --step 4KiB --allocators soa,system")
    assert.same({"soa", "system"}, runs.column(rows:sort("allocator"), "allocator"))
    for _, row in ipairs(rows) do
      assert.equal("ok", row.status)
      -- 600 bodies of 32 bytes. A real driver rounds its heap up.
      if row.allocator == "soa" then assert.is_true(row.bytes > 19200 and row.fails_at == row.bytes - 4096) end
    end
  end)

  it("heap-capacity finds the largest problem", function()
    local rows = run("capacity", "--workload nbody --bytes 64KiB --most 4096 --step 64 --steps 0 --allocators bitmap")
    assert.same({1984, 2048}, {rows[1].size, rows[1].fails_at})
  end)

  it("heap-scalability goes on to exhaustion", function()
    local rows = run("scalability", "--bytes 64KiB --threads 64 --counts 4,12,16 --allocators soa,scatter+coalesce")
    assert.same({"ok", "ok", "oom", "ok", "oom", "oom"}, runs.column(rows, "status"))
  end)

  it("heap-fragmentation has the objects and each allocator's slots at each step", function()
    local rows = run("fragmentation", "--size 16 --steps 3 --bytes 1MiB --allocators soa,bitmap")
    local slots = rows:pivot{rows = "step", columns = "slots_of", values = "slots"}
    assert.equal(4, #slots)
    for _, row in ipairs(slots) do assert.is_true(row.soa > row.objects and row.bitmap == row.objects) end
  end)

  it("heap-fragmentation has each species' objects and slots, with and without defragmenting", function()
    local rows = run("fragmentation", "--width 64 --height 48 --steps 10 --bytes 1MiB --allocators soa,soa+defragment")
      :filter(function(row) return row.step == 10 and row.slots_of ~= "objects" end)
    assert.same({{81, 81}, {337, 337}}, {runs.column(rows, "fish"), runs.column(rows, "sharks")})
    assert.same({128, 360}, {rows[2].fish_slots, rows[2].shark_slots})
    assert.is_true(rows[1].slots > rows[2].slots)
  end)

  it("heap-fragmentation goes on past an allocator that runs out", function()
    local rows = run("fragmentation", "--size 16 --steps 1 --bytes 16KiB --allocators scatter+coalesce,bitmap")
    assert.same({"objects", "bitmap", "objects", "bitmap"}, runs.column(rows, "slots_of"))
  end)

  it("heap-bisect does not take a heap that cannot be made for one that is too small", function()
    runs.project("").refuses("--memory-limit 1MiB heap-bisect --size 8 --allocators soa", "1 GiB cannot be made")
  end)

  it("heap-compare has every allocator, and plain arrays for nbody", function()
    local rows = run("compare", "--workloads nbody,wator --bytes 8MiB --bodies 40 --nbody-steps 1 --width 8 " ..
      "--height 3 --wator-steps 1 --repeats 2")
    assert.same({12, 1}, {#rows:filter(require("sbl.results").is_ok), rows[1].relative})
    for i = 2, 7 do assert.near(rows[1].checksum, rows[i].checksum, 1e-9) end
  end)
end)
