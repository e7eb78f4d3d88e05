-- Paths and whole files, and notes to the user.
local host = require("sbl.host")
local native = require("sbl.native")
local secrets = require("sbl.secrets")

local files = {}

---@param path string
---@return string
function files.read(path)
  local file <close>, fault = io.open(path, "rb")
  if not file then native.raise("io", "cannot read " .. tostring(fault)) end
  local text, reason = assert(file):read("a")
  if not text then native.raise("io", ("cannot read %s: %s"):format(path, reason)) end
  return text
end

---A file that should be UTF-8 text. Anything else is an input error that says what it is.
---@param path string
---@return string text unpacked
---@return string name of what the file holds
function files.read_text(path)
  local text, name = native.read_unpacked(path)
  local cause = native.not_plain_text(text)
  if cause then native.raise("input", ("%s: %s"):format(path, cause)) end
  return text, name
end

---@param text string
---@param position integer
---@return integer line from 1, with any kind of line ending
function files.line_at(text, position)
  return select(2, text:sub(1, position):gsub("\r\n?", "\n"):gsub("\n", "")) + 1
end

---@param path any
---@return string? checksum nil unless it names a plain file
function files.checksum(path)
  local is_file = type(path) == "string" and not path:find("\0") and native.file_kind(path) == "file"
  return is_file and native.file_checksum(path) or nil
end

---@param path string
---@return string in lower case
function files.extension(path)
  return (path:match("%.([^./]*)$") or ""):lower()
end

---@param folder string
---@return string
function files.without_last_slash(folder)
  return (folder:gsub("(.)/+$", "%1"))
end

---@param format string
---@param ... any
function files.note(format, ...)
  if host.quiet or host.is_worker then return end
  io.stderr:write("sbl: ", secrets.redact(format:format(...)), "\n")
end

return files
