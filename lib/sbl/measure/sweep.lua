-- sbl.sweep: measures a function at every point of some axes, for each input.
local Call = require("sbl.run.call")
local Plan = require("sbl.measure.sweep_plan")
local Progress = require("sbl.measure.progress")
local Sampler = require("sbl.measure.sampler")
local Settings = require("sbl.run.settings")
local axes = require("sbl.measure.axes")
local check = require("sbl.check")
local files = require("sbl.files")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local journal = require("sbl.run.journal")
local native = require("sbl.native")
local sample = require("sbl.measure.sample")
local used_files = require("sbl.run.used_files")

---@class sbl.InputSweep the part of a sweep that belongs to one input
---@field options sbl.SweepOptions
---@field call sbl.Call
---@field plan sbl.SweepPlan
---@field progress sbl.Progress
---@field sampler sbl.Sampler
---@field where string? its fingerprint
---@field position integer
---@field repeats integer
---@field warmup integer
---@field is_new boolean? whether the input's checksum has only just been taken
---@field is_loaded boolean?
---@field loaded any
---@field load_failure sbl.Sample?
local InputSweep = {}
InputSweep.__index = InputSweep

local OPTIONS = {"axes", "run", "inputs", "load", "where", "repeats", "warmup", "shuffle", "cold", "timeout",
  "isolate", "keep_going", "name"}

local FINDINGS = {oom = true, timeout = true, unsupported = true}

---@return any
function InputSweep:label()
  return self.plan.definition.inputs and self.plan.definition.inputs[self.position]
end

---@return table? record of an input that was a file
function InputSweep:file_record()
  local record = journal.input(self.call.recorded, self:label())
  return record and record.checksum and record or nil
end

---Call before taking samples. Those of a file that is not the journal's would stand under its checksum,
---and the failure to load one that has gone would end points that have good samples.
function InputSweep:check_input()
  local record = self:file_record()
  if not record then return end
  if native.file_kind(record.input) ~= "file" then
    native.raise("input", ("samples are missing, and the input %s has gone"):format(record.input))
  end
  if not self.is_new and files.checksum(record.input) ~= record.checksum then
    native.raise("input", ("the input %s has changed during the run"):format(record.input))
  end
end

function InputSweep:load()
  if self.is_loaded or not self.options.load then return end
  self.call:reseed(-self.position, 0, journal.encode(self:label()))
  local _, ok, loaded, reason, code = native.timed_call(nil, self.options.load, self.plan.inputs[self.position])
  local message = ok and sample.reported_failure("load", loaded, reason, code)
  if message then ok, loaded = pcall(native.raise, "input", message) end
  self.is_loaded = true
  if ok then self.loaded = loaded else self.load_failure = self.sampler:failure(loaded) end
end

function InputSweep:unload()
  if not self.is_loaded then return end
  self.is_loaded, self.loaded, self.load_failure = false, nil, nil
  collectgarbage()
end

---@param number integer
---@return string
function InputSweep:point_text(number)
  return journal.encode(axes.point(self.plan.definition.axes, number, self:label()))
end

