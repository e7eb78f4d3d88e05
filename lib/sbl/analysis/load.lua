-- sbl.results.load: a saved table, or one from a run's folder.
local check = require("sbl.check")
local collections = require("sbl.collections")
local csv = require("sbl.analysis.csv")
local files = require("sbl.files")
local json = require("sbl.json")
local native = require("sbl.native")
local results = require("sbl.results")

local MOST_UNCOLLECTED_BYTES = 64 << 20 -- of a journal, whose garbage is several times its size

---Most of what is made from a journal stays in use, so collecting meanwhile takes long and frees little.
---@param path string a run's folder
---@return table? pause which lasts until it is closed
local function pause_collector(path)
  local _, bytes = native.file_kind(path .. "/journal.jsonl")
  if not collectgarbage("isrunning") or (bytes or 0) > MOST_UNCOLLECTED_BYTES then return nil end
  collectgarbage("stop")
  return setmetatable({}, {__close = function() collectgarbage("restart") end})
end

---@param path string
---@param name string?
---@return sbl.Results
local function from_folder(path, name)
  local _ <close> = pause_collector(path)
  local run = require("sbl.run.archive").open(path)
  local names = {}
  for i, call in ipairs(run.calls) do names[i] = call.name end
  if not names[1] then native.raise("input", ("the run in %s has measured nothing"):format(path)) end
  if not name and names[2] then
    check.fail("the run in %s has several tables; name one of: %s", path, table.concat(names, ", "))
  end
  return run.by_name[check.choice(name or names[1], "the table's name", names)].results()
end

local NULL = function() end -- which no JSON value can be

---@param fields table
local function drop_nulls(fields)
  for key, value in next, fields do
    if value == NULL then fields[key] = nil elseif type(value) == "table" then drop_nulls(value) end
  end
end

---JSON objects have no order, so the columns take theirs from where the text first names them.
---@param text string
---@param path string
---@return sbl.Row[] rows
---@return string[] columns
local function parse_json(text, path)
  local rows = json.read(text, path, NULL) -- so that a column of nulls is still a column
  local NOT_ROWS = path .. ": expected a list of objects, one for each row"
  if type(rows) ~= "table" or not collections.is_list(rows) then native.raise("input", NOT_ROWS) end
  for _, row in ipairs(rows) do
    if type(row) ~= "table" or row[1] ~= nil then native.raise("input", NOT_ROWS) end
  end
  local names, columns = {}, results.fields_of(rows)
  if text:find("null", 1, true) then drop_nulls(rows) end
  for _, name in ipairs(columns) do names[name] = text:find(json.encode(name) .. ":", 1, true) or math.huge end
  table.sort(columns, function(a, b) return names[a] < names[b] or names[a] == names[b] and a < b end)
  return rows, columns
end

---@param path string
---@param name string? of a call, when the path is a run's folder
---@return sbl.Results
return function(path, name)
  check.type(path, "the path", "string")
  if native.file_kind(path) == "folder" then return from_folder(path, check.optional(name, "the name", "string")) end
  local extension = files.extension(path)
  if name then check.fail("a name picks a table in a run's folder, but %s is not a folder", path) end
  if extension == "md" or extension == "tex" then check.fail("%s holds rounded numbers; load a .csv or .json", path) end
  local text, inner_name = files.read_text(path)
  text, extension = text:find("^\239\187\191") and text:sub(4) or text, files.extension(inner_name)
  local is_utf8, at = utf8.len(text)
  if not is_utf8 then -- a comment may be in any encoding
    text = ("\n" .. text):gsub("([\r\n][ \t]*[#%%]+ )[^\r\n]*", "%1"):sub(2)
    is_utf8, at = utf8.len(text)
  end
  if not is_utf8 or text:find("\0", 1, true) then
    local line = files.line_at(text, at or text:find("\0", 1, true) --[[@as integer]])
    native.raise("input", ("%s:%d: the file is not UTF-8 text; save it as CSV in UTF-8"):format(path, line))
  end
  local rows, columns = (extension == "json" and parse_json or csv.parse)(text, path)
  for _, row in ipairs(collections.set_of(columns).status and rows or {}) do
    if row.status and results.is_ok(row) then row.status = "ok" end
  end
  return results.new(rows, columns)
end
