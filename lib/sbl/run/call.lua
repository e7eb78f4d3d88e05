-- One call of sbl.sweep, tune, time, compare, bisect or remember, as the journal knows it.
--
-- A call made inside another is not journaled: a replay skips the function that makes it.
local Fingerprint = require("sbl.run.fingerprint")
local Settings = require("sbl.run.settings")
local check = require("sbl.check")
local files = require("sbl.files")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local journal = require("sbl.run.journal")
local logs = require("sbl.run.logs")
local matching = require("sbl.run.matching")
local native = require("sbl.native")
local secrets = require("sbl.secrets")
local streams = require("sbl.run.streams")

---@class sbl.Call
---@field kind string
---@field given_name string?
---@field name string
---@field recorded sbl.RecordedCall
---@field is_nested boolean
---@field seed integer
---@field streams sbl.Streams the script's own
---@field fingerprint sbl.Fingerprint? unless it is nested
---@field has_run boolean? whether any of its functions has
---@field is_replayed boolean? whether what its functions leave behind may be missing
---@field run_again fun()? runs each of them once, and keeps no sample
---@field replaces boolean? whether the journal has other work under its name
---@field definition table? until the journal has it
---@field task table? in a worker, what to measure, once the replay has reached the call
local Call = {}
Call.__index = Call

---Keep the result in a <close> variable, and then call `define`.
---@param kind string
---@param name string?
---@return sbl.Call
function Call.begin(kind, name)
  check.optional(name, "name", "string")
  local call = setmetatable({kind = kind, given_name = name and secrets.redact(name),
    is_nested = native.in_timed_call()}, Call)
  call.name = call.given_name or kind
  call.recorded = journal.empty_call(call.name)
  if call.is_nested then return call end
  if host.is_worker then
    require("sbl.run.isolation").task()
  elseif host.out or (host.script and not host.in_repl) then
    folder.open()
  end
  folder.record_used_files()
  call.name, call.seed = matching.unique_name(kind, call.given_name), math.random(0)
  call.streams, call.fingerprint = streams.current, Fingerprint.new()
  return call
end

---@param value any a function, a table or an object
---@return string the same in any process for a value that does the same work
function Call:identify(value)
  return self.fingerprint and self.fingerprint:add(value) or ("%p"):format(value)
end

---Finds the samples that the journal has of the same work.
---@param definition table what a reader needs to rebuild the call's table
---@param work table its functions, and the options that change what a sample means
---@param limits any[]? those that decide its result
function Call:define(definition, work, limits)
  if self.is_nested then return end
  definition.type, definition.kind = "call", self.kind
  definition.work, definition.outline = self.fingerprint:of_work({self.kind, self.given_name, work},
    Settings.chosen() .. journal.encode(limits))
  local holder = folder.recorded.named[self.name]
  self.recorded = matching.claim(self.name, definition)
  self.fingerprint.call, self.is_replayed = self, next(self.recorded.samples) ~= nil or self.recorded.result ~= nil
  self.replaces = holder and not self.recorded.definition
  definition.call, definition.name = self.recorded.id, self.recorded.id ~= self.name and self.name or nil
  local is_known = holder == self.recorded and journal.encode(definition) == journal.encode(holder.definition)
  self.definition = not is_known and definition or nil
  local task = host.is_worker and require("sbl.run.isolation").task()
  self.task = task and task.call == self.recorded.id and task or nil
  logs.begin(self.recorded.logs)
end

---For any of the script's functions that a replay skips. A call that it makes counts as nested.
---@param work function
---@param ... any
---@return any returned
---@return any second
function Call.skippable(work, ...)
  local _, ok, returned, second = Settings.timed_call(nil, work, ...)
  if not ok then error(returned, 0) end
  return returned, second
end

function Call:__close()
  if self.is_nested then return end
  math.randomseed(self.seed, 0)
  streams.current = self.streams
  if not self.fingerprint.call then return end
  local changed = self.fingerprint:finish(self.has_run, self.recorded.changed)
  if #changed > #(self.recorded.changed or {}) then self:write{type = "changed", arrays = changed} end
end

---A replay skips an earlier call's functions. If this call's use what those leave behind, they are run once now.
function Call:restore_inherited()
  for subject, writer in pairs(self.fingerprint and self.fingerprint.inherited or {}) do
    local earlier = writer.call --[[@as sbl.Call]]
    local is_variable = type(subject) == "string"
    local what = is_variable and "the variable " .. subject:gsub("@[^.]*", ""):gsub("^_ENV%.", "") or "an array"
    if host.shard and is_variable and earlier.kind == "sweep" then
      native.raise("input", ("%s uses %s, which the functions of %s set, and a shard runs only some of those; " ..
        "set it in sbl.remember"):format(self.name, what, earlier.name))
    elseif earlier.is_replayed then
      if not earlier.run_again or writer.reads[subject] or not writer:still_holds() then
        folder.refuse(("%s uses %s, which the functions of %s set, and a replay cannot set it again; return the " ..
          "value from them, or set it in sbl.remember"):format(self.name, what, earlier.name))
      end
      earlier.is_replayed = false
      earlier:restore_inherited()
      local own_streams = streams.current
      earlier.run_again()
      logs.collect() -- the journal has what they write
      writer:finish(true)
      streams.current = own_streams
    end
  end
end

---Call before each of the script's functions. Each sample has random numbers of its own, so none depends on which
---others were replayed.
---@param case integer
---@param index integer
---@param key string
function Call:reseed(case, index, key)
  if self.is_nested then return end
  math.randomseed(self.seed + case * 0x9E3779B97F4A7C15, index)
  streams.current, self.has_run = {branch = {self.recorded.id, key, index}, taken = 0}, true
end

---@return boolean
function Call:can_add()
  return self.is_nested or not folder.conflict and (not host.is_worker or self.task ~= nil)
end

---Call before measuring or loading anything.
function Call:check_can_add()
  if host.is_worker and not self:can_add() then
    native.raise("input", ("isolate replays the script, but this time %s is other work. Its functions use a value " ..
      "that differs between processes, such as a time, which sbl.remember can hold; or the script's calls come in " ..
      "another order, as in a loop over next"):format(self.name))
  elseif not self:can_add() then
    folder.refuse(("%s, and %s"):format(self.replaces and self.name .. " may not be the work that was recorded" or
      "samples are missing", folder.conflict))
  end
  if self.replaces then files.note("%s is not the work that was recorded, so it is measured afresh", self.name) end
  self.replaces = false
  self:restore_inherited()
end

---The call's definition waits for its first record, so that a refused resume changes nothing.
---@param line string
function Call:append(line)
  if self.is_nested then return end
  local written = logs.collect()
  if host.is_worker then return end
  folder.record_used_files()
  if self.definition then
    folder.append(journal.line(self.definition))
    self.recorded.result = nil -- as it will be when the journal is next read
  end
  self.definition = nil
  for _, text in ipairs(written) do
    line = journal.line{type = "log", call = self.recorded.id, path = text.path, inside = text.inside,
      text = text.text} .. line
  end
  folder.append(line)
end

---@param record table
function Call:write(record)
  record.call = self.recorded.id
  self:append(journal.line(record))
end

---@param key string
---@param index integer
---@param sample sbl.Sample
function Call:add(key, index, sample)
  if not self.is_nested then self:append(journal.sample_line(self.recorded.id, key, index, sample)) end
end

---@param value any
function Call:finish(value)
  if self.definition or journal.encode(value) ~= journal.encode(self.recorded.result) then
    self:write{type = "result", value = value}
  end
end

return Call
