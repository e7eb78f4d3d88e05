-- Results as text: an aligned table, CSV, JSON and HTML. In each, a user's text stays text.
local axes = require("sbl.measure.axes")
local csv = require("sbl.analysis.csv")
local display = require("sbl.display")
local numbers = require("sbl.numbers")
local secrets = require("sbl.secrets")

local tables = {}

---@param text string
---@return integer
function tables.width(text)
  return utf8.len(text) or #text
end

---@param texts string[]
---@return integer
function tables.widest(texts)
  local width = 0
  for _, text in ipairs(texts) do width = math.max(width, tables.width(text)) end
  return width
end

---@param results sbl.Results
---@param column string
---@return boolean
local function is_numeric(results, column)
  for _, row in ipairs(results) do
    if row[column] ~= nil and type(row[column]) ~= "number" then return false end
  end
  return true
end

---The header and then the rows, for reading, with each column padded to one width.
---@param results sbl.Results
---@param escape fun(text: string): string for what is not a number
---@return string[][] lines
---@return boolean[] is_numeric by column
local function aligned_cells(results, escape)
  local lines, numeric = {}, {}
  for line = 1, #results + 1 do lines[line] = {} end
  for index, column in ipairs(results.columns) do
    local cells = {escape(display.printable(column))}
    local widest = tables.width(cells[1])
    numeric[index] = is_numeric(results, column)
    for i, row in ipairs(results) do
      local convert = type(row[column]) ~= "number" and escape or tostring
      cells[i + 1] = convert(display.cell(row[column]))
      widest = math.max(widest, tables.width(cells[i + 1]))
    end
    for line, cell in ipairs(cells) do
      local padding = (" "):rep(widest - tables.width(cell))
      lines[line][index] = numeric[index] and padding .. cell or cell .. padding
    end
  end
  return lines, numeric
end

---@param results sbl.Results
---@return string
function tables.text(results)
  local texts = {}
  for line, cells in ipairs((aligned_cells(results, tostring))) do
    texts[line] = table.concat(cells, "  "):match("^(.*%S)") or ""
  end
  return table.concat(texts, "\n")
end

---@param value any
---@return string
function tables.exact_text(value)
  if type(value) == "number" then return numbers.exact(value) end
  local is_plain_table = type(value) == "table" and not getmetatable(value) -- which `show` would cut short
  return value == nil and "" or secrets.redact(is_plain_table and axes.label_with(value, tostring) or
    display.show(value))
end

---Text that a spreadsheet would run as a formula gets a leading apostrophe. Text that would read
---back as something else is quoted.
---@param value any
---@param is_among_numbers boolean?
---@param has_points boolean? whether any number of the table has a decimal point
---@return string
local function csv_cell(value, is_among_numbers, has_points)
  local text = tables.exact_text(value)
  if value == nil or type(value) == "number" or type(value) == "boolean" then return text end
  if text:find(csv.FORMULA) or text:find("^'") and csv.is_guarded(text) or
    is_among_numbers and csv.resembles_number(text, has_points or false) then
    text = "'" .. text
  end
  local is_plain = text:find('^[^%s",;#%%][^",;\t\r\n]*$') and not text:find("%s$")
  if is_plain and csv.value(text) == text and not is_among_numbers then return text end
  return '"' .. text:gsub('"', '""') .. '"'
end

---@param results sbl.Results
---@param most integer? rows to give
---@return string
function tables.csv(results, most)
  local lines, cells, columns = {}, {}, results.columns
  local has_numbers, known, has_points = {}, {}, false
  for i, column in ipairs(columns) do
    cells[i], known[i] = csv_cell(column), {}
    for _, row in ipairs(results) do
      if type(row[column]) == "number" then
        has_numbers[i] = true
        has_points = has_points or math.type(row[column]) == "float" and numbers.exact(row[column]):find("%.") ~= nil
        if has_points then break end
      end
    end
  end
  lines[1] = table.concat(cells, ",")
  for line = 1, math.min(#results, most or #results) do
    local row = results[line]
    for i = 1, #columns do
      local value = row[columns[i]]
      local cell = known[i][value]
      if type(value) == "number" then
        cell = numbers.exact(value)
      elseif not cell then
        cell = csv_cell(value, has_numbers[i], has_points)
        if value ~= nil then known[i][value] = cell end
      end
      cells[i] = cell
    end
    lines[line + 1] = table.concat(cells, ",")
  end
  return table.concat(lines, "\n") .. "\n"
end

---A list of objects. Each has every column, so that their order is kept; no value, or NaN, is null.
---@param results sbl.Results
---@return string
function tables.json(results)
  local json, lines, members, labels = require("sbl.json"), {}, {}, {}
  for i, column in ipairs(results.columns) do labels[i] = json.encode(column) .. ": " end
  for line, row in ipairs(results) do
    for i, column in ipairs(results.columns) do
      local value = row[column]
      if value ~= value then value = nil end
      if type(value) == "table" then value = tables.exact_text(value) end
      members[i] = labels[i] .. json.encode(value)
    end
    lines[line] = "\n  {" .. table.concat(members, ", ") .. "}"
  end
  return secrets.redact("[" .. table.concat(lines, ",") .. "\n]\n")
end

local ENTITIES = {["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;", ["'"] = "&#39;"}

---@param text string
---@return string
function tables.escape_html(text)
  return (secrets.redact(text):gsub("[<>&\"']", ENTITIES))
end

---@param results sbl.Results
---@return string
function tables.html(results)
  local lines, numeric = aligned_cells(results, tables.escape_html)
  local texts = {}
  for line, cells in ipairs(lines) do
    local tag, row = line == 1 and "th" or "td", results[line - 1]
    for i, cell in ipairs(cells) do
      cells[i] = ("<%s%s>%s</%s>"):format(tag, numeric[i] and ' class="number"' or "",
        cell:match("%S.*%S") or cell:match("%S") or "", tag)
    end
    local has_failed = row and not require("sbl.results").is_ok(row) -- which requires this module
    texts[line] = (has_failed and '<tr class="failed">' or "<tr>") .. table.concat(cells) .. "</tr>\n"
  end
  return ("<table>\n<thead>%s</thead>\n<tbody>\n%s</tbody>\n</table>"):format(texts[1], table.concat(texts, "", 2))
end

return tables
