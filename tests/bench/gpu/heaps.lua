-- The allocators on a GPU: allocation beside device malloc, nbody beside plain arrays, and wa-tor.
local gpu = dofile(arg[0]:match("^.*/") .. "../support/gpu.lua")

local OPTIONS = gpu.is_emulated and
  {scalability = {threads = 64, per_thread = 2}, nbody = {bodies = 40, steps = 1},
    wator = {width = 8, height = 8, steps = 2}} or
  {scalability = {threads = 16384, per_thread = 16}, nbody = {bodies = 20000, steps = 20},
    wator = {width = 1024, height = 1280, steps = 13}}
local NAMES = require("sbl.heap_study").ALLOCATORS

local heaps = {["plain soa"] = "soa"}
for _, name in ipairs(NAMES) do
  heaps[name] = sbl.heap{allocator = name, bytes = gpu.is_emulated and "1MiB" or "1GiB"}
end

local function outcome(result)
  return result.checksum or result.series and result.series[#result.series].fish or result.objects
end

for workload, options in pairs(OPTIONS) do
  local cases = {}
  for _, name in ipairs({workload == "nbody" and "plain soa" or false, table.unpack(NAMES)}) do
    if name and not (name == "system" and workload == "wator") then -- malloc needs minutes for its millions of objects
      cases[#cases + 1] = {name = name, run = function() return sbl.workloads[workload](heaps[name], options) end}
    end
  end
  options.verify = workload ~= "nbody" or gpu.is_emulated -- nbody's serial reference is slow
  local expected = outcome(sbl.workloads[workload](heaps.soa, options))
  options.verify = nil
  local found, parts = gpu.compare(workload, cases, function(result)
    assert(math.abs(outcome(result) - expected) < 1e-4, "its result differs from soa's")
  end), {}
  for name, row in pairs(found) do
    parts[#parts + 1] = name ~= "soa" and ("%s %.2f"):format(name, row.seconds / found.soa.seconds) or nil
  end
  gpu.report("%s: soa %.2f ms; times that: %s", workload, found.soa.seconds * 1e3, table.concat(parts, ", "))
end
gpu.finish()
