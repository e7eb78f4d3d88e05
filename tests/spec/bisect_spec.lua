local native = require("sbl.native")
local runs = require("runs")
local support = require("support")
runs.keep_no_folder()

local function ends(options)
  local found = sbl.bisect(options)
  return {found.pass or "none", found.fail or "none", found.monotone}
end

describe("sbl.bisect", function()
  it("finds every boundary, in both directions", function()
    for edge = 1, 12 do
      assert.same({edge, edge - 1, true}, ends{lo = 0, hi = 12, run = function(n) return n >= edge end})
      assert.same({edge - 1, edge, true}, ends{lo = 0, hi = 12, run = function(n) return n < edge end})
    end
  end)

  it("keeps to lo + k * step, or hi", function()
    assert.same({25, 20, true}, ends{lo = 0, hi = 25, step = 10, run = function(n) return n > 21 end})
    assert.same({0.3, 0.4, true}, ends{lo = 0, hi = 1, step = 0.1, run = function(n) return n <= 0.3 end})
    local edge = (1 << 60) + 1
    assert.same({edge, edge - 1, true}, ends{lo = 0, hi = math.maxinteger, run = function(n) return n >= edge end})
  end)

  it("takes sizes, counts oom as failing, and drops garbage before each probe", function()
    local found = sbl.bisect{lo = "1MiB", hi = "64MiB", step = "1MiB", run = function(bytes)
      assert.equal(0, sbl.memory.live())
      sbl.memory.limit(bytes)
      return sbl.zeros({5 * 2 ^ 17})
    end}
    sbl.memory.limit(nil)
    assert.same({5 << 20, 4 << 20}, {found.pass, found.fail})
    assert.same({"oom", false, "ok", true},
      {found.probes[1].status, found.probes[1].passed, found.probes[2].status, found.probes[2].passed})
  end)

  it("says what it means when the ends agree", function()
    local function always() return true end
    assert.same({"none", 9, true}, ends{lo = 1, hi = 9, run = function() return false end})
    assert.same({1, "none", true}, ends{lo = 1, hi = 9, find = "least", run = always})
    assert.same({9, "none", true}, ends{lo = 1, hi = 9, find = "greatest", run = always})
    assert.is_false(sbl.bisect{lo = 1, hi = 9, run = function(n) return n == 5 end}.monotone)
    support.raises("argument", "both ends pass", sbl.bisect, {lo = 1, hi = 9, run = always})
  end)

  it("passes a value only if every trial does", function()
    local tries = {}
    assert.same({60, 59, true}, ends{lo = 0, hi = 100, trials = 3, run = function(n)
      tries[n] = (tries[n] or 0) + 1
      return n >= 60 or (n >= 40 and tries[n] < 3)
    end})
    assert.same({1, 3}, {tries[0], tries[100]})
  end)

  it("notices a pass or a failure beyond the boundary", function()
    assert.same({64, 63, false}, ends{lo = 0, hi = 128, run = function(n) return n >= 64 and n ~= 66 end})
    assert.same({64, 63, false}, ends{lo = 0, hi = 128, run = function(n) return n >= 64 or n == 61 end})
    for _, hi in ipairs({1000, 1024, 1500, 4000}) do
      assert.is_false(sbl.bisect{lo = 0, hi = hi, run = function(n) return n >= 100 and n < 400 or
        n >= 900 end}.monotone)
    end
    assert.is_false(sbl.bisect{lo = 0, hi = 1000, run = function(n) return n >= 100 and n < 400 end}.monotone)
  end)

  it("fails a value that times out, and stops at anything unexpected", function()
    assert.same({1, 2, true}, ends{lo = 1, hi = 2, timeout = 0.2, run = function(n)
      repeat until n == 1
      return true
    end})
    support.raises("argument", "returned nothing", sbl.bisect, {lo = 1, hi = 9, run = function() end})
    support.raises("unsupported", "no", sbl.bisect,
      {lo = 1, hi = 9, run = function() native.raise("unsupported", "no") end})
    support.raises("argument", "above lo", sbl.bisect, {lo = 9, hi = 1, run = print})
    support.raises("argument", "step", sbl.bisect, {lo = 1, hi = 9, step = 0, run = print})
  end)

  it("counts a crash as failing, with isolate", function()
    local project = runs.project [[
      print(sbl.bisect{lo = 0, hi = 8, isolate = true, run = function(n)
        return n <= 5 or os.execute("kill -9 " .. own_id())
      end})]]
    assert.matches("^pass = 5, fail = 6, monotone = true", project.output("x.lua"))
  end)
end)
