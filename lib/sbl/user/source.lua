-- A script's C source: where it came from, and the files that it includes.
local check = require("sbl.check")
local files = require("sbl.files")
local host = require("sbl.host")
local native = require("sbl.native")
local used_files = require("sbl.run.used_files")

local source = {}

---@class sbl.Caller the script's line that declared something
---@field file string
---@field line integer
---@field is_file boolean
---@field outer sbl.Caller? what called it in turn

---@return sbl.Caller
function source.caller()
  local callers = {}
  for level = 1, 12 do
    local frame = debug.getinfo(level, "Sl")
    if frame and frame.currentline > 0 and not frame.source:find("^@%[sbl%]") then
      local file = frame.source:match("^@(.*)")
      callers[#callers + 1] = {file = file or frame.short_src, line = frame.currentline, is_file = file ~= nil}
      if callers[2] then callers[#callers - 1].outer = callers[#callers] end
    end
  end
  return callers[1] or {file = "script", line = 1, is_file = false}
end

---@param text string
---@return string
local function plain_lines(text)
  return (text:gsub("^\239\187\191", ""):gsub("\r\n?", "\n"))
end

---@param text string
---@return integer
local function count_lines(text)
  return select(2, text:gsub("\n", ""))
end

---@param file string
---@param line integer
---@return string
local function line_mark(file, line)
  return ('#line %d "%s"\n'):format(line, (file:gsub("%c", "?"):gsub('[\\"]', "\\%0")))
end

---So that code which has only moved counts as the same.
---@param text string
---@return string
function source.without_line_marks(text)
  return (text:gsub("\n#line [^\n]*\n *", "\n"))
end

---@param caller sbl.Caller
---@return string
local function text_of_script(caller)
  local script = host.script
  if script and caller.file == script.file then return plain_lines(script.source) end
  if caller.is_file and native.file_kind(caller.file) == "file" then return plain_lines(files.read(caller.file)) end
  return caller.file == "(command line)" and host.snippets[#host.snippets] or ""
end

---Finds a string in the script, so that the compiler can name the script's own lines and columns.
---@param text string
---@param caller sbl.Caller
---@return string? marked
local function mark_string(text, caller)
  local script, best, column = text_of_script(caller), nil, 0
  local at = text ~= "" and script:find(text, 1, true)
  while at do
    local before = script:sub(1, at - 1)
    local line = count_lines(before) + 1
    if not best or math.abs(line - caller.line) < math.abs(best - caller.line) then
      best, column = line, before:reverse():find("\n", 1, true) or at
    end
    at = script:find(text, at + #text, true)
  end
  if not best then return caller.outer and mark_string(text, caller.outer) end
  return line_mark(caller.file, best) .. (" "):rep(column - 1) .. text
end

---@param name string
---@param beside string a file
---@return string
local function path_from(name, beside)
  return name:find("^/") and name or (beside:match("^.*/") or "") .. name
end

---Puts each `#include "NAME"` in place, so that the cache's key covers it.
---@param text string which starts with a line mark
---@param read fun(name: string): string? what to put there
---@return string
local function expand(text, read)
  local lines, file, number = {}, "", 0
  for line in (text .. "\n"):gmatch("(.-)\n") do
    local marked_line, marked_file = line:match('^#line (%d+) (".*")$')
    local name = line:match('^%s*#%s*include%s*"(.-)"')
    local included = name and read(name)
    number = number + 1
    if marked_line then number, file = tonumber(marked_line) - 1, marked_file end
    lines[#lines + 1] = included and ("%s\n#line %d %s"):format(included, number + 1, file) or line
  end
  return table.concat(lines, "\n")
end

---@param path string
---@param text string
---@return string
local function mark_file(path, text)
  local plain, onces = text:gsub("#%s*pragma%s+once", "")
  if onces == 0 then return line_mark(path, 1) .. text end
  local guard = "SBL_ONCE_" .. native.text_checksum(text)
  return ("#ifndef %s\n#define %s\n%s%s\n#endif"):format(guard, guard, line_mark(path, 1), plain)
end

---@type fun(marked: string, beside: string, open: table<string, boolean>): string
local with_includes

---@param path string
---@param open table<string, boolean> the files that are being included, by their text
---@return string
local function read_file(path, open)
  used_files.note{name = path, path = used_files.locate(path), code = true}
  local text = plain_lines((files.read_text(used_files.locate(path))))
  if open[text] then return "" end
  open[text] = true
  local expanded = with_includes(mark_file(path, text), path, open)
  open[text] = nil
  return expanded
end

function with_includes(marked, beside, open)
  return expand(marked, function(name)
    local path = path_from(name, beside)
    return native.file_kind(used_files.locate(path)) == "file" and read_file(path, open) or nil
  end)
end

---A file's name is taken from the folder of the script that gives it.
---@param given sbl.Source
---@param what string
---@param caller sbl.Caller
---@return string text with line marks, and its includes in place
function source.read(given, what, caller)
  local beside = caller.is_file and caller.file or ""
  if type(given) == "table" then check.options(given, what, {"file"}) end
  local name = type(given) == "table" and check.type(given.file, what .. "'s file", "string") or
    check.type(given --[[@as string]], what, "string"):match("^[^\n;{}]+%.%a+$")
  if name then return read_file(path_from(name, beside), {}) end
  local text = plain_lines(given --[[@as string]])
  local marked = mark_string(text, caller) or line_mark(("%s:%d, %s"):format(caller.file, caller.line, what), 1) .. text
  return with_includes(marked, beside, {})
end

local headers = {} ---@type table<string, string>

---One of sbl's own headers, with its includes in place.
---@param name string
---@return string?
function source.header(name)
  local text = not headers[name] and native.header_text(name)
  if text then headers[name] = expand(mark_file("sbl/" .. name, text), source.header) end
  return headers[name]
end

---The same text, with spaces in place of its comments and the insides of its strings.
---@param text string
---@return string
function source.blank(text)
  local parts, from = {}, 1
  while true do
    local at = text:find("[/\"']", from)
    if not at then return table.concat(parts) .. text:sub(from) end
    local mark, last = text:sub(at, at), at
    if text:find("^//", at) then
      last = (text:find("\n", at, true) or #text + 1) - 1
    elseif text:find("^/%*", at) then
      last = select(2, text:find("*/", at + 2, true)) or #text
    elseif mark ~= "/" then
      repeat
        last = text:find("[\\\n" .. mark .. "]", last + 1) or #text
        local is_escape = text:sub(last, last) == "\\"
        if is_escape then last = last + 1 end
      until not is_escape or last >= #text
    end
    parts[#parts + 1] = text:sub(from, at - 1) .. (last == at and mark or text:sub(at, last):gsub("[^\n]", " "))
    from = last + 1
  end
end

---Raises a `compile` error at a place in marked text.
---@param text string
---@param at integer
---@param message string
function source.fail(text, at, message)
  local line, file, rest = ("\n" .. text:sub(1, at)):match('.*\n#line (%d+) "([^\n]*)"\n(.*)$')
  native.raise("compile", ("%s:%d: %s"):format(file:gsub("\\(.)", "%1"), line + count_lines(rest), message))
end

---Each thread, or lane, has a sum of its own. So reading one, or setting it, would not mean what it says.
---@param text string
---@param code string the same, blanked
---@param name string
---@param first integer
---@param last integer
function source.check_only_added_to(text, code, name, first, last)
  for at, after in code:sub(1, last):gmatch("()%f[%w_]" .. name .. "%f[^%w_]()", first) do
    local before = code:sub(math.max(at - 8, 1), at - 1)
    local is_added_to = code:find("^%s*[+-]=", after) or code:find("^%s*([+-])%1%s*[;,)]", after) or
      before:find("([+-])%1%s*$") and code:find("^%s*[;,)]", after)
    if not (is_added_to or before:find("%.%s*$") or before:find("%->%s*$")) then
      source.fail(text, at --[[@as integer]],
        name .. " is a sum, so it is a number that may only be added to, with += or -=" ..
          (before:find(",%s*$") and "; an inner for_all needs a sum of its own" or ""))
    end
  end
end

return source
