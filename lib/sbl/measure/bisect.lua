-- sbl.bisect: finds where a function changes from passing to failing.
local Call = require("sbl.run.call")
local Progress = require("sbl.measure.progress")
local Settings = require("sbl.run.settings")
local check = require("sbl.check")
local display = require("sbl.display")
local files = require("sbl.files")
local isolation = require("sbl.run.isolation")
local journal = require("sbl.run.journal")
local native = require("sbl.native")
local numbers = require("sbl.numbers")
local results = require("sbl.results")
local sample = require("sbl.measure.sample")

local bisect = {}

local OPTIONS = {"lo", "hi", "step", "find", "trials", "timeout", "isolate", "run", "name"}
local FAILURES = {oom = true, timeout = true}
local BEYOND = {1, 2, 4} -- steps past the boundary, on each side
local ROUNDING = 1e-9

---@param value any
---@param what string
---@return number
local function bound(value, what)
  return type(value) == "string" and native.bytes(value) or numbers.integer_if_whole(check.finite(value, what))
end

---@param options sbl.BisectOptions
---@return fun(k: integer): number value_at
---@return integer last the k of hi
local function grid_of(options)
  local lo, hi, step = bound(options.lo, "lo"), bound(options.hi, "hi"), bound(options.step or 1, "step")
  check.optional_positive(step, "step")
  if hi <= lo then check.fail("hi must be above lo, but they are %s and %s", options.hi, options.lo) end
  local is_exact = math.type(lo) == "integer" and math.type(hi) == "integer" and math.type(step) == "integer"
  local steps = (hi + 0.0 - lo) / step
  if (is_exact and hi - lo < 0) or (not is_exact and steps > 2 ^ 48) then
    check.fail("there are too many steps of %s between lo and hi", step)
  end
  local last = is_exact and (hi - lo - 1) // step + 1 or math.max(1, math.ceil(steps - ROUNDING))
  return function(k)
    if k == 0 or k == last then return k == 0 and lo or hi end
    local value = lo + k * step
    if math.type(value) == "integer" then return value end
    local tidy = math.abs(value) < step * ROUNDING and 0 or tonumber(("%.14g"):format(value)) or value
    return numbers.integer_if_whole(math.abs(tidy - value) < step * 1e-3 and tidy or value)
  end, last
end

---@param call sbl.Call
---@param options sbl.BisectOptions
---@param value number
---@param trial integer
---@return sbl.Sample
local function try(call, options, value, trial)
  native.reclaim()
  call:reseed(string.unpack("i8", string.pack("d", value)), trial)
  local wall, ok, returned = Settings.timed_call(options.timeout, options.run, value)
  if not ok then
    local kind = native.error_kind(returned)
    if not FAILURES[kind] and not (call.task and kind == "device") then error(returned, 0) end
    return sample.failure(returned, true)
  end
  if returned == nil then
    check.fail("run returned nothing for %s; it must return a true value or false", numbers.exact(value))
  end
  local taken = sample.of(returned, wall, {})
  taken.values.passed = returned ~= false
  return taken
end

---@param taken sbl.Sample
---@return boolean
local function passed(taken)
  return taken.status == "ok" and taken.values.passed
end

---@param call sbl.Call
---@param options sbl.BisectOptions
---@param value number
---@param trial integer
---@return sbl.Sample
local function try_anywhere(call, options, value, trial)
  call:check_can_add()
  if not options.isolate then return try(call, options, value, trial) end
  local taken
  native.reclaim() -- the worker shares the device's memory with this process
  local failure = isolation.run(call, {value = value, trial = trial}, options.timeout,
    function(_, reported) taken = reported end)
  return assert(taken or failure)
end

