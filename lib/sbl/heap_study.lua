-- What the heap recipes share.
local check = require("sbl.check")
local collections = require("sbl.collections")
local native = require("sbl.native")
local study = require("sbl.study")

local heap_study = {
  ALLOCATORS = native.allocators,
  OWN_ALLOCATORS = {table.unpack(native.allocators, 1, #native.allocators - 1)},
  WITH_COALESCE = collections.concatenated(native.allocators, {"scatter+coalesce"}),
  WITH_DEFRAGMENT = collections.concatenated(native.allocators, {"soa+defragment"}),
  enumerate = study.enumerate,
  repeats = study.repeats,
  sweep = study.sweep,
  report = study.report,
  on_gpu = study.on_gpu,
  MIB = 1 << 20,
  is_ok = study.is_ok,
  APPLICATIONS = {"nbody", "collision", "barnes_hut", "structure", "wator", "sugarscape", "traffic", "game_of_life",
    "generation"},
  SIZE_HELP = "bodies, joints, crossings, objects a thread, or a grid's width",
  HEIGHT_HELP = "of a grid, or 0 for its width, and for wa-tor 1.25 times that",
}

---@class sbl.StudiedWorkload
---@field unit string what its size counts
---@field aspect number? of a grid: its usual height over its width
---@field least_bytes integer that a unit needs in any heap
---@field size integer of a problem that takes a small CPU about a tenth of a second
---@field steps integer? of that problem
---@field peak_steps integer? by which it has needed the most room

---@type table<string, sbl.StudiedWorkload>
local WORKLOADS = {
  nbody = {unit = "bodies", least_bytes = 24, size = 8192, steps = 2, peak_steps = 0},
  collision = {unit = "bodies", least_bytes = 48, size = 4096, steps = 3, peak_steps = 0},
  barnes_hut = {unit = "bodies", least_bytes = 100, size = 4096, steps = 5, peak_steps = 0},
  structure = {unit = "joints", least_bytes = 128, size = 2048, steps = 15, peak_steps = 0},
  wator = {unit = "cells", aspect = 1.25, least_bytes = 24, size = 256, steps = 80, peak_steps = 80},
  sugarscape = {unit = "cells", aspect = 1, least_bytes = 40, size = 128, steps = 40, peak_steps = 0},
  traffic = {unit = "crossings", least_bytes = 2000, size = 1024, steps = 150, peak_steps = 50},
  game_of_life = {unit = "cells", aspect = 1, least_bytes = 16, size = 256, steps = 20, peak_steps = 2},
  generation = {unit = "cells", aspect = 1, least_bytes = 12, size = 256, steps = 80, peak_steps = 40},
  scalability = {unit = "objects a thread", least_bytes = 1 << 19, size = 384},
}

---@param given string with hyphens or underscores
---@return string name
---@return sbl.StudiedWorkload
function heap_study.workload(given)
  local name = check.choice((given:gsub("^wa%-tor$", "wator"):gsub("-", "_")), "the workload",
    collections.sorted_keys(WORKLOADS))
  return name, WORKLOADS[name]
end

---@class sbl.StudiedProblem
---@field workload string
---@field size integer? by default the workload's own, as are the others if they are nil or 0
---@field height integer?
---@field steps integer? nil or -1 for the default
---@field threads integer?

---@param problem sbl.StudiedProblem
---@return integer size
---@return integer? height of a grid
function heap_study.extent(problem)
  local _, known = heap_study.workload(problem.workload)
  local size = problem.size ~= 0 and problem.size or known.size
  return size, known.aspect and (problem.height ~= 0 and problem.height or math.floor(size * known.aspect))
end

---@param allocator string
---@param bytes sbl.Size
---@param coalesce boolean
---@return sbl.Heap
local function new_heap(allocator, bytes, coalesce)
  local is_made, made = pcall(sbl.heap, {allocator = allocator, bytes = bytes, coalesce = coalesce})
  if not is_made and native.error_kind(made) == "oom" then -- which must not count as the workload's
    check.fail("a heap of %s cannot be made, so ask for less: %s", native.size_text(sbl.bytes(bytes)), made)
  end
  return is_made and made or error(made, 0)
end

---Runs a workload on a new heap. The allocators "scatter+coalesce" and "soa+defragment" have those options, and for
---nbody "plain-soa" and "plain-aos" are the baselines.
---@param allocator string
---@param bytes sbl.Size
---@param problem sbl.StudiedProblem
---@return any result
function heap_study.run(allocator, bytes, problem)
  local workload, known = heap_study.workload(problem.workload)
  local size, height = heap_study.extent(problem)
  local steps = problem.steps ~= -1 and problem.steps or known.steps
  local layout = allocator:match("^plain%-(.*)")
  if layout and workload ~= "nbody" then native.raise("unsupported", "plain arrays are for nbody") end
  if layout then return sbl.workloads.nbody(layout, {bodies = size, steps = steps}) end

  local name, merges = allocator:gsub("%+coalesce$", "")
  local heap <close> = new_heap((name:gsub("%+defragment$", "")), bytes, merges > 0)
  -- The next two free nothing until they end, so they have nothing to defragment.
  if workload == "nbody" then return sbl.workloads.nbody(heap, {bodies = size, steps = steps}) end
  if workload == "scalability" then
    return sbl.workloads.scalability(heap, {threads = problem.threads, per_thread = size})
  end
  return sbl.workloads[workload](heap, {size = not height and size or nil, width = height and size, height = height,
    steps = steps, defragment = name ~= heap.allocator})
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
