-- The folder of the run in progress: making it or resuming it, and adding to its journal.
local check = require("sbl.check")
local files = require("sbl.files")
local host = require("sbl.host")
local journal = require("sbl.run.journal")
local native = require("sbl.native")
local provenance = require("sbl.run.provenance")
local secrets = require("sbl.secrets")
local used_files = require("sbl.run.used_files")

local folder = {
  path = nil, ---@type string?
  recorded = journal.parse("", ""), -- what earlier processes wrote
  unsaved = {}, ---@type string[] the journal's lines, while there is no folder
  device = nil, ---@type string? of the run that is resumed
  named_path = nil, ---@type string? the path, once the script has been told it
  conflict = nil, ---@type string? why nothing can be added to the run
  has_changed = false, -- whether code was edited, or an input is new
  lacks_fingerprints = false, -- as the first release's journals do
  is_later_recipe = false, -- whether a recipe's run is replayed by another build's version of it
}

local JOURNAL, SCRIPT = "/journal.jsonl", "the script"
local SOURCES = {lua = true, c = true, h = true, cu = true, cuh = true, cpp = true, hpp = true, inc = true}
local descriptor ---@type integer?

---@param reason string
function folder.refuse(reason)
  native.raise("input", ("cannot resume the run in %s: %s"):format(host.out, reason))
end

---Call before the script begins, so that one which asks another question touches no file.
function folder.check_same_question()
  local has_run = native.file_kind(host.out .. "/run.json")
  local changes = has_run and provenance.other_question(provenance.read(host.out --[[@as string]]))
  if changes then folder.refuse(changes .. "; give --out another folder") end
end