---A row for each value, in the order in which they were probed.
---@param cases sbl.Case[]
---@param trials integer
---@return sbl.Results
local function probes_of(cases, trials)
  local rows, case_of = {}, {}
  for i, case in ipairs(cases) do
    local count = #case.samples
    local is_decided = count >= trials or not passed(case.samples[count])
    local row = sample.row(case, is_decided and count or trials)
    row.trials, row.passed = count, nil
    if is_decided then row.passed = passed(case.samples[count]) end
    if row.status == "ok" and not row.passed then row.status = "fail" end
    rows[i], case_of[row] = row, case
  end
  return results.measured(rows, {"value"}, {"passed", "status", "trials", "device"}, case_of)
end

---@param passes fun(k: integer): boolean
---@param last integer
---@param find string?
---@return integer? pass
---@return integer? fail
---@return boolean monotone
local function search(passes, last, find)
  local low, high = 0, last
  local low_passes, high_passes = passes(low), passes(high)
  if low_passes and high_passes and not find then
    check.fail('both ends pass; say which one is wanted, with find = "least" or "greatest"')
  end
  if low_passes == high_passes then
    local monotone = passes(last // 2) == low_passes
    if low_passes then return find == "least" and low or high, nil, monotone end
    return nil, find == "greatest" and low or high, monotone
  end
  while high - low > 1 do
    local middle = low + (high - low) // 2
    if passes(middle) == low_passes then low = middle else high = middle end
  end
  local monotone = true
  for _, distance in ipairs(BEYOND) do
    if distance < low and passes(low - distance) ~= low_passes then monotone = false end
    if distance < last - high and passes(high + distance) ~= high_passes then monotone = false end
  end
  return low_passes and low or high, low_passes and high or low, monotone
end

---@param options sbl.BisectOptions
---@return sbl.Boundary
function bisect.run(options)
  check.options(check.type(options, "the options of sbl.bisect", "table"), "sbl.bisect", OPTIONS)
  check.type(options.run, "run", "function")
  check.optional(options.isolate, "isolate", "boolean")
  check.optional_positive(options.timeout, "timeout")
  if options.find ~= nil then check.choice(options.find, "find", {"least", "greatest"}) end
  local trials = check.integer(options.trials or 1, "trials", 1)
  local value_at, last = grid_of(options)
  local call <close> = Call.begin("bisect", options.name, {trials = trials})
  if options.isolate then isolation.check_possible(call) end
  if call.task then
    isolation.serve(function(begin, report)
      begin()
      report(call.task.trial, try(call, options, call.task.value, call.task.trial))
    end)
  end

  local progress <close> = Progress.start(call, 2 + math.ceil(math.log(last, 2)) + #BEYOND)
  local cases, outcomes = {}, {}
  local function passes(k)
    if outcomes[k] ~= nil then return outcomes[k] end
    local case = {point = {value = value_at(k)}, samples = {}}
    local key = journal.key(nil, case.point)
    local earlier = call:samples(key)
    for trial = 1, trials do
      case.samples[trial] = earlier[trial] or try_anywhere(call, options, case.point.value, trial)
      if not earlier[trial] then call:add(key, trial, case.samples[trial]) end
      outcomes[k] = passed(case.samples[trial])
      if not outcomes[k] then break end
    end
    if earlier[#case.samples] then progress:skip(1) else progress:step() end
    cases[#cases + 1] = case
    return outcomes[k]
  end
  local pass, fail, monotone = search(passes, last, options.find)
  local found = {pass = pass and value_at(pass), fail = fail and value_at(fail), monotone = monotone}
  call:finish(found)
  progress:clear()
  if not monotone then files.note("%s is not monotone, so it has more than one boundary; see its probes", call.name) end
  found.probes = probes_of(cases, trials)
  return setmetatable(found, {__tostring = function()
    return ("pass = %s, fail = %s, monotone = %s, after %d probes")
      :format(display.show(found.pass), display.show(found.fail), found.monotone, #cases)
  end})
end

---@param recorded sbl.RecordedCall
---@return sbl.Results
function bisect.read(recorded)
  local cases = {}
  for _, probed in ipairs(recorded.points) do
    local samples = recorded.samples[probed.key]
    if samples[1] then cases[#cases + 1] = {point = probed.point, samples = samples} end
  end
  return probes_of(cases, recorded.definition.trials)
end

return bisect
