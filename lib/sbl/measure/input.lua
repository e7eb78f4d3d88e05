-- One input of sbl.sweep or sbl.tune: loading it, and making sure that it is the one in the journal.
local axes = require("sbl.measure.axes")
local check = require("sbl.check")
local files = require("sbl.files")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local journal = require("sbl.run.journal")
local native = require("sbl.native")
local sample = require("sbl.measure.sample")
local used_files = require("sbl.run.used_files")

---@class sbl.Input
---@field call sbl.Call
---@field loader function?
---@field position integer
---@field value any
---@field label any what stands for it in the journal
---@field checksum string? if the journal knows the file, and it is still there
---@field is_new boolean? whether its checksum has only just been taken
---@field is_loaded boolean?
---@field loaded any
---@field load_failure sbl.Sample?
local Input = {}
Input.__index = Input

---The options that both calls have.
---@param options sbl.SweepOptions|sbl.TuneOptions
---@param most_points number
---@return string[] keys the columns that tell one row from another
function Input.check_options(options, most_points)
  check.type(options.run, "run", "function")
  check.optional_fields(options, "table", {"axes", "inputs"})
  check.optional_fields(options, "function", {"load", "where"})
  check.optional_fields(options, "boolean", {"cold", "isolate", "keep_going"})
  check.optional_positive(options.timeout, "timeout")
  check.optional_positive(options.max_seconds, "max_seconds")
  if options.inputs and #options.inputs == 0 then
    check.fail("inputs is empty; with inputs = arg, name them after the script")
  end
  if options.inputs ~= arg then check.list(options.inputs or {}, "inputs") end
  if options.load and not options.inputs then check.fail("load needs inputs") end
  local keys, points = axes.check(options.axes or {}, options.inputs ~= nil)
  if points > most_points then
    check.fail("the axes give more than %d points; sbl.tune searches such a space", most_points)
  end
  return keys
end

---All are checked before any is measured, so that an edited one adds nothing to the run, and a mistyped path does not
---wait for those before it. One that gave nothing but errors may have been mended.
---@param call sbl.Call
---@param options sbl.SweepOptions|sbl.TuneOptions
---@param labels any[]?
---@return sbl.Input[] one with no value, if there are no inputs
function Input.list(call, options, labels)
  local inputs, must_exist = {}, used_files.is_loader[options.load] and not (options.keep_going or host.shard)
  for position = 1, labels and #labels or 1 do
    local label = labels and labels[position]
    local earlier = journal.input(call.recorded, label)
    local checksum = earlier and not host.is_worker and files.checksum(label) or nil
    if earlier and checksum and checksum ~= earlier.checksum and call.recorded.measured[earlier.checksum] then
      folder.refuse(("the input %s has changed"):format(label))
    end
    if must_exist and not earlier and type(label) == "string" and not label:find("^%a+:") and
      not native.file_kind(label) then
      native.raise("io", label .. ": No such file or directory")
    end
    inputs[position] = setmetatable({call = call, loader = options.load, position = position, label = label,
      value = options.inputs and options.inputs[position], checksum = checksum}, Input)
  end
  return inputs
end

---@return table? record
function Input:record()
  return journal.input(self.call.recorded, self.label)
end

---Its record, as it should now be. The checksum is journaled, so that a replay needs no file.
---@return table record
function Input:new_record()
  local earlier = self:record()
  if type(self.label) == "string" then used_files.note_input(self.label) end
  if not earlier then
    self.call:check_can_add()
    self.checksum, self.is_new = files.checksum(self.label), true
  end
  return {type = "input", input = self.label, checksum = self.checksum or earlier and earlier.checksum}
end

---@param record table
function Input:write(record)
  self.call:write(record)
  self.call.recorded.inputs[journal.encode(self.label)] = record
end

---@return boolean whether it was a file, and is one no longer
function Input:has_gone()
  local record = self:record()
  return record ~= nil and record.checksum ~= nil and native.file_kind(record.input) ~= "file"
end

---Call before taking samples. Those of a file that is not the journal's would stand under its checksum,
---and the failure to load one that has gone would end points that have good samples.
function Input:check_unchanged()
  local record = self:record()
  if not record or not record.checksum then return end
  if self:has_gone() then
    native.raise("input", ("samples are missing, and the input %s has gone"):format(record.input))
  end
  if not self.is_new and files.checksum(record.input) ~= record.checksum then
    native.raise("input", ("the input %s has changed during the run"):format(record.input))
  end
end

---@param sampler sbl.Sampler which judges a failure
function Input:load(sampler)
  if self.is_loaded or not self.loader then return end
  self.call:reseed(-self.position, 0, journal.encode(self.label))
  local _, ok, loaded, reason, code = native.timed_call(nil, self.loader, self.value)
  local message = ok and sample.reported_failure("load", loaded, reason, code)
  if message then ok, loaded = pcall(native.raise, "input", message) end
  self.is_loaded = true
  if ok then self.loaded = loaded else self.load_failure = sampler:failure(loaded) end
end

function Input:unload()
  if not self.is_loaded then return end
  self.is_loaded, self.loaded, self.load_failure = false, nil, nil
  collectgarbage()
end

return Input
