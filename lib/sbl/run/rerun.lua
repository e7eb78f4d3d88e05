-- sbl rerun: measures afresh the script in a run's folder, with the copies of its modules, its arguments and its seed.
local archive = require("sbl.run.archive")
local files = require("sbl.files")
local host = require("sbl.host")
local native = require("sbl.native")
local used_files = require("sbl.run.used_files")

local rerun = {}

---@param folder string
---@param record table?
---@return string? path
local function copy_of(folder, record)
  local copy = archive.copy_of(record)
  return copy and native.file_kind(folder .. "/" .. copy) == "file" and folder .. "/" .. copy or nil
end

---@param run sbl.Archive
local function note_changed_inputs(run)
  local checksums = archive.input_checksums(run.calls)
  for _, file in pairs(run.files) do
    if file.path and not file.copy and not file.system then checksums[file.path] = file.checksum end
  end
  for path, checksum in pairs(checksums) do
    local now = files.checksum(path)
    if now ~= checksum then
      files.note("%s %s", path, now and "is not the file that the earlier run used" or "is not here")
    end
  end
end

---Makes the process look as if it had been started as the earlier one was.
---@param folder string
---@return {name: string, file: string, source: string}
function rerun.prepare(folder)
  local run = archive.open(folder)
  local script = copy_of(folder, run.files["the script"])
  if not script or run.provenance.name == "repl" and files.read(script) == "" then
    native.raise("input", ("the run in %s has no script to run again"):format(folder))
  end
  used_files.script_folder = folder .. "/"
  for name, record in pairs(run.files) do used_files.copies[name] = copy_of(folder, record) end
  for i = 1, math.max(#arg, #run.provenance.arguments) do rawset(arg, i, run.provenance.arguments[i]) end
  if not host.has_seed then
    native.set_seed(run.provenance.seed)
    host.seed = run.provenance.seed
  end
  if not host.is_worker then note_changed_inputs(run) end
  local name = tostring(run.provenance.name):gsub("[^%w._-]", "_")
  rawset(arg, 0, name)
  ---@cast script string
  return {name = name, file = script, source = files.read(script)}
end

return rerun
