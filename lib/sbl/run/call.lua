-- One call of sbl.sweep, time, compare or bisect, as the journal knows it.
--
-- A call made inside another is not journaled: a replay skips the function that makes it.
local Settings = require("sbl.run.settings")
local check = require("sbl.check")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local journal = require("sbl.run.journal")
local json = require("sbl.json")
local native = require("sbl.native")

---@class sbl.Call
---@field name string
---@field recorded sbl.RecordedCall
---@field is_nested boolean
---@field seed integer
---@field definition table? until the journal has it
---@field task table? in a worker, what to measure, once the replay has reached the call
local Call = {}
Call.__index = Call

local counts = {} ---@type table<string, integer>
local taken = {} ---@type table<string, boolean>

---@param kind string
---@param name string?
---@return string
local function unique_name(kind, name)
  local stem, unique = name or kind, name
  while not unique or taken[unique] do
    counts[stem] = (counts[stem] or (name and 1 or 0)) + 1
    unique = stem .. "-" .. counts[stem]
  end
  taken[unique] = true
  return unique
end

---Keep the result in a <close> variable.
---@param kind string
---@param name string?
---@param definition table what a reader needs to rebuild the call's table
---@return sbl.Call
function Call.begin(kind, name, definition)
  check.optional(name, "name", "string")
  local call = setmetatable({name = name or kind, is_nested = native.in_timed_call()}, Call)
  call.recorded = journal.empty_call(call.name)
  if not call.is_nested then
    local task = host.is_worker and require("sbl.run.isolation").task()
    if not task and (host.out or (host.script and not host.in_repl)) then folder.open() end
    folder.record_used_files()
    call.name, call.seed = unique_name(kind, name), math.random(0)
    call.task = task and task.call == call.name and task or nil
    call.recorded = folder.recorded.calls[call.name] or call.recorded
    definition.type, definition.call, definition.kind = "call", call.name, kind
    call.definition = json.encode(definition) ~= json.encode(call.recorded.definition) and definition or nil
  end
  return call
end

---For any of the script's functions that a replay skips. A call that it makes counts as nested.
---@param work function
---@param ... any
---@return any
function Call.skippable(work, ...)
  local _, ok, returned = Settings.timed_call(nil, work, ...)
  if not ok then error(returned, 0) end
  return returned
end

function Call:__close()
  self:reseed(0, 0)
end

---Each sample has random numbers of its own, so none depends on which others were replayed.
---@param case integer
---@param index integer
function Call:reseed(case, index)
  if not self.is_nested then math.randomseed(self.seed + case * 0x9E3779B97F4A7C15, index) end
end

---Call before measuring or loading anything.
function Call:check_can_add()
  if self.is_nested then return end
  folder.check_can_add()
  if host.is_worker and not self.task then
    native.raise("input", ("isolate replays the script, but this time %s took another course"):format(self.name))
  end
end

---The call's definition waits for its first record, so that a refused resume changes nothing.
---@param line string
function Call:append(line)
  if self.is_nested or host.is_worker then return end
  if self.definition then
    folder.append(journal.line(self.definition))
    self.recorded.result = nil -- as it will be when the journal is next read
  end
  self.definition = nil
  folder.record_used_files()
  folder.append(line)
end

---@param record table
function Call:write(record)
  record.call = self.name
  self:append(journal.line(record))
end

---@param key string
---@return table<integer, sbl.Sample> by repeat
function Call:samples(key)
  return self.recorded.samples[key] or {}
end

---@param key string
---@param index integer
---@param sample sbl.Sample
function Call:add(key, index, sample)
  if not self.is_nested then self:append(journal.sample_line(self.name, key, index, sample)) end
end

---@param value any
function Call:finish(value)
  if self.definition or json.encode(value) ~= json.encode(self.recorded.result) then
    self:write{type = "result", value = value}
  end
end

---What `compute` gave when the run began. A choice that depends on the machine then replays anywhere.
---@generic T
---@param name string
---@param compute fun(): T giving what JSON can hold
---@return T
function Call.remember(name, compute)
  check.type(name, "the name", "string")
  check.type(compute, "what computes the value", "function")
  local call <close> = Call.begin("value", name, {})
  if call.recorded.result ~= nil then return call.recorded.result end
  call:check_can_add()
  local value = json.decode(json.encode(Call.skippable(compute)))
  if value == nil then check.fail("the function of sbl.remember(%q) returned nothing", name) end
  call:finish(value)
  return value
end

return Call
