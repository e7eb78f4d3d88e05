-- Notes the code and data that a script opens, so that a resumed run can tell whether they changed.
local native = require("sbl.native")
local secrets = require("sbl.secrets")

---@class sbl.UsedFile
---@field name string
---@field path string
---@field code boolean
---@field hidden boolean? it reaches measured work by a way that no fingerprint follows
---@field system boolean? a header of the machine's own
---@field is_foreign boolean? a compiler or another program reads it, so a copy would be of no use
---@field pipe boolean? it can be read only once

local used_files = {
  pending = {}, ---@type sbl.UsedFile[] those not yet in the journal
  copies = {}, ---@type table<string, string> under sbl rerun, the earlier run's copy of each module or source file
  script_folder = nil, ---@type string? there, where the script now lies
  is_loader = setmetatable({}, {__mode = "k"}), ---@type table<function, boolean>
}

local seen = {} ---@type table<string, sbl.UsedFile|{hidden: true}>

---@param file sbl.UsedFile
function used_files.note(file)
  if type(file.path) ~= "string" or file.path:find("\0") then return end
  file.hidden = file.hidden or native.in_timed_call() or nil
  if seen[file.name] and (seen[file.name].hidden or not file.hidden) then return end
  file.pipe = file.hidden and native.file_kind(file.path) == "other" or nil
  seen[file.name] = file
  table.insert(used_files.pending, file)
end

---For a sweep's input, whose checksum is recorded with the sweep.
---@param path string
function used_files.note_input(path)
  if not path:find("\0") and native.file_kind(path) == "other" then
    used_files.note{name = path, path = path, code = false, hidden = true}
  end
  seen[path] = {hidden = true}
end

---@generic F: function
---@param open F takes a path first
---@return F which also takes a name to download
function used_files.watch_input(open)
  return function(name, ...)
    if type(name) ~= "string" then return open(name, ...) end
    local path = name:find("^%a+:") and require("sbl.download").fetch(name) or name
    used_files.note{name = path ~= name and "the download of " .. secrets.redact(name) or name, path = path,
      code = false}
    return open(path, ...)
  end
end

---A kernel's files are named from the script's folder, which was another in the earlier run.
---@param path any of some code
---@return any path from which to read it
function used_files.locate(path)
  local folder, found = used_files.script_folder, path
  if not folder or type(path) ~= "string" then return path end
  local ending, shortest = path:sub(1, #folder) == folder and path:sub(#folder), math.huge
  for name, copy in pairs(ending and used_files.copies or {}) do
    if #name < shortest and ("/" .. name):sub(-#ending) == ending then found, shortest = copy, #name end
  end
  return used_files.copies[path] or found
end

function used_files.watch_code()
  local load_file = loadfile
  local EMBEDDED = 2 -- the searchers after this one look at files
  for i = EMBEDDED + 1, #package.searchers do
    local search = package.searchers[i]
    package.searchers[i] = function(name)
      local loader, path = search(name)
      if used_files.copies[name] then
        path = used_files.copies[name]
        loader = assert(load_file(path, "t"))
      end
      used_files.note{name = name, path = path, code = true}
      return loader, path
    end
  end
  for _, name in ipairs({"dofile", "loadfile"}) do
    local run = _G[name]
    rawset(_G, name, function(path, ...)
      used_files.note{name = path, path = used_files.locate(path), code = true}
      return run(used_files.locate(path), ...)
    end)
  end
  local load_module = require
  rawset(_G, "require", function(name)
    local earlier = seen[name]
    if earlier and not earlier.hidden then used_files.note{name = name, path = earlier.path, code = true} end
    return load_module(name)
  end)
end

return used_files
