-- sbl.command: another program, as something to measure.
local Sampler = require("sbl.measure.sampler")
local check = require("sbl.check")
local display = require("sbl.display")
local files = require("sbl.files")
local native = require("sbl.native")
local numbers = require("sbl.numbers")
local secrets = require("sbl.secrets")
local used_files = require("sbl.run.used_files")

local UNITS = {s = 1, ms = 1e3, us = 1e6, ns = 1e9}
local SHOWN_BYTES = 600

local is_noted = {} ---@type table<string, boolean> by word

---@param name string
---@return string? path
local function find_program(name)
  if name:find("/") then return name end
  for folder in (os.getenv("PATH") or ""):gmatch("[^:]+") do
    if native.file_kind(folder .. "/" .. name) == "file" then return folder .. "/" .. name end
  end
end

---@param words string[]
---@return table<string, string> checksums of the arguments that are files, and not yet in the journal
local function new_files(words)
  local checksums = {}
  for i = 2, #words do
    checksums[words[i]], is_noted[words[i]] = not is_noted[words[i]] and files.checksum(words[i]) or nil, true
  end
  return checksums
end

---The journal gets the program's checksum, and that of each file that it was given and did not change.
---Any word may name a program, as after `env` or `taskset`.
---@param words string[]
---@param before table<string, string>
local function note_files(words, before)
  for i, word in ipairs(words) do
    local found = (i == 1 or word:find("^[%w_][%w_.+-]*$")) and find_program(word)
    if found then used_files.note{name = "the program " .. word, path = found, code = true, is_foreign = true} end
  end
  for path, checksum in pairs(before) do
    if files.checksum(path) == checksum then
      used_files.note{name = path, path = path, code = true, is_foreign = true}
    end
  end
end

---@param kind string
---@param program string
---@param fault string
---@param output string
local function fail(kind, program, fault, output)
  local ending = secrets.redact(output):match("^(.*%S)") or ""
  ending = (#ending > SHOWN_BYTES and "..." or "") .. ending:sub(-SHOWN_BYTES):gsub("^[\128-\191]+", "")
  native.raise(kind, ("%s %s; %s"):format(program, fault,
    ending == "" and "it printed nothing" or "its output ends:\n" .. ending:gsub("[^\n]+", display.printable)))
end

---@param words string[]
---@param timeout number?
---@return string output
---@return number wall
local function run(words, timeout)
  local started = native.clock()
  local spawned, reason = native.start_process(words, "", {command = true})
  if not spawned then native.raise("io", ("cannot start %s: %s"):format(words[1], reason)) end
  local process <close>, parts = assert(spawned), {}
  local function left() return timeout and timeout - (native.clock() - started) end
  repeat
    local chunk = (left() or 1) > 0 and process:read(left())
    parts[#parts + 1] = chunk or nil
  until not chunk
  local status, signal = process:wait(left())
  local wall, output = native.clock() - started, table.concat(parts)
  if status == false or timeout and wall > timeout then
    fail("timeout", words[1], ("timed out after %g s"):format(timeout), output)
  end
  if status ~= 0 then fail("io", words[1], status and "ended with status " .. status or "died: " .. signal, output) end
  return output, wall
end

---@param program string
---@param output string
---@param pattern string
---@return number
local function printed_time(program, output, pattern)
  local found
  for text in output:gmatch(pattern) do
    if found and text ~= found then
      fail("input", program, ("printed both %s and %s for %q, which must match one time"):format(found, text, pattern),
        output)
    end
    found = text
  end
  local time = type(found) == "string" and tonumber(found)
  if not time or time < 0 or time == math.huge then
    fail("input", program, found and ("printed %q for %q, which is no time"):format(found, pattern) or
      ("printed nothing that matches %q"):format(pattern), output)
  end
  return time --[[@as number]]
end

---@param given sbl.CommandOptions
---@return sbl.CommandResult
return function(given)
  local words, options = {}, {}
  for key, value in pairs(check.type(given, "the command", "table")) do
    if math.type(key) == "integer" then words[key] = value else options[key] = value end
  end
  check.options(options, "sbl.command", {"seconds", "unit", "timeout"})
  if not check.list(words, "the command's words")[1] then check.fail("sbl.command needs a program's name") end
  for i, word in ipairs(words) do
    words[i] = type(word) == "number" and numbers.exact(word) or check.type(word, "a word of the command", "string")
  end
  check.optional(options.seconds, "seconds", "string")
  check.optional_positive(options.timeout, "timeout")
  if options.unit and not options.seconds then check.fail("unit has no effect without seconds") end
  local per_second = UNITS[check.choice(options.unit or "s", "unit", {"s", "ms", "us", "ns"})]

  local before = native.untimed_call(new_files, words)
  Sampler.commands_run = Sampler.commands_run + 1
  local ok, output, wall = pcall(run, words, options.timeout)
  native.untimed_call(note_files, words, before)
  if not ok then error(output, 0) end
  local result = options.seconds and {seconds = printed_time(words[1], output, options.seconds) / per_second} or
    {seconds = wall, timed_by = "wall"}
  return setmetatable(result, {__index = {output = output}, __tostring = function() -- so that no sample holds it
    return display.show{seconds = result.seconds, output = output}
  end})
end
