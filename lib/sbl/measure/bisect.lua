-- sbl.bisect: finds where a function changes from passing to failing.
local Call = require("sbl.run.call")
local Progress = require("sbl.measure.progress")
local Sampler = require("sbl.measure.sampler")
local check = require("sbl.check")
local display = require("sbl.display")
local files = require("sbl.files")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local journal = require("sbl.run.journal")
local native = require("sbl.native")
local numbers = require("sbl.numbers")
local results = require("sbl.results")
local sample = require("sbl.measure.sample")

local bisect = {}

local OPTIONS = {"lo", "hi", "step", "find", "trials", "timeout", "isolate", "run", "name"}
local FAILURES = {oom = true, timeout = true}
local ROUNDING = 1e-9

---@param options sbl.BisectOptions
---@return fun(k: integer): number value_at
---@return integer last the k of hi
local function grid_of(options)
  local bound = check.number_or_size
  local lo, hi, step = bound(options.lo, "lo"), bound(options.hi, "hi"), bound(options.step or 1, "step")
  check.optional_positive(step, "step")
  if hi <= lo then check.fail("hi must be above lo, but they are %s and %s", options.hi, options.lo) end
  local is_exact = math.type(lo) == "integer" and math.type(hi) == "integer" and math.type(step) == "integer"
  local steps = (hi + 0.0 - lo) / step
  if (is_exact and hi - lo < 0) or (not is_exact and steps > 2 ^ 48) then
    check.fail("there are too many steps of %s between lo and hi", step)
  end
  local last = is_exact and (hi - lo - 1) // step + 1 or math.max(1, math.ceil(steps - ROUNDING))
  local alike = math.type(lo) == "integer" and math.type(step) == "integer" and numbers.integer_if_whole or
    numbers.float
  return function(k)
    if k == 0 or k == last then return alike(k == 0 and lo or hi) end
    local value = lo + k * step
    if math.type(value) == "integer" then return value end
    local tidy = math.abs(value) < step * ROUNDING and 0 or tonumber(("%.14g"):format(value)) or value
    return alike(math.abs(tidy - value) < step * 1e-3 and tidy or value)
  end, last
end

---@param case sbl.Case
---@param wall number
---@param returned any
---@param ... any
---@return sbl.Sample
local function judge(case, wall, returned, ...)
  if returned == nil then
    check.fail("for %s, %s; it must return a true value or false", numbers.exact(case.point.value),
      sample.reported_failure("run", returned, ...) or "run returned nothing")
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

---Probes 1, 2, 4 and so on steps from one value towards another, up to the first that disagrees.
---@param passes fun(k: integer, is_check: boolean?): boolean?
---@param from integer
---@param to integer
---@return boolean
local function agrees_beyond(passes, from, to)
  local distance = 1
  while distance > 0 and distance < math.abs(to - from) do
    if passes(to > from and from + distance or from - distance, true) == not passes(from) then return false end
    distance = distance * 2
  end
  return true
end

---@param passes fun(k: integer, is_check: boolean?): boolean?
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
    local monotone = passes(last // 2) == low_passes and agrees_beyond(passes, 0, last // 2) and
      agrees_beyond(passes, last, last // 2)
    if low_passes then return find == "least" and low or high, nil, monotone end
    return nil, find == "greatest" and low or high, monotone
  end
  while high - low > 1 do
    local middle = low + (high - low) // 2
    if passes(middle) == low_passes then low = middle else high = middle end
  end
  local monotone = agrees_beyond(passes, low, 0) and agrees_beyond(passes, high, last)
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
  local call <close> = Call.begin("bisect", options.name)
  call:define({trials = trials}, {options.run}, {options.timeout or false, host.memory_limit})
  local sampler = Sampler.new{call = call, options = options, findings = FAILURES, judge = judge,
    task = function(case) return {value = case.point.value} end,
    work = function(case)
      native.reclaim()
      return options.run, case.point.value
    end}
  if call.task then sampler:serve(function(task) return {point = {value = task.value}, samples = {}} end) end

  local progress <close> = Progress.start(call, 2 + 3 * math.ceil(math.log(last, 2)))
  local cases, outcomes = {}, {}
  local function passes(k, is_check)
    if outcomes[k] ~= nil then return outcomes[k] end
    local value = value_at(k)
    local key = journal.key(nil, {value = folder.lacks_fingerprints and numbers.integer_if_whole(value) or value})
    local case = {point = {value = value}, key = key, samples = call.recorded.samples[key] or {},
      seed = string.unpack("i8", string.pack("d", value))}
    if is_check and folder.lacks_fingerprints and not case.samples[1] then return nil end -- it checked fewer
    sampler:forget_lapsed(case)
    local is_replayed = true
    for trial = 1, trials do
      if not case.samples[trial] then
        if options.isolate then native.reclaim() end -- the worker shares the device's memory with this process
        is_replayed = false
        sampler:measure(case, {trial})
      end
      outcomes[k] = passed(case.samples[trial])
      if not outcomes[k] then break end
    end
    if is_replayed then progress:skip(1) else progress:step() end
    cases[#cases + 1] = case
    return outcomes[k]
  end
  local pass, fail, monotone = search(passes, last, options.find)
  local found = {pass = pass and value_at(pass), fail = fail and value_at(fail), monotone = monotone}
  call:finish(found)
  progress:clear()
  if not monotone then files.note("%s is not monotone, so it has more than one boundary; see its probes", call.name) end
  found.probes = probes_of(cases, trials)
  Sampler.note_disturbance(call, found.probes)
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
