local support = require("support")

local ALLOCATORS = require("sbl.heap_study").ALLOCATORS
local BYTES = "1MiB" -- one size for all, since CUDA's system heap can have no other in this process
local workloads = sbl.workloads

local function assert_empty(heap)
  local stats = heap:stats()
  assert.same({0, 0, 0}, {stats.objects, stats.slots, stats.fragmentation})
end

for _, allocator in ipairs(ALLOCATORS) do
  describe("a heap of " .. allocator, function()
    local heap
    before_each(function() heap = sbl.heap{allocator = allocator, bytes = BYTES} end)
    after_each(function() heap:close() end)

    it("gives wa-tor the populations of a serial run without a heap", function()
      for _, shape in ipairs({{37, 29}, {1, 9}, {2, 2}}) do
        local series = workloads.wator(heap, {width = shape[1], height = shape[2], steps = 25, verify = true}).series
        assert.same({26, 0, 25}, {#series, series[1].step, series[26].step})
        for _, row in ipairs(series) do
          local slots = row.fish_slots + row.shark_slots
          assert.is_true(row.fish_slots >= row.fish and row.shark_slots >= row.sharks)
          assert.near(slots > 0 and 1 - (row.fish + row.sharks) / slots or 0, row.fragmentation, 1e-12)
        end
        assert_empty(heap)
      end
    end)

    it("gives nbody the answer of plain arrays", function()
      local options = {bodies = 139, steps = 2, verify = true}
      local result = workloads.nbody(heap, options)
      assert.is_true(result.error < 1e-3 and result.enumerate_seconds <= result.seconds)
      assert.near(workloads.nbody("soa", options).checksum, result.checksum, 1e-9)
      assert.near(workloads.nbody("aos", options).checksum, result.checksum, 1e-9)
      assert_empty(heap)
    end)

    it("raises oom for a workload that does not fit, and stays usable", function()
      support.raises("oom", "does not fit", workloads.scalability, heap, {threads = 512, per_thread = 200})
      support.raises("oom", "does not fit", workloads.nbody, heap, {bodies = 200000, steps = 1})
      support.raises("oom", "does not fit", workloads.wator, heap, {width = 512, height = 512, steps = 1000000})
      assert_empty(heap)
      local result = workloads.scalability(heap, {threads = 300, per_thread = 7})
      assert.same({2100, result.alloc_seconds + result.free_seconds}, {result.objects, result.seconds})
      assert_empty(heap)
    end)

    if allocator == "system" then return end

    it("holds exactly as many objects as it says, within its bytes", function()
      local stats = heap:stats()
      assert.equal(heap.bytes, stats.data_bytes + stats.overhead_bytes)
      assert.is_true(stats.capacity * 64 > 0.98 * heap.bytes)
      local peak = sbl.memory.peak(function()
        workloads.scalability(heap, {threads = stats.capacity, per_thread = 1})
      end)
      assert.is_true(peak < 8 * stats.capacity + 1000) -- the workload's own references, and no more
      support.raises("oom", "does not fit", workloads.scalability, heap, {threads = stats.capacity + 1, per_thread = 1})
    end)

    it("raises oom when it is too small for its own bookkeeping", function()
      for _, bytes in ipairs({1, 300, 4096}) do
        local tiny <close> = sbl.heap{allocator = allocator, bytes = bytes}
        assert.equal(0, tiny:stats().capacity)
        support.raises("oom", "out of memory", workloads.wator, tiny, {width = 8, height = 8})
      end
    end)
  end)
end

describe("a heap", function()
  it("prints its layout", function()
    local heap <close> = sbl.heap{bytes = BYTES}
    workloads.wator(heap, {width = 4, height = 4, steps = 0})
    support.contains(heap, "soa heap of 1 MiB on " .. support.device)
    support.contains(heap, "blocks of 3840 bytes")
    support.contains(heap, "of class Fish (60 bytes, 64 a block) or ")
    support.contains(heap, "of class Shark (64 bytes, 60 a block)")
  end)

  it("of scatter holds half as much when a warp's requests are merged", function()
    local fair <close> = sbl.heap{allocator = "scatter", bytes = BYTES}
    local merged <close> = sbl.heap{allocator = "scatter", bytes = BYTES, coalesce = true}
    assert.equal(fair:stats().capacity, 2 * merged:stats().capacity)
    workloads.wator(merged, {width = 16, height = 16, steps = 5, verify = true})
    support.raises("unsupported", "for scatter", sbl.heap, {bytes = BYTES, coalesce = true})
  end)

  it("refuses a bad size, name or option", function()
    support.raises("argument", 'did you mean "slab"', sbl.heap, {allocator = "slap", bytes = BYTES})
    support.raises("argument", "needs bytes", sbl.heap, {})
    for _, bytes in ipairs({0, -1, 1.5, "lots"}) do support.raises("argument", "", sbl.heap, {bytes = bytes}) end
    support.raises("argument", "at most 256 GiB", sbl.heap, {bytes = "100TiB"})
    local heap = sbl.heap{bytes = BYTES}
    support.raises("argument", "2^31 - 1 cells", workloads.wator, heap, {width = 65536, height = 65536})
    support.raises("argument", "a heap first", workloads.wator, {width = 8})
    heap:close()
    support.raises("argument", "closed", workloads.nbody, heap)
  end)

  it("is left empty by a time-out", function()
    require("runs").keep_no_folder()
    local heap <close> = sbl.heap{allocator = "system", bytes = BYTES}
    local rows = sbl.sweep{timeout = 0.05, run = function()
      return workloads.wator(heap, {width = 48, height = 48, steps = 1000000})
    end}
    assert.equal("timeout", rows[1].status)
    assert_empty(heap)
  end)

  if support.device == "cuda" then
    it("of system has one size on CUDA", function()
      sbl.heap{allocator = "system", bytes = BYTES}:close()
      support.raises("argument", "isolate = true", sbl.heap, {allocator = "system", bytes = "2MiB"})
    end)
  end

  local info = sbl.info()
  local test = (info.gpu_memory or info.memory) > sbl.bytes("12GiB") and it or pending
  for _, allocator in ipairs(require("sbl.heap_study").OWN_ALLOCATORS) do
    test("of " .. allocator .. " works past 4 GiB (on a device with 12)", function()
      local heap <close> = sbl.heap{allocator = allocator, bytes = "4400MiB"}
      assert.is_true(workloads.scalability(heap, {threads = 16384, per_thread = 4300}).objects * 64 > 1 << 32)
      assert_empty(heap)
    end)
  end
end)
