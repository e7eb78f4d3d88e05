-- Runs one of DynaSOAr's applications on a heap. The files beside this one are the applications, written as a script
-- would write them, and serial/ has the programs that `verify` holds them against.
local check = require("sbl.check")
local classes = require("sbl.user.classes")
local display = require("sbl.display")
local native = require("sbl.native")

local applications = {}

---@class sbl.Application
---@field classes sbl.Class[]
---@field size integer by default, as published
---@field steps integer
---@field is_grid boolean? it takes a width and a height
---@field serial string the module that verifies it
---@field start fun(run: sbl.Simulation)
---@field step fun(run: sbl.Simulation)
---@field checksum fun(heap: sbl.Heap): number
---@field [string] any its rules' constants

---An application keeps its own state here too.
---@class sbl.Simulation
---@field heap sbl.Heap
---@field size integer
---@field width integer
---@field height integer
---@field steps integer
---@field seed integer
---@field seconds number
---@field enumerate_seconds number
---@field counts table<string, number> on the emulator
---@field [string] any
local Simulation = {}
Simulation.__index = Simulation

local PUBLISHED_SEED, MOST_STEPS, MOST_SIZE = 42, 100000000, (1 << 31) - 1
local COUNTS = {"requests", "sectors", "bank_conflicts", "atomics", "fences"}

---heap:each, charged to the run.
---@param class sbl.Class
---@param method sbl.Method
---@param arguments table<string, any>?
---@return sbl.KernelResult
function Simulation:each(class, method, arguments)
  local result = self.heap:each(class, method, arguments)
  self.seconds = self.seconds + result.seconds
  self.enumerate_seconds = self.enumerate_seconds + result.enumerate_seconds
  for _, name in ipairs(COUNTS) do self.counts[name] = result[name] and (self.counts[name] or 0) + result[name] end
  return result
end

---@param values number[]
---@param dtype sbl.Dtype
---@return sbl.Array on the heap's device
function Simulation:array(values, dtype)
  return sbl.array(values, {dtype = dtype, device = self.heap.device})
end

---@param name string
---@param application sbl.Application
---@param options sbl.GridApplicationOptions
---@return table run
local function read_options(name, application, options)
  local names = {"size", "steps", "seed", "verify", "defragment", "debug"}
  if application.is_grid then names[7], names[8] = "width", "height" end
  check.options(options, name, names)
  check.optional_fields(options, "boolean", {"verify", "defragment", "debug"})
  local function integer(key, usual, least, most)
    return options[key] == nil and usual or check.integer(options[key], key, least, most)
  end
  local size = integer("size", application.size, 1, MOST_SIZE)
  local run = {size = size, steps = integer("steps", application.steps, 0, MOST_STEPS),
    seed = integer("seed", PUBLISHED_SEED, 0, math.maxinteger), seconds = 0, enumerate_seconds = 0, counts = {}}
  if application.is_grid then
    run.width, run.height = integer("width", size, 1, MOST_SIZE), integer("height", size, 1, MOST_SIZE)
    if run.width * run.height > MOST_SIZE then
      check.fail("%d by %d is past the limit of 2^31 - 1 cells", run.width, run.height)
    end
  end
  return run
end

---@param heap sbl.Heap
---@param step integer
---@return table row
local function census(heap, step)
  local stats = heap:stats()
  local row = {step = step, objects = stats.objects, slots = stats.slots, fragmentation = stats.fragmentation}
  for _, class in ipairs(stats.classes) do row[class.name] = class.objects end
  return row
end

---@param name string
---@param heap sbl.Heap
---@param options sbl.GridApplicationOptions?
---@return sbl.ApplicationResult
function applications.run(name, heap, options)
  if not check.is_a(heap, "heap") then check.fail("a workload takes a heap first, got %s", native.show(heap)) end
  options = check.optional(options, "the options of " .. name, "table") or {}
  local application = native.untimed_call(require, "sbl.applications." .. name) ---@type sbl.Application
  local run = setmetatable(read_options(name, application, options), Simulation)
  local _ <close> = classes.borrow(heap, application.classes, options.debug == true)
  local moved = options.defragment and heap:defragment().moved or nil -- which refuses another allocator at once
  local started = native.clock()
  run.heap = heap
  application.start(run)
  local setup_seconds, series = native.clock() - started, {census(heap, 0)}
  run.seconds, run.enumerate_seconds, run.counts = 0, 0, {}
  for step = 1, run.steps do
    application.step(run)
    if moved then
      local packed = heap:defragment()
      run.seconds, moved = run.seconds + packed.seconds, moved + packed.moved
    end
    series[step + 1] = census(heap, step)
  end

  local columns = {"step", "objects", "slots", "fragmentation"}
  for _, class in ipairs(application.classes) do columns[#columns + 1] = class.name end
  local result = {seconds = run.seconds, enumerate_seconds = run.enumerate_seconds, setup_seconds = setup_seconds,
    device = heap.device == "cpu" and "cpu" or native.device_label(), kernel_used = heap.allocator, moved = moved,
    checksum = application.checksum(heap), series = require("sbl.results").new(series, columns)}
  for count, value in pairs(run.counts) do result[count] = value end
  if options.verify then require("sbl.applications.serial." .. application.serial)(application, run) end
  return display.record(result)
end

return applications