---A replay under other conditions leaves the journal as it is.
---@param line string
function folder.append(line)
  if folder.conflict then return end
  if descriptor then return native.append(descriptor, line) end
  folder.unsaved[#folder.unsaved + 1] = line
end

---@param earlier table? the file's record
---@param checksum string?
local function check_unchanged(earlier, checksum)
  if not earlier or not checksum or earlier.checksum == checksum then return end
  if earlier.system then
    folder.conflict = folder.conflict or ("the system's %s has changed"):format(earlier.name)
  elseif not earlier.code then
    folder.refuse(("the input %s has changed"):format(earlier.name))
  elseif not (earlier.name == SCRIPT and folder.is_later_recipe) then
    if not host.allow_edit then
      folder.refuse(earlier.name .. " was edited; --allow-edit keeps the samples that the edit does not affect")
    end
    folder.has_changed = true
  end
end

---@return string
local function script_source()
  local parts = table.move(host.snippets, 1, #host.snippets, 1, {})
  parts[#parts + 1] = host.script and host.script.source
  return table.concat(parts, "\n")
end

---@return string
function folder.script_checksum()
  return native.text_checksum(script_source())
end

---Never replaces a file that holds something else.
---@param stem string
---@param extension string
---@param source string
---@return string name
local function keep_copy(stem, extension, source)
  local name, version = stem .. "." .. extension, 1
  source = secrets.redact(source)
  while native.file_kind(folder.path .. "/" .. name) and files.read(folder.path .. "/" .. name) ~= source do
    version = version + 1
    name = ("%s-%d.%s"):format(stem, version, extension)
  end
  native.make_folder((folder.path .. "/" .. name):match("^(.*)/"))
  native.write_file(folder.path .. "/" .. name, source)
  return name
end

---@param record table
---@param keep (fun(): string)?
local function record_file(record, keep)
  local earlier = folder.recorded.files[record.name]
  check_unchanged(earlier, record.checksum)
  if not (record.checksum or record.pipe) then return end
  folder.has_changed = folder.has_changed or not earlier
  if earlier and (record.system or earlier.checksum == record.checksum and (earlier.hidden or not record.hidden)) then
    return
  end
  record.type, record.copy = "file", not folder.conflict and keep and keep() or nil
  record.hidden = record.hidden or earlier and earlier.hidden
  journal.add(folder.recorded, record)
  folder.append(journal.line(record))
end

---@param used sbl.UsedFile
local function record_used(used)
  local extension = files.extension(used.path)
  local is_source = used.code and not used.is_foreign and SOURCES[extension]
  record_file({name = used.name, path = used.path, code = used.code, hidden = used.hidden, system = used.system,
    pipe = used.pipe, checksum = files.checksum(used.path)}, is_source and function()
      local stem = used.name:gsub("%." .. extension .. "$", ""):gsub("[^%w_-]", "_")
      return keep_copy("modules/" .. stem, extension, files.read(used.path))
    end or nil)
end

---Records the modules and data that the script has opened since the last call.
function folder.record_used_files()
  while descriptor and used_files.pending[1] do
    local used = used_files.pending[1]
    if not (folder.conflict and used.code and not folder.recorded.files[used.name]) then record_used(used) end
    table.remove(used_files.pending, 1)
  end
end

---@return string
local function make_new_folder()
  local stem = ("results/%s-%s"):format(host.script and host.script.name or "repl", os.date("%Y%m%d-%H%M%S"))
  local path, attempt = stem, 1
  while true do
    local is_possible, is_new = pcall(native.make_folder, path)
    if not is_possible then
      local cause = is_new --[[@as sbl.Error]]
      native.raise(cause.kind, cause.message .. "; --out FOLDER puts the run's files elsewhere")
    end
    if is_new then return path end
    attempt = attempt + 1
    path = stem .. "-" .. attempt
  end
end

local locked ---@type integer? kept, so that a second try after a refusal does not wait on itself

---@param path string
---@return sbl.UsedFile[] edited
local function resume(path)
  local earlier, now = provenance.read(path), provenance.current()
  if earlier.shard ~= now.shard or now.shard and earlier.shards ~= now.shards then
    folder.refuse(earlier.shard and ("it is shard %d of %d"):format(earlier.shard, earlier.shards) or "it is no shard")
  end
  folder.conflict, folder.device = provenance.conflict(earlier, now), earlier.info.device
  folder.is_later_recipe = host.script and host.script.is_recipe and earlier.name == now.name and
    earlier.build ~= now.build and not host.snippets[1]
  locked = locked or native.lock_journal(path .. JOURNAL)
  local text = files.read(path .. JOURNAL)
  local recorded, length = journal.parse(text, path .. JOURNAL)
  local edited, first_call = {}, journal.current_calls(recorded)[1]
  folder.lacks_fingerprints = first_call and not first_call.definition.work
  check_unchanged(recorded.files[SCRIPT], folder.script_checksum())
  if folder.lacks_fingerprints and folder.has_changed then
    folder.refuse("its journal cannot tell which samples an edit affects; sbl.results.load reads it for a new analysis")
  end
  for _, file in pairs(recorded.files) do
    if file.pipe then
      folder.refuse(("the input %s was a pipe, whose content cannot be checked; save it to a file"):format(file.name))
    end
    local checksum = files.checksum(file.path)
    check_unchanged(file, checksum)
    edited[#edited + 1] = checksum and checksum ~= file.checksum and file or nil
  end
  if length < #text then
    native.cut_journal(locked, length)
    files.note("dropped a torn record at the end of the journal")
  end
  folder.recorded = recorded
  files.note("resuming the run in %s", path)
  if folder.conflict then io.stderr:write("sbl: only the recorded samples can be replayed: ", folder.conflict, "\n") end
  return edited
end

---@param path string
local function start(path)
  local function refuse_earlier_run()
    local has_journal = native.file_kind(path .. JOURNAL) and files.read(path .. JOURNAL) ~= ""
    if native.file_kind(path .. "/run.json") or has_journal then
      native.raise("io", path .. " holds an earlier run; give --out another folder, or add --resume")
    end
  end
  if host.resume and native.file_kind(path) == "folder" and require("sbl.run.merge").shards_in(path)[1] then
    folder.refuse("its shards must first be joined, with: sbl merge " .. path)
  end
  local root = host.shard and path:match("^(.*)/")
  if root and native.file_kind(root .. "/run.json") then
    native.raise("io", root .. " holds an earlier run; give --out another folder")
  end
  native.make_folder(path)
  refuse_earlier_run()
  locked = locked or native.lock_journal(path .. JOURNAL)
  refuse_earlier_run() -- another may have come and gone before the lock
  provenance.write(path, provenance.current())
  files.note("%sthis run's files are in %s", host.resume and "there is nothing to resume; " or "", path)
end

function folder.open()
  if host.is_worker then require("sbl.run.isolation").task() end
  if folder.path then return end
  if host.is_worker then native.raise("unsupported", "with -e and isolate, sbl.out needs --out") end
  local path = host.out and files.without_last_slash(host.out) or make_new_folder()
  local edited = host.resume and native.file_kind(path .. "/run.json") and resume(path) or start(path)
  folder.path, descriptor = path, locked
  record_file({name = SCRIPT, code = true, checksum = folder.script_checksum()},
    function() return keep_copy("script", "lua", script_source()) end)
  for _, file in ipairs(edited or {}) do
    file.is_foreign = not (file --[[@as table]]).copy
    record_used(file)
  end
  folder.append(table.concat(folder.unsaved))
  folder.unsaved = {}
  folder.record_used_files()
end

---A path in the run's folder, which the first call makes.
---@param name string? without it, the folder itself
---@return string
function folder.out(name)
  check.optional(name, "the file's name", "string")
  if name and (name:find("^/") or ("/" .. name .. "/"):find("/../", 1, true)) then
    check.fail("sbl.out gives paths inside the run's folder, and %q is outside it", name)
  end
  local plain_name = name and name:gsub("^[./]*/", "")
  if plain_name == "run.json" or plain_name == JOURNAL:sub(2) then
    check.fail("%s is the run's own file; choose another name", name)
  end
  folder.open()
  folder.named_path = folder.path
  local inner = name and name:match("^(.+)/")
  if inner then native.make_folder(folder.path .. "/" .. inner) end
  return name and folder.path .. "/" .. name or folder.path --[[@as string]]
end

return folder
