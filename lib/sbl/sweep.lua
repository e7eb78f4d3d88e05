-- sbl.sweep: measures a function at every point of some axes, for each input.
local axes = require("sbl.axes")
local check = require("sbl.check")
local display = require("sbl.display")
local host = require("sbl.host")
local native = require("sbl.native")
local results = require("sbl.results")
local statistics = require("sbl.statistics")

---@class sbl.SweepOptions
---@field run fun(point: table<string, any>, loaded: any): table?
---@field axes table<string, any[]>[]?
---@field inputs any[]?
---@field load (fun(input: any): any)?
---@field where (fun(point: table<string, any>, loaded: any): boolean)?
---@field repeats integer?

---@class sbl.Case
---@field point table<string, any>
---@field samples sbl.Row[]
---@field failure sbl.Error?

local OPTIONS = {"axes", "run", "inputs", "load", "where", "repeats"}
local SCALAR = {number = true, string = true, boolean = true}
local OUTCOMES = {oom = true, unsupported = true} -- errors that are findings, and so become rows

---@param point table<string, any>
---@param input any
---@return table<string, any>
local function copy_point(point, input)
  local copy = {input = input}
  for name, value in pairs(point) do copy[name] = value end
  return copy
end

---@param case sbl.Case
---@param run function
---@param loaded any
local function take_sample(case, run, loaded)
  local point = copy_point(case.point)
  local start = native.now()
  local ok, returned = pcall(run, point, loaded)
  if not ok then
    if not OUTCOMES[native.error_kind(returned)] then error(returned, 0) end
    case.failure = returned
    return
  end
  local sample = {seconds = native.now() - start}
  for name, value in pairs(type(returned) == "table" and returned or {}) do
    if type(name) == "string" and SCALAR[type(value)] then
      if name == "status" or (case.point[name] ~= nil and case.point[name] ~= value) then
        check.fail("run returned %q, but the sweep has its own column of that name", name)
      end
      sample[name] = value
    end
  end
  check.finite(sample.seconds, "the seconds that run returned")
  case.samples[#case.samples + 1] = sample
end

---A generator of its own leaves the script's math.random undisturbed.
---@param list any[]
---@param state {seed: integer}
local function shuffle(list, state)
  for i = #list, 2, -1 do
    state.seed = state.seed * 6364136223846793005 + 1442695040888963407
    local j = (state.seed >> 32) % i + 1
    list[i], list[j] = list[j], list[i]
  end
end

---@param case sbl.Case
---@return sbl.Row
local function summarize(case)
  local row, samples = copy_point(case.point), case.samples
  row.status, row.device = "ok", native.device_label()
  if case.failure then
    row.status, row.message = case.failure.kind, case.failure.message
    return row
  end
  table.sort(samples, function(a, b) return a.seconds < b.seconds end)
  local times = {}
  for i, sample in ipairs(samples) do times[i] = sample.seconds end
  for name, value in pairs(samples[(#samples + 1) // 2]) do row[name] = value end
  row.seconds = statistics.median(times)
  if #times > 1 then
    local k, coverage = statistics.median_interval(#times)
    row.seconds_lo, row.seconds_hi, row.confidence = times[k], times[#times + 1 - k], coverage
  end
  return row
end

---Repeats go in shuffled rounds, so that a slow spell of the machine is not blamed on one point.
---@param options sbl.SweepOptions
---@param points table<string, any>[]
---@param input any
---@param rows sbl.Row[]
local function measure_input(options, points, input, rows)
  local loaded = options.load and options.load(input)
  local cases = {} ---@type sbl.Case[]
  for _, point in ipairs(points) do
    if not options.where or options.where(copy_point(point, input), loaded) then
      cases[#cases + 1] = {point = copy_point(point, input), samples = {}}
    end
  end
  local order, state = table.move(cases, 1, #cases, 1, {}), {seed = host.seed}
  local repeats = options.repeats or 1
  for _ = 1, repeats do
    if repeats > 1 then shuffle(order, state) end
    for _, case in ipairs(order) do
      if not case.failure then take_sample(case, options.run, loaded) end
    end
  end
  for _, case in ipairs(cases) do rows[#rows + 1] = summarize(case) end
end

---@param rows sbl.Row[]
---@param leading string[]
---@return string[]
local function columns_of(rows, leading)
  local others = {}
  for _, row in ipairs(rows) do
    for name in pairs(row) do others[name] = true end
  end
  for _, name in ipairs(leading) do others[name] = nil end
  local names = display.sorted_keys(others)
  return table.move(names, 1, #names, #leading + 1, leading)
end

---@param options sbl.SweepOptions
local function check_sweep(options)
  check.options(check.type(options, "the options of sbl.sweep", "table"), "sbl.sweep", OPTIONS)
  check.type(options.run, "run", "function")
  check.optional(options.axes, "axes", "table")
  check.optional(options.load, "load", "function")
  check.optional(options.where, "where", "function")
  check.integer(options.repeats or 1, "repeats", 1)
  if check.optional(options.inputs, "inputs", "table") and #options.inputs == 0 then
    check.fail("inputs is empty; with inputs = arg, name them after the script")
  end
  if options.load and not options.inputs then check.fail("load needs inputs") end
end

---@param options sbl.SweepOptions
---@return sbl.Results
return function(options)
  check_sweep(options)
  local inputs = options.inputs
  local points, leading = axes.points(options.axes or {}, inputs ~= nil)
  local rows = {}
  for i = 1, inputs and #inputs or 1 do
    measure_input(options, points, inputs and inputs[i], rows)
    if options.load then collectgarbage() end -- one input is in memory at a time
  end
  if inputs then table.insert(leading, 1, "input") end
  table.move({"status", "device"}, 1, 2, #leading + 1, leading)
  return results.new(rows, columns_of(rows, leading))
end
