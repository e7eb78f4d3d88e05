local support = require("support")

local MIB = 1 << 20

describe("sbl.memory", function()
  after_each(function() sbl.memory.limit(nil) end)

  it("counts live bytes exactly", function()
    collectgarbage()
    local before = sbl.memory.live()
    local a = sbl.zeros({1000}, {dtype = "f32"})
    assert.equal(before + 4000, sbl.memory.live())
    a:close()
    assert.equal(before, sbl.memory.live())
  end)

  it("gives the peak above the starting level, when nested too", function()
    local _ <close> = sbl.zeros({500})
    local inner
    local outer, returned = sbl.memory.peak(function()
      sbl.zeros({1000}):close()
      inner = sbl.memory.peak(function() sbl.zeros({10}):close() end)
      return "value"
    end)
    assert.same({8000, 80, "value"}, {outer, inner, returned})
  end)

  it("raises oom past the limit, and goes on working", function()
    assert.equal(MIB, sbl.memory.limit("1MiB"))
    support.raises("oom", "1 MiB limit", sbl.zeros, {MIB})
    assert.equal(10, #sbl.zeros({10}))
    assert.is_true(sbl.memory.limit(nil) > MIB)
    support.raises("oom", "out of memory", sbl.zeros, {1 << 40, 1 << 40})
  end)

  it("collects garbage before it raises oom", function()
    sbl.memory.limit("3MiB")
    collectgarbage("stop")
    finally(function() collectgarbage("restart") end)
    for _ = 1, 10 do assert.equal(MIB, sbl.zeros({MIB // 8}).bytes) end
  end)

  it("keeps dropped arrays from piling up", function()
    local peak = sbl.memory.peak(function()
      for _ = 1, 50 do sbl.zeros({MIB}) end
    end)
    assert.is_true(peak <= 5 * 8 * MIB)
  end)
end)
