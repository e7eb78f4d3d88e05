-- sbl.sweep: measures a function at every point of some axes, for each input.
local Call = require("sbl.run.call")
local Plan = require("sbl.measure.sweep_plan")
local Progress = require("sbl.measure.progress")
local Settings = require("sbl.run.settings")
local axes = require("sbl.measure.axes")
local check = require("sbl.check")
local files = require("sbl.files")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local isolation = require("sbl.run.isolation")
local journal = require("sbl.run.journal")
local json = require("sbl.json")
local native = require("sbl.native")
local numbers = require("sbl.numbers")
local sample = require("sbl.measure.sample")
local used_files = require("sbl.run.used_files")

---@class sbl.InputSweep the part of a sweep that belongs to one input
---@field options sbl.SweepOptions
---@field call sbl.Call
---@field plan sbl.SweepPlan
---@field progress sbl.Progress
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

---A fault on the GPU ends all work in a process, but in a worker that is one point's.
---@param fault any
---@return sbl.Sample
function InputSweep:failure(fault)
  local is_contained = self.call.task ~= nil and native.error_kind(fault) == "device"
  return sample.failure(fault, self.options.keep_going or is_contained)
end

---Call before taking samples. Those of a file that is not the journal's would stand under its checksum,
---and the failure to load one that has gone would end points that have good samples.
function InputSweep:check_input()
  local inputs = self.plan.definition.inputs
  local record = inputs and journal.input(self.call.recorded, inputs[self.position])
  if not (record and record.checksum) then return end
  if native.file_kind(record.input) ~= "file" then
    native.raise("input", ("samples are missing, and the input %s has gone"):format(record.input))
  end
  if not self.is_new and files.checksum(record.input) ~= record.checksum then
    native.raise("input", ("the input %s has changed during the run"):format(record.input))
  end
end

function InputSweep:load()
  if self.is_loaded or not self.options.load then return end
  self.call:reseed(-self.position, 0)
  local _, ok, loaded = native.timed_call(nil, self.options.load, self.plan.inputs[self.position])
  self.is_loaded = true
  if ok then self.loaded = loaded else self.load_failure = self:failure(loaded) end
end

function InputSweep:unload()
  if not self.is_loaded then return end
  self.is_loaded, self.loaded, self.load_failure = false, nil, nil
  collectgarbage()
end

---@param case sbl.Case
---@param index integer the repeat, or below 1 for a warm-up
---@return sbl.Sample
function InputSweep:take(case, index)
  if self.load_failure then return self.load_failure end
  local options = self.options
  local point = self.plan:point(self.position, case.number) -- a copy, which `run` may change
  self.call:reseed(self.position * self.plan.points + case.number, index)
  if options.cold then native.flush_caches() end
  local wall, ok, returned = Settings.timed_call(options.timeout, options.run, point, self.loaded)
  if ok then ok, returned = pcall(sample.of, returned, wall, case.point) end
  return ok and returned or self:failure(returned)
end

