-- A script's axpy and nbody beside sbl's own, on the run's device.
local nbody = dofile(debug.getinfo(1, "S").source:match("^@(.*/)") .. "../../support/user_nbody.lua")

local function best_of(rounds, ours, theirs)
  local mine, built_in = math.huge, math.huge
  for _ = 1, rounds do mine, built_in = math.min(mine, ours()), math.min(built_in, theirs()) end
  return mine / built_in
end

-- `report` gets each name, and the script's time over the built-in time.
return function(elements, bodies, report)
  local x, y = sbl.random{elements}, sbl.zeros{elements}
  local axpy = sbl.kernel{params = "f64 a, const f64 *x, f64 *y", each = "y[i] += a * x[i];"}
  axpy{over = #x, a = 2, x = x, y = y}
  assert(sbl.allclose(y, x * 2))
  report("axpy beside the triad", best_of(9, function() return axpy{over = #x, a = 2, x = x, y = y}.seconds end,
    function() return sbl.bandwidth{kind = "triad", bytes = 8 * elements, nruns = 1}.seconds end))

  for _, allocator in ipairs(require("sbl.heap_study").OWN_ALLOCATORS) do
    local own <close> = sbl.heap{allocator = allocator, bytes = "16MiB", classes = {nbody.Body}}
    local other <close> = sbl.heap{allocator = allocator, bytes = "16MiB"}
    nbody.populate(own, bodies)
    local start = nbody.snapshot(own)
    nbody.step(own)
    assert(nbody.force_error(own, start, 10) < 1e-5)
    report("nbody on " .. allocator, best_of(25, function() return nbody.step(own) end,
      function() return sbl.workloads.nbody(other, {bodies = bodies, steps = 1}).seconds end))
  end
end
