local support = require("support")

describe("sbl.pow2", function()
  it("doubles up to and including hi, in integers where it can", function()
    assert.same({3, 6, 12}, sbl.pow2(3, 12))
    assert.same({0.25, 0.5, 1, 2}, sbl.pow2(0.25, 3))
    assert.equal("1.0 1024", sbl.pow2(0.5, 1)[2] .. " " .. sbl.pow2(2 ^ 10, 2 ^ 10)[1])
    assert.same({1024, 2048}, sbl.pow2("1KiB", "2KiB"))
    assert.equal(63, #sbl.pow2(1, math.maxinteger))
  end)

  it("refuses ends that give no list", function()
    support.raises("argument", "above 0", sbl.pow2, 0, 8)
    support.raises("argument", "below its lo", sbl.pow2, 8, 4)
    support.raises("argument", "finite", sbl.pow2, 1, math.huge)
  end)
end)

describe("sbl.range", function()
  it("gives the decimals that were meant", function()
    assert.same({0, 0.1, 0.2, 0.3}, sbl.range(0, 0.3, 0.1))
    assert.same({-0.3, -0.2, -0.1, 0, 0.1}, sbl.range(-0.3, 0.1, 0.1))
    assert.same({0.95, 0.9, 0.85}, sbl.range(0.95, 0.85, -0.05))
    assert.equal("0.0 1.0 3000000", sbl.range(0, 1, 0.1)[1] .. " " .. sbl.range(0, 1, 0.1)[11] .. " " ..
      sbl.range(1e6, 3e6, 1e6)[3])
  end)

  it("is exact for large integers", function()
    assert.same({1, 4, 7}, sbl.range(1, 9, 3))
    assert.same({(1 << 60) + 1, (1 << 60) + 2}, sbl.range((1 << 60) + 1, (1 << 60) + 2))
  end)

  it("refuses a step that never arrives", function()
    support.raises("argument", "cannot get", sbl.range, 1, 5, 0)
    support.raises("argument", "cannot get", sbl.range, 5, 1)
  end)
end)

describe("sbl.bytes", function()
  it("reads sizes exactly", function()
    assert.equal(261 * 1024 * 1024, sbl.bytes("261MiB"))
    assert.equal(300000000, sbl.bytes("0.3 GB"))
    assert.equal("1024", tostring(sbl.bytes(2 ^ 10)))
  end)

  it("refuses what is no size, or is ambiguous", function()
    for _, text in ipairs({"", "MB", "-1MB", "5M", "1,5GB", "1.5", "99999999999TB"}) do
      support.raises("argument", "size", sbl.bytes, text)
    end
  end)
end)
