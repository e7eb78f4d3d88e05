-- What the heap recipes share.
local check = require("sbl.check")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local native = require("sbl.native")

local heap_study = {
  ALLOCATORS = {"soa", "bitmap", "scatter", "slab", "system"},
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
  local heap <close> = sbl.heap{allocator = name, bytes = bytes, coalesce = merges > 0}
  if workload == "wator" then
    return sbl.workloads.wator(heap, {width = size, height = size * 5 // 4, steps = steps})
  end
  if workload == "nbody" then return sbl.workloads.nbody(heap, {bodies = size, steps = steps}) end
  return sbl.workloads.scalability(heap, {threads = problem.threads, per_thread = size})
end

---CUDA's `system` heap has one size for the life of a process.
---@return boolean
function heap_study.on_gpu()
  return sbl.remember("on a GPU", function() return native.device_label() ~= "cpu" end)
end

---"a takes 1, b 2 and c 3", in the order of the rows.
---@param rows sbl.Results
---@param describe fun(row: sbl.Row): string
---@return string
function heap_study.enumerate(rows, describe)
  local parts = {}
  for i, row in ipairs(rows) do parts[i] = describe(row) end
  local last = table.remove(parts)
  return #parts > 0 and table.concat(parts, ", ") .. " and " .. last or last or "nothing"
end

---Saves and prints the table, the figure and the finding.
---@param ending {name: string, rows: sbl.Results, shown: sbl.Results?, plot: sbl.PlotOptions, finding: string}
function heap_study.conclude(ending)
  local device = sbl.remember("device", native.device_label)
  local finding = ("On %s, %s."):format(device, ending.finding)
  ending.rows:save(folder.out(ending.name .. ".csv"))
  if not host.is_worker then native.write_file(folder.out("finding.txt"), finding .. "\n") end
  print(ending.shown or ending.rows)
  print("\n" .. finding .. "\n")
  if #ending.rows:filter(heap_study.is_ok) == 0 then return end
  ending.rows:plot(ending.plot)
  ending.plot.file = folder.out(ending.name .. ".svg")
  ending.rows:plot(ending.plot)
end

return heap_study
