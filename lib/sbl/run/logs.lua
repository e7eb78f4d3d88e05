-- Files that a script opens for writing, and that its measured functions add to. Running the script again, in a
-- worker or a replay, opens them again, which must not cost what they hold.
local host = require("sbl.host")
local native = require("sbl.native")

---@class sbl.Log
---@field handle file*? held weakly
---@field is_rewritten boolean whether opening it emptied it
---@field is_diverted boolean? whether what is written goes nowhere for now
---@field size integer

---@class sbl.LogText
---@field path string
---@field inside boolean? whether the path is from the run's folder
---@field text string

local logs = {}

local open, output = io.open, io.output
local opened = {} ---@type table<string, sbl.Log> by path
local watched = {} ---@type table<string, sbl.Log> those that the call in progress may add to

---@param path string
---@return string? name within the run's folder
local function name_inside(path)
  local root = require("sbl.run.folder").path
  return root and path:sub(1, #root + 1) == root .. "/" and path:sub(#root + 2) or nil
end

---@param log sbl.Log
---@return boolean
local function is_open(log)
  return io.type(log.handle) == "file"
end

---A worker's parent has the file already. A journal without fingerprints has no copy of what it holds.
---@param path string
---@return boolean
local function must_keep(path)
  if host.is_catching_up then return require("sbl.run.isolation").task().logs[path] ~= nil end
  return host.resume and require("sbl.run.folder").lacks_fingerprints and name_inside(path) ~= nil and
    native.file_kind(path) == "file"
end

---@param ... any
---@return file*?
---@return string?
---@return integer?
local function open_noted(...)
  local path, mode = ...
  if type(path) ~= "string" or type(mode) ~= "string" or not mode:find("^[wa]") then return open(...) end
  if native.in_timed_call() then
    if mode:find("^w") then watched[path] = nil end
    return open(...)
  end
  local is_diverted = must_keep(path)
  local handle, reason, code = open(is_diverted and "/dev/null" or path, mode)
  if not handle then return handle, reason, code end
  local is_rewritten = mode:find("^w") ~= nil or opened[path] ~= nil and opened[path].is_rewritten
  opened[path] = setmetatable({handle = handle, is_rewritten = is_rewritten, is_diverted = is_diverted, size = 0},
    {__mode = "v"})
  return handle
end

function logs.watch_io()
  rawset(io, "open", open_noted)
  rawset(io, "output", function(file)
    return output(type(file) == "string" and assert(open_noted(file, "w")) or file)
  end)
end

---@param path string
---@param log sbl.Log
---@return integer size
local function flushed_size(path, log)
  if is_open(log) then log.handle:flush() end
  return select(2, native.file_kind(path)) or 0
end

---Call as a measuring call begins.
---@param earlier sbl.LogText[] what its functions wrote before, which is put back
function logs.begin(earlier)
  for _, written in ipairs(earlier) do
    local path = written.inside and require("sbl.run.folder").path .. "/" .. written.path or written.path
    local log = opened[path]
    if log and log.is_rewritten and not log.is_diverted then
      local own <close> = not is_open(log) and assert(open(path, "ab")) or nil
      assert((own or log.handle):write(written.text))
    end
  end
  watched = {}
  for path, log in pairs(opened) do
    if (is_open(log) or name_inside(path)) and native.file_kind(path) == "file" then
      watched[path], log.size = log, flushed_size(path, log)
    end
  end
end

---@return sbl.LogText[] written since the last call, here or in a worker, to the files that a replay would empty
function logs.collect()
  local texts = {}
  for path, log in pairs(watched) do
    local size = flushed_size(path, log)
    if size > log.size and is_open(log) then log.handle:seek("end") end
    if size > log.size and log.is_rewritten then
      local file <close> = assert(open(path, "rb"))
      file:seek("set", log.size)
      local name = name_inside(path)
      texts[#texts + 1] = {path = name or path, inside = name and true, text = file:read(size - log.size)}
    end
    log.size = size
  end
  return texts
end

---@return table<string, boolean> paths which a worker must not empty
function logs.shared()
  local paths = {}
  for path in pairs(watched) do paths[path] = true end
  return paths
end

---In a worker that has caught up with its parent.
function logs.stop_diverting()
  for path, log in pairs(opened) do
    if log.is_diverted and is_open(log) then native.reopen(log.handle, path) end
  end
end

return logs
