-- A run's folder, opened for reading. It needs neither the script nor the inputs.
local files = require("sbl.files")
local journal = require("sbl.run.journal")
local native = require("sbl.native")
local provenance = require("sbl.run.provenance")

---@class sbl.ArchivedCall
---@field name string
---@field kind string
---@field result any nil if the call did not finish
---@field recorded sbl.RecordedCall
---@field results fun(): sbl.Results

---@class sbl.Archive
---@field provenance sbl.Provenance
---@field files table<string, table>
---@field calls sbl.ArchivedCall[] those that make a table
---@field by_name table<string, sbl.ArchivedCall>

local archive = {}

local READERS = {
  sweep = "sbl.measure.sweep_plan",
  time = "sbl.measure.timing",
  compare = "sbl.measure.timing",
  bisect = "sbl.measure.bisect",
  tune = "sbl.tune.outcome",
}

---A journal that has been edited may be JSON, and yet make no table.
---@param recorded sbl.Journal
---@param path string
---@return sbl.ArchivedCall[]
function archive.calls_of(recorded, path)
  local calls = {}
  for _, call in ipairs(journal.current_calls(recorded)) do
    local kind = call.definition.kind
    local function results()
      local ok, made = pcall(require(READERS[kind]).read, call)
      for _, column in ipairs(ok and made.columns or {}) do
        if type(column) ~= "string" then ok, made = false, "a column has no name" end
      end
      if ok then return made end
      if native.error_kind(made) == "interrupt" then error(made, 0) end
      native.raise("input", ("%s: the records of %s are damaged (%s)"):format(path, call.name, made))
    end
    calls[#calls + 1] = READERS[kind] and {name = call.name, kind = kind, result = call.result, recorded = call,
      results = results}
  end
  return calls
end

---@param path string
---@return sbl.Archive
function archive.open(path)
  if native.file_kind(path) ~= "folder" then native.raise("io", ("there is no folder %s"):format(path)) end
  local run = {provenance = provenance.read(path), by_name = {}}
  local journal_path = path .. "/journal.jsonl"
  local recorded = journal.parse(files.read(journal_path), journal_path)
  run.files, run.calls = recorded.files, archive.calls_of(recorded, journal_path)
  for _, call in ipairs(run.calls) do run.by_name[call.name] = call end
  return run
end

---A journal may have been edited, so this checks that the copy lies in the folder.
---@param record table? of a file
---@return string? name of its copy, from the run's folder
function archive.copy_of(record)
  local copy = record and record.copy
  return type(copy) == "string" and copy:gsub("^modules/", ""):find("^[%w_-]+%.%w+$") and copy or nil
end

---@param calls sbl.ArchivedCall[]
---@return table<string, string> checksums of their inputs that are files, by path
function archive.input_checksums(calls)
  local checksums = {}
  for _, call in ipairs(calls) do
    for _, input in pairs(call.recorded.inputs) do
      if input.checksum then checksums[input.input] = input.checksum end
    end
  end
  return checksums
end

---How a bisection ended, in words.
---@param call sbl.ArchivedCall
---@return string
function archive.boundary(call)
  local found = call.result
  if not found then return "unfinished" end
  return ("pass = %s, fail = %s%s"):format(found.pass, found.fail, found.monotone and "" or ", not monotone")
end

return archive
