-- sbl.sweep: measures a function at every point of some axes, for each input.
local Call = require("sbl.run.call")
local Input = require("sbl.measure.input")
local Plan = require("sbl.measure.sweep_plan")
local Progress = require("sbl.measure.progress")
local Sampler = require("sbl.measure.sampler")
local Settings = require("sbl.run.settings")
local axes = require("sbl.measure.axes")
local check = require("sbl.check")
local folder = require("sbl.run.folder")
local generator = require("sbl.measure.generator")
local host = require("sbl.host")
local journal = require("sbl.run.journal")
local native = require("sbl.native")
local race = require("sbl.measure.race")
local sample = require("sbl.measure.sample")

---@class sbl.InputSweep the part of a sweep that belongs to one input
---@field options sbl.SweepOptions
---@field call sbl.Call
---@field plan sbl.SweepPlan
---@field progress sbl.Progress
---@field sampler sbl.Sampler
---@field where string? its fingerprint
---@field input sbl.Input
---@field repeats integer that every point gets
---@field warmup integer
---@field is_ready boolean? to be measured
local InputSweep = {}
InputSweep.__index = InputSweep

local OPTIONS = {"axes", "run", "inputs", "load", "where", "repeats", "max_seconds", "within", "warmup", "shuffle",
  "cold", "timeout", "isolate", "keep_going", "name"}

local FINDINGS = {oom = true, timeout = true, unsupported = true}
local MAX_POINTS = 10 ^ 8
local AUTO_SECONDS, AUTO_SAMPLES = 10, 200

---@param number integer
---@return string
function InputSweep:point_text(number)
  return journal.encode(axes.point(self.plan.definition.axes, number, self.input.label))
end

---@param fields table
---@return sbl.InputSweep
function InputSweep.new(fields)
  local self = setmetatable(fields, InputSweep)
  self.sampler = Sampler.new{call = self.call, options = self.options, findings = FINDINGS,
    work = function(case) -- the point is a copy, which `run` may change
      return self.options.run, self.plan:point(self.input.position, case.number), self.input.loaded
    end,
    task = function(case)
      return {position = self.input.position, number = case.number, point = self:point_text(case.number)}
    end,
    recorded = function(index, taken)
      if index > self.repeats then return end
      if taken.status ~= "ok" then self.progress:skip(self.repeats - index) end
      self.progress:step()
    end}
  return self
end

function InputSweep:serve()
  self.sampler:serve(function(task)
    if self:point_text(task.number) ~= task.point then
      check.fail("isolate replays the script, but this time %s has other points", self.call.name)
    end
    self.input:check_unchanged()
    self.input:load(self.sampler)
    return {number = task.number, point = self.plan:point(self.input.position, task.number), samples = {}},
      self.input.load_failure
  end)
end

