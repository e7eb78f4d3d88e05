local runs = require("runs")
local support = require("support")
runs.keep_no_folder()

describe("on this device, a sweep", function()
  it("stops a kernel at its time-out, and the graph still works", function()
    local graph <close> = sbl.graph.load("kron:4")
    local rows = sbl.sweep{axes = {{iterations = {1 << 50, 2}}}, timeout = 1, run = function(p)
      return graph:pagerank{tolerance = 0, max_iterations = p.iterations}
    end}
    assert.same({"timeout", "ok"}, runs.column(rows, "status"))
    assert.same({sbl.info().device, sbl.info().device}, runs.column(rows, "device"))
  end)

  it("flushes the caches before each cold sample, outside the memory limit", function()
    local native, flushes, seen = require("sbl.native"), 0, {}
    local flush = native.flush_caches
    finally(function()
      native.flush_caches = flush
      sbl.memory.limit(nil)
    end)
    native.flush_caches = function()
      flushes = flushes + 1
      flush()
    end
    sbl.memory.limit("1KiB")
    sbl.sweep{repeats = 2, cold = true, run = function() seen[#seen + 1] = flushes end}
    sbl.time(function() seen[#seen + 1] = flushes end, {repeats = 1, cold = true})
    assert.same({1, 2, 3, 4}, seen)
  end)

  if support.is_emulated then -- only the emulator can be told to fail
    it("loses only the isolated point whose GPU call fails", function()
      local project = runs.project [[
        local rows = sbl.sweep{axes = {{kernel = {"cusparse", "thread"}}}, isolate = true, shuffle = false,
          run = function(p) return sbl.graph.load("kron:4"):pagerank{kernel = p.kernel} end}
        print(rows[1].status, rows[2].status)]]
      assert.equal("error\tok\n", project.output("x.lua", "SBL_EMULATOR_FAIL=cusparseSpMV=700"))
    end)
  end

  it("runs an isolated point on the same device", function()
    local project = runs.project [[
      local row = sbl.sweep{inputs = {"kron:4"}, load = sbl.graph.load, isolate = true,
        run = function(_, graph) return graph:pagerank{verify = true} end}[1]
      print(row.status, row.device)]]
    assert.equal("ok\t" .. sbl.info().device .. "\n", project.output("x.lua"))
  end)
end)
