-- The allocators on a GPU: allocation beside device malloc, nbody beside plain arrays, and wa-tor.
local is_emulated = sbl.info().device:find("emulated")
local BYTES = is_emulated and "1MiB" or "1GiB"
local SCALABILITY = is_emulated and {threads = 64, per_thread = 2} or {threads = 16384, per_thread = 32}
local NBODY = is_emulated and {bodies = 40, steps = 1} or {bodies = 20000, steps = 20}
local WATOR = is_emulated and {width = 8, height = 8, steps = 2} or {steps = 13}
local NAMES = require("sbl.heap_study").ALLOCATORS

local rows, best = {}, {scalability = {}, nbody = {}, wator = {}}
local function keep(workload, name, result)
  best[workload][name] = math.min(best[workload][name] or math.huge, result.seconds)
  rows[#rows + 1] = {workload = workload, allocator = name, seconds = result.seconds, device = result.device}
  return result
end

local checksum = sbl.workloads.nbody("soa", NBODY).checksum
for round = 1, is_emulated and 1 or 3 do
  keep("nbody", "plain soa", sbl.workloads.nbody("soa", NBODY))
  for _, name in ipairs(NAMES) do
    local heap <close> = sbl.heap{allocator = name, bytes = BYTES}
    keep("scalability", name, sbl.workloads.scalability(heap, SCALABILITY))
    assert(math.abs(keep("nbody", name, sbl.workloads.nbody(heap, NBODY)).checksum - checksum) < 1e-4, name)
    if name ~= "system" then -- device malloc needs minutes for its millions of objects
      WATOR.verify = round == 1 and name == "soa"
      keep("wator", name, sbl.workloads.wator(heap, WATOR))
    end
  end
end

if not is_emulated then
  sbl.results(rows):save(sbl.out("heaps.csv"))
  print(("ratio: allocation: soa is %.0f times device malloc (target 100)"):format(
    best.scalability.system / best.scalability.soa))
  for _, workload in ipairs({"scalability", "nbody", "wator"}) do
    local parts = {}
    for _, name in ipairs({"plain soa", table.unpack(NAMES, 2)}) do
      local seconds = best[workload][name]
      parts[#parts + 1] = seconds and ("%s %.2f"):format(name, seconds / best[workload].soa)
    end
    print(("ratio: %s: soa %.2f ms; times that: %s"):format(
      workload, best[workload].soa * 1e3, table.concat(parts, ", ")))
  end
end
print(("%d runs checked%s"):format(#rows, is_emulated and "; emulated times are not kept" or ""))