---@param case sbl.Case
---@param first integer below 1 to begin with warm-ups
---@return integer[] indices those still to be taken
function InputSweep:missing(case, first)
  local missing = {}
  for index = first, sample.first_failure(case) and first - 1 or self.repeats do
    if not case.samples[index] then missing[#missing + 1] = index end
  end
  return missing
end

---Repeats go in shuffled rounds, so that a slow spell of the machine is not blamed on one point.
---@param cases sbl.Case[]
function InputSweep:measure_rounds(cases)
  local state, has_failed = {seed = host.seed}, {}
  local is_shuffled = self.options.shuffle or self.repeats > 1
  for index = 1 - self.warmup, self.repeats do
    if is_shuffled then generator.shuffle(cases, state) end
    for _, case in ipairs(cases) do
      if not has_failed[case] and not case.samples[index] then
        has_failed[case] = not self.sampler:measure(case, {index}) or nil
      end
    end
  end
end

function InputSweep:get_ready()
  if self.is_ready then return end
  self.call:check_can_add()
  self.input:check_unchanged()
  if self.options.isolate then self.input:unload() else self.input:load(self.sampler) end
  self.is_ready = true
end

---@param cases sbl.Case[]
function InputSweep:measure(cases)
  local options, unfinished, steps, can_retry = self.options, {}, 0, not self.input:has_gone()
  for _, case in ipairs(cases) do
    if can_retry and next(case.samples) then self.sampler:forget_lapsed(case) end
    local count = next(case.samples) and #self:missing(case, 1) or self.repeats
    if count > 0 then unfinished[#unfinished + 1], steps, case.is_warm = case, steps + count, true end
  end
  self.progress:skip(self.plan.points * self.repeats - steps)
  if steps == 0 then return end
  self:get_ready()
  if options.shuffle ~= false and not options.isolate and not self.input.load_failure then
    return self:measure_rounds(unfinished)
  end
  if options.shuffle ~= false then generator.shuffle(unfinished, {seed = host.seed}) end
  for _, case in ipairs(unfinished) do
    if self.input.load_failure then
      self.sampler:record(case, self:missing(case, 1)[1], self.input.load_failure)
    else
      self.sampler:measure(case, self:missing(case, 1 - self.warmup))
    end
  end
end

---repeats = "auto": more samples of the points that might be best.
---@param cases sbl.Case[]
---@param seconds number for all of this input's samples
function InputSweep:race(cases, seconds)
  local runners, state = {}, {seed = host.seed}
  local function catch_up(runner)
    for index = #runner.scores + 1, sample.count(runner.case) do
      local taken = runner.case.samples[index]
      runner.scores[index], seconds = taken.values.seconds, seconds - (taken.wall or 0)
      runner.is_out = taken.status ~= "ok" or sample.is_emulated(taken.values)
      runner.is_short = runner.is_short or taken.values.converged == false
    end
    runner.is_out = runner.is_out or #runner.scores < race.LEAST
  end
  for i, case in ipairs(cases) do
    local labels, group = axes.point(self.plan.definition.axes, case.number), {}
    for j, name in ipairs(self.plan.definition.within or {}) do group[j] = labels[name] end
    runners[i] = {case = case, scores = {}, group = journal.encode(group)}
    catch_up(runners[i])
  end
  race.run(runners, AUTO_SAMPLES, function(round)
    if seconds <= 0 then return false end
    self:get_ready()
    generator.shuffle(round, state)
    for _, runner in ipairs(not self.input.load_failure and round or {}) do
      self.sampler:measure_warm((runner --[[@as table]]).case, #runner.scores + 1, self.warmup)
      catch_up(runner)
      self.progress:wait(seconds)
    end
    return not self.input.load_failure
  end)
end

---Runs each point once, in the order of the last round, for what that leaves behind.
---@param cases sbl.Case[]
function InputSweep:run_again(cases)
  local _ <close> = Settings.hold()
  local state = {seed = host.seed}
  local is_shuffled = self.options.shuffle or self.options.shuffle == nil and self.repeats > 1
  for _ = 1, is_shuffled and self.warmup + self.repeats or 0 do generator.shuffle(cases, state) end
  self.input:check_unchanged()
  self.input:load(self.sampler)
  for _, case in ipairs(not self.input.load_failure and cases or {}) do
    if not sample.first_failure(case) then self.sampler:try(case, self.repeats) end
  end
  self.input:unload()
end

---@return integer[] numbers of the points that `where` drops
function InputSweep:dropped_points()
  local dropped, where, input = {}, self.options.where, self.input
  if not where then return dropped end
  input:load(self.sampler)
  self.call:reseed(-input.position, 1, journal.encode(input.label))
  for number = 1, input.load_failure and 0 or self.plan.points do
    local is_kept = Call.skippable(where, self.plan:point(input.position, number), input.loaded)
    if not is_kept then dropped[#dropped + 1] = number end
  end
  return dropped
end

---The input's checksum, and what `where` made of it.
---@return table record
function InputSweep:settle()
  local earlier, record = self.input:record(), self.input:new_record()
  record.where, record.axes = self.where, native.text_checksum(journal.encode(self.plan.definition.axes))
  if earlier then
    local can_load = self.input.checksum or not earlier.checksum
    local is_trusted = folder.conflict and not folder.has_changed
    local is_settled = (earlier.where == record.where or is_trusted) and
      not (earlier.unsettled and can_load and self.call:can_add())
    if earlier.axes == record.axes and earlier.checksum == record.checksum and is_settled then return earlier end
    if not can_load and self.options.where then self.input:check_unchanged() end
  end
  record.dropped = self:dropped_points()
  record.unsettled = self.where and self.input.load_failure and true
  self.input:write(record)
  return record
end

---@param options sbl.SweepOptions
---@return {repeats: integer|"auto", max_seconds: number?, within: string[]?}
local function check_sweep(options)
  check.options(check.type(options, "the options of sbl.sweep", "table"), "sbl.sweep", OPTIONS)
  local keys = Input.check_options(options, MAX_POINTS)
  check.optional(options.shuffle, "shuffle", "boolean")
  if options.repeats ~= "auto" then
    if options.max_seconds or options.within then
      check.fail('max_seconds and within have no effect without repeats = "auto"')
    end
    return {repeats = check.integer(options.repeats or 1, 'repeats, if it is not "auto",', 1)}
  end
  if options.shuffle == false then check.fail('repeats = "auto" takes the points in turn, so it must shuffle') end
  local within = type(options.within) == "string" and {options.within} or options.within --[[@as string[]?]]
  for _, name in ipairs(check.list(within or {}, "within")) do check.choice(name, "within", keys) end
  return {repeats = "auto", max_seconds = options.max_seconds or AUTO_SECONDS, within = within}
end

---@param call sbl.Call
---@param options sbl.SweepOptions
---@param sampling table
---@return sbl.SweepDefinition
local function define(call, options, sampling)
  local definition = axes.definition(call, options)
  for name, value in pairs(sampling) do definition[name] = value end
  call:define(definition, {run = options.run, load = options.load, cold = options.cold or nil,
    warmup = options.warmup or 0})
  if not folder.lacks_fingerprints then return definition end
  definition = axes.map(options, axes.first_release_label) --[[@as table]]
  definition.repeats = sampling.repeats
  return definition
end

---@param options sbl.SweepOptions
---@return sbl.Results
return function(options)
  local sampling = check_sweep(options)
  local repeats = sampling.repeats == "auto" and race.LEAST or sampling.repeats
  local warmup = check.integer(options.warmup or 0, "warmup", 0)
  local call <close> = Call.begin("sweep", options.name)
  local definition, values = define(call, options, sampling), axes.map(options, function(value) return value end)
  local where = options.where and call:identify(options.where)
  local inputs = Input.list(call, options, definition.inputs)
  local is_over = call.recorded.result and not (call.definition and call:can_add()) -- shards each ran their own race

  local plan, count = Plan.new(definition, call.recorded, values), #inputs
  local is_own = host.shard and not call.is_nested and require("sbl.run.shard").deal(definition.inputs, plan.points)
  local progress <close> = Progress.start(call, count * plan.points * repeats)
  local parts = {}
  function call.run_again()
    for _, done in ipairs(parts) do done.part:run_again(done.cases) end
  end
  for position = 1, count do
    local part = InputSweep.new{options = options, call = call, plan = plan, progress = progress, where = where,
      input = inputs[call.task and call.task.position or position], repeats = repeats, warmup = warmup}
    local _ <close> = Settings.hold() -- what `load` sets holds for its own input
    if call.task then part:serve() end
    local has_work = not is_own or is_own(position)
    local cases, own = has_work and plan:cases_of(position, part:settle()) or {}, {}
    for _, case in ipairs(cases) do own[#own + 1] = (not is_own or is_own(position, case.number)) and case or nil end
    part:measure(own)
    if sampling.max_seconds and (part.is_ready or not is_over) then part:race(own, sampling.max_seconds / count) end
    part.input:unload() -- one input is in memory at a time
    plan:add_rows(cases)
    parts[position] = {part = part, cases = own}
  end
  call:finish(true)
  progress:clear()
  Sampler.note_disturbance(call, plan.rows)
  return is_own and require("sbl.run.shard").results() or plan:results()
end