---@param case sbl.Case
---@return integer[] repeats those still to be taken
function InputSweep:missing(case)
  local missing = {}
  for index = 1, sample.first_failure(case) and 0 or self.repeats do
    if not case.samples[index] then missing[#missing + 1] = index end
  end
  return missing
end

---@param case sbl.Case
---@param index integer
---@param taken sbl.Sample
function InputSweep:record(case, index, taken)
  self.call:add(case.key, index, taken)
  case.samples[index] = taken
  if taken.status ~= "ok" then self.progress:skip(self.repeats - index) end
  self.progress:step()
end

---A point's warm-ups and then its repeats, up to the first failure.
---@param case sbl.Case
---@param missing integer[]
---@param begin fun()
---@param report fun(index: integer, taken: sbl.Sample)
function InputSweep:take_together(case, missing, begin, report)
  for step = 1 - self.warmup, #missing do
    begin()
    local taken = self:take(case, missing[step] or step)
    if step >= 1 or taken.status ~= "ok" then report(missing[math.max(step, 1)], taken) end
    if taken.status ~= "ok" then return end
  end
end

---@param case sbl.Case
function InputSweep:measure_point(case)
  local missing = self:missing(case)
  local function report(index, taken) self:record(case, index, taken) end
  if not self.options.isolate then return self:take_together(case, missing, function() end, report) end
  local task = {position = self.position, number = case.number, missing = missing, key = self:label(case.number)}
  local failure = isolation.run(self.call, task, self.options.timeout, report)
  local index = self:missing(case)[1]
  if failure and index then report(index, failure) end
end

---@param number integer
---@return string
function InputSweep:label(number)
  local definition = self.plan.definition
  return json.encode(axes.point(definition.axes, number, definition.inputs and definition.inputs[self.position]))
end

---@param task table
function InputSweep:serve(task)
  isolation.serve(function(begin, report)
    if self:label(task.number) ~= task.key then
      check.fail("isolate replays the script, but this time %s has other points", self.call.name)
    end
    self:check_input()
    self:load()
    local case = {number = task.number, point = self.plan:point(self.position, task.number), samples = {}}
    self:take_together(case, task.missing, begin, report)
  end)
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
        local taken = self:take(case, index)
        has_failed[case] = taken.status ~= "ok" or nil
        if index >= 1 or has_failed[case] then
          self:record(case, index >= 1 and index or self:missing(case)[1], taken)
        end
      end
    end
  end
end

---@param cases sbl.Case[]
function InputSweep:measure(cases)
  local options, unfinished, steps = self.options, {}, 0
  for _, case in ipairs(cases) do
    local count = next(case.samples) and #self:missing(case) or self.repeats
    if count > 0 then unfinished[#unfinished + 1], steps = case, steps + count end
  end
  self.progress:skip(self.plan.points * self.repeats - steps)
  if steps == 0 then return end
  self.call:check_can_add()
  self:check_input()
  if options.isolate then self:unload() else self:load() end
  if options.shuffle ~= false and not options.isolate then return self:measure_rounds(unfinished) end
  if options.shuffle ~= false then sample.shuffle(unfinished, {seed = host.seed}) end
  for _, case in ipairs(unfinished) do self:measure_point(case) end
end

---@return integer[] numbers of the points that `where` drops
function InputSweep:dropped_points()
  local dropped, where = {}, self.options.where
  if not where then return dropped end
  self:load()
  self.call:reseed(-self.position, 1)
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
  local definition = self.plan.definition
  local label = definition.inputs and definition.inputs[self.position]
  local earlier = journal.input(self.call.recorded, label)
  local record = {type = "input", input = label, axes = native.text_checksum(json.encode(definition.axes))}
  if type(label) == "string" then used_files.ignore(label) end
  if earlier then
    record.checksum = checksum or earlier.checksum
    local can_load = checksum or not earlier.checksum
    local where_may_differ = (folder.is_edited or earlier.predates_edit) and can_load
    if earlier.axes == record.axes and earlier.checksum == record.checksum and not where_may_differ then
      return earlier
    end
    if not can_load and self.options.where then self:check_input() end
  else
    self.call:check_can_add()
    record.checksum, self.is_new = files.checksum(label), true
  end
  record.dropped = self:dropped_points()
  self.call:write(record)
  self.call.recorded.inputs[json.encode(label)] = record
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
---@return sbl.Results
return function(options)
  check_sweep(options)
  local repeats = check.integer(options.repeats or 1, "repeats", 1)
  local warmup = check.integer(options.warmup or 0, "warmup", 0)
  local inputs = {{input = options.inputs}}
  local definition = {axes = axes.map(options.axes or {}, axes.label), repeats = repeats,
    inputs = axes.map(inputs, axes.label)[1].input}
  local values = {axes = axes.map(options.axes or {}, numbers.integer_if_whole),
    inputs = axes.map(inputs, numbers.integer_if_whole)[1].input}
  local call <close> = Call.begin("sweep", options.name, definition)
  if options.isolate then isolation.check_possible(call) end
  local checksums = check_inputs_unchanged(call.recorded, not host.is_worker and definition.inputs or {})
  if used_files.is_loader[options.load] and not (options.keep_going or host.shard) then
    check_inputs_exist(call, definition.inputs)
  end

  local plan, count = Plan.new(definition, call.recorded, values), options.inputs and #options.inputs or 1
  local is_own = host.shard and not call.is_nested and require("sbl.run.shard").deal(definition.inputs, plan.points)
  local progress <close> = Progress.start(call, count * plan.points * repeats)
  for position = 1, count do
    local part = setmetatable({options = options, call = call, plan = plan, progress = progress,
      position = call.task and call.task.position or position, repeats = repeats, warmup = warmup}, InputSweep)
    local _ <close> = Settings.hold() -- what `load` sets holds for its own input
    if call.task then part:serve(call.task) end
    local has_work = not is_own or is_own(position)
    local cases, own = has_work and plan:cases_of(position, part:settle(checksums[position])) or {}, {}
    for _, case in ipairs(cases) do own[#own + 1] = (not is_own or is_own(position, case.number)) and case or nil end
    part:measure(own)
    part:unload() -- one input is in memory at a time
    plan:add_rows(cases)
  end
  call:finish(true)
  return is_own and require("sbl.run.shard").results() or plan:results()
end
