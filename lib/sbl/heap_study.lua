-- What the heap recipes share.
local check = require("sbl.check")
local native = require("sbl.native")
local study = require("sbl.study")

local with_coalesce = {table.unpack(native.allocators)}
table.insert(with_coalesce, "scatter+coalesce")

local heap_study = {
  ALLOCATORS = native.allocators,
  OWN_ALLOCATORS = {table.unpack(native.allocators, 1, #native.allocators - 1)},
  WITH_COALESCE = with_coalesce,
  enumerate = study.enumerate,
  repeats = study.repeats,
  sweep = study.sweep,
  report = study.report,
  on_gpu = study.on_gpu,
  MIB = 1 << 20,
  is_ok = require("sbl.results").is_ok,
  SIZE_HELP = "wator: the width, with a height of 1.25 times that; nbody: bodies; scalability: objects a thread",
}

---Runs a workload whose size is one number, on a new heap. The allocator "scatter+coalesce" is
---`scatter` with that option, and for nbody "plain-soa" and "plain-aos" are the baselines.
---@param allocator string
---@param bytes sbl.Size
---@param problem {workload: string, size: integer, steps: integer?, threads: integer?}
---@return any result
function heap_study.run(allocator, bytes, problem)
  local workload = check.choice(problem.workload, "the workload", {"wator", "nbody", "scalability"})
  local size, steps = problem.size, problem.steps
  local layout = allocator:match("^plain%-(.*)")
  if layout and workload ~= "nbody" then native.raise("unsupported", "plain arrays are for nbody") end
  if layout then return sbl.workloads.nbody(layout, {bodies = size, steps = steps}) end

  local name, merges = allocator:gsub("%+coalesce$", "")
  local is_made, made = pcall(sbl.heap, {allocator = name, bytes = bytes, coalesce = merges > 0})
  if not is_made and native.error_kind(made) == "oom" then -- which must not count as the workload's
    check.fail("a heap of %s cannot be made, so ask for less: %s", native.size_text(sbl.bytes(bytes)), made)
  end
  local heap <close> = is_made and made or error(made, 0)
  if workload == "wator" then
    return sbl.workloads.wator(heap, {width = size, height = size * 5 // 4, steps = steps})
  end
  if workload == "nbody" then return sbl.workloads.nbody(heap, {bodies = size, steps = steps}) end
  return sbl.workloads.scalability(heap, {threads = problem.threads, per_thread = size})
end

---The sizes that a bisection's heaps really had. A GPU's driver may round those of `system`, which a process can ask
---only once.
---@param allocator string
---@param found sbl.Boundary
---@return number? pass
---@return number? fail
function heap_study.true_sizes(allocator, found)
  local function size_of(asked)
    if not asked or allocator ~= "system" or not study.on_gpu() then return asked end
    return sbl.sweep{name = "the driver's size", isolate = true, axes = {{asked = {asked}}}, run = function(p)
      return {bytes = sbl.heap{allocator = "system", bytes = p.asked}.bytes}
    end}[1].bytes
  end
  return size_of(found.pass), size_of(found.fail)
end

return heap_study