---@param fields table
---@return sbl.InputSweep
function InputSweep.new(fields)
  local self = setmetatable(fields, InputSweep)
  self.sampler = Sampler.new{call = self.call, options = self.options, findings = FINDINGS,
    work = function(case) -- the point is a copy, which `run` may change
      return self.options.run, self.plan:point(self.position, case.number), self.loaded
    end,
    task = function(case)
      return {position = self.position, number = case.number, point = self:point_text(case.number)}
    end,
    recorded = function(index, taken)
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
    self:check_input()
    self:load()
    return {number = task.number, point = self.plan:point(self.position, task.number), samples = {}}, self.load_failure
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
    if is_shuffled then sample.shuffle(cases, state) end
    for _, case in ipairs(cases) do
      if not has_failed[case] and not case.samples[index] then
        has_failed[case] = not self.sampler:measure(case, {index}) or nil
      end
    end
  end
end

---@param cases sbl.Case[]
function InputSweep:measure(cases)
  local options, unfinished, steps, record = self.options, {}, 0, self:file_record()
  local can_retry = not record or native.file_kind(record.input) == "file"
  for _, case in ipairs(cases) do
    if can_retry and next(case.samples) then self.sampler:forget_lapsed(case) end
    local count = next(case.samples) and #self:missing(case, 1) or self.repeats
    if count > 0 then unfinished[#unfinished + 1], steps = case, steps + count end
  end
  self.progress:skip(self.plan.points * self.repeats - steps)
  if steps == 0 then return end
  self.call:check_can_add()
  self:check_input()
  if options.isolate then self:unload() else self:load() end
  if options.shuffle ~= false and not options.isolate and not self.load_failure then
    return self:measure_rounds(unfinished)
  end
  if options.shuffle ~= false then sample.shuffle(unfinished, {seed = host.seed}) end
  for _, case in ipairs(unfinished) do
    if self.load_failure then
      self.sampler:record(case, self:missing(case, 1)[1], self.load_failure)
    else
      self.sampler:measure(case, self:missing(case, 1 - self.warmup))
    end
  end
end

---Runs each point once, in the order of the last round, for what that leaves behind.
---@param cases sbl.Case[]
function InputSweep:run_again(cases)
  local _ <close> = Settings.hold()
  local state = {seed = host.seed}
  local is_shuffled = self.options.shuffle or self.options.shuffle == nil and self.repeats > 1
  for _ = 1, is_shuffled and self.warmup + self.repeats or 0 do sample.shuffle(cases, state) end
  self:check_input()
  self:load()
  for _, case in ipairs(not self.load_failure and cases or {}) do
    if not sample.first_failure(case) then self.sampler:try(case, self.repeats) end
  end
  self:unload()
end

---@return integer[] numbers of the points that `where` drops
function InputSweep:dropped_points()
  local dropped, where = {}, self.options.where
  if not where then return dropped end
  self:load()
  self.call:reseed(-self.position, 1, journal.encode(self:label()))
  for number = 1, self.load_failure and 0 or self.plan.points do
    local is_kept = Call.skippable(where, self.plan:point(self.position, number), self.loaded)
    if not is_kept then dropped[#dropped + 1] = number end
  end
  return dropped
end

---The input's checksum, and what `where` made of it. Both are journaled, so that a replay needs no file.
---@param checksum string? if it has been taken already
---@return table record
function InputSweep:settle(checksum)
  local label = self:label()
  local earlier = journal.input(self.call.recorded, label)
  local record = {type = "input", input = label, where = self.where,
    axes = native.text_checksum(journal.encode(self.plan.definition.axes))}
  if type(label) == "string" then used_files.note_input(label) end
  if earlier then
    record.checksum = checksum or earlier.checksum
    local can_load = checksum or not earlier.checksum
    local is_trusted = folder.conflict and not folder.has_changed
    local is_settled = (earlier.where == record.where or is_trusted) and
      not (earlier.unsettled and can_load and self.call:can_add())
    if earlier.axes == record.axes and earlier.checksum == record.checksum and is_settled then return earlier end
    if not can_load and self.options.where then self:check_input() end
  else
    self.call:check_can_add()
    record.checksum, self.is_new = files.checksum(label), true
  end
  record.dropped = self:dropped_points()
  record.unsettled = self.where and self.load_failure and true
  self.call:write(record)
  self.call.recorded.inputs[journal.encode(label)] = record
  return record
end

---@param options sbl.SweepOptions
local function check_sweep(options)
  check.options(check.type(options, "the options of sbl.sweep", "table"), "sbl.sweep", OPTIONS)
  check.type(options.run, "run", "function")
  check.optional_fields(options, "table", {"axes", "inputs"})
  check.optional_fields(options, "function", {"load", "where"})
  check.optional_fields(options, "boolean", {"shuffle", "cold", "isolate", "keep_going"})
  check.optional_positive(options.timeout, "timeout")
  if options.inputs and #options.inputs == 0 then
    check.fail("inputs is empty; with inputs = arg, name them after the script")
  end
  if options.inputs ~= arg then check.list(options.inputs or {}, "inputs") end
  if options.load and not options.inputs then check.fail("load needs inputs") end
  axes.check(options.axes or {}, options.inputs ~= nil)
end

---All are checked before any is measured, so that an edited one adds nothing to the run. One that
---gave nothing but errors may have been mended.
---@param recorded sbl.RecordedCall
---@param labels any[]
---@return table<integer, string> checksums of the files that the journal knows, by position
local function check_inputs_unchanged(recorded, labels)
  local checksums = {}
  for position, label in ipairs(labels) do
    local earlier = journal.input(recorded, label)
    local checksum = earlier and files.checksum(label)
    if earlier and checksum and checksum ~= earlier.checksum and recorded.measured[earlier.checksum] then
      folder.refuse(("the input %s has changed"):format(label))
    end
    checksums[position] = checksum
  end
  return checksums
end

---A mistyped path should not wait for the inputs before it to be measured.
---@param call sbl.Call
---@param labels any[]
local function check_inputs_exist(call, labels)
  for _, label in ipairs(labels) do
    local is_path = type(label) == "string" and not label:find("^%a+:") and not journal.input(call.recorded, label)
    if is_path and not native.file_kind(label) then native.raise("io", label .. ": No such file or directory") end
  end
end

---@param options sbl.SweepOptions
---@param convert fun(value: any, position: integer): any
---@return {axes: table[], inputs: any[]?}
local function map_values(options, convert)
  return {axes = axes.map(options.axes or {}, convert), inputs = axes.map({{input = options.inputs}}, convert)[1].input}
end

---@param call sbl.Call
---@param options sbl.SweepOptions
---@param repeats integer
---@return sbl.SweepDefinition
local function define(call, options, repeats)
  local has_objects = false
  local definition = map_values(options, function(value)
    if type(value) == "string" or type(value) == "number" or type(value) == "boolean" then return value end
    has_objects = true
    return type(value) .. " " .. call:identify(value)
  end) --[[@as table]]
  definition.shown = has_objects and map_values(options, axes.label) or nil
  definition.repeats = repeats
  call:define(definition, {run = options.run, load = options.load, cold = options.cold or nil,
    warmup = options.warmup or 0})
  if not folder.lacks_fingerprints then return definition end
  definition = map_values(options, axes.label) --[[@as table]]
  definition.repeats = repeats
  return definition
end

---@param options sbl.SweepOptions
---@return sbl.Results
return function(options)
  check_sweep(options)
  local repeats = check.integer(options.repeats or 1, "repeats", 1)
  local warmup = check.integer(options.warmup or 0, "warmup", 0)
  local call <close> = Call.begin("sweep", options.name)
  local definition, values = define(call, options, repeats), map_values(options, function(value) return value end)
  local where = options.where and call:identify(options.where)
  local checksums = check_inputs_unchanged(call.recorded, not host.is_worker and definition.inputs or {})
  if used_files.is_loader[options.load] and not (options.keep_going or host.shard) then
    check_inputs_exist(call, definition.inputs)
  end

  local plan, count = Plan.new(definition, call.recorded, values), options.inputs and #options.inputs or 1
  local is_own = host.shard and not call.is_nested and require("sbl.run.shard").deal(definition.inputs, plan.points)
  local progress <close> = Progress.start(call, count * plan.points * repeats)
  local parts = {}
  function call.run_again()
    for _, done in ipairs(parts) do done.part:run_again(done.cases) end
  end
  for position = 1, count do
    local part = InputSweep.new{options = options, call = call, plan = plan, progress = progress, where = where,
      position = call.task and call.task.position or position, repeats = repeats, warmup = warmup}
    local _ <close> = Settings.hold() -- what `load` sets holds for its own input
    if call.task then part:serve() end
    local has_work = not is_own or is_own(position)
    local cases, own = has_work and plan:cases_of(position, part:settle(checksums[position])) or {}, {}
    for _, case in ipairs(cases) do own[#own + 1] = (not is_own or is_own(position, case.number)) and case or nil end
    part:measure(own)
    part:unload() -- one input is in memory at a time
    plan:add_rows(cases)
    parts[position] = {part = part, cases = own}
  end
  call:finish(true)
  progress:clear()
  Sampler.note_disturbance(call, plan.rows)
  return is_own and require("sbl.run.shard").results() or plan:results()
end
