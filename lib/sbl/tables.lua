-- Results as text: an aligned table, and CSV.
local display = require("sbl.display")
local numbers = require("sbl.numbers")

local tables = {}

---@param text string
---@return integer
local function width(text)
  return utf8.len(text) or #text
end

---@param results sbl.Results
---@return string
function tables.text(results)
  local lines = {}
  for line = 1, #results + 1 do lines[line] = {} end
  for index, column in ipairs(results.columns) do
    local cells = {display.printable(column)}
    local widest, is_numeric = width(cells[1]), true
    for i, row in ipairs(results) do
      cells[i + 1] = display.cell(row[column])
      widest = math.max(widest, width(cells[i + 1]))
      is_numeric = is_numeric and (row[column] == nil or type(row[column]) == "number")
    end
    for line, cell in ipairs(cells) do
      local padding = (" "):rep(widest - width(cell))
      lines[line][index] = is_numeric and padding .. cell or cell .. padding
    end
  end
  local texts = {}
  for line, cells in ipairs(lines) do texts[line] = table.concat(cells, "  "):match("^(.*%S)") or "" end
  return table.concat(texts, "\n")
end

---Text that a spreadsheet would run as a formula gets a leading apostrophe. Text that would read
---back as something else is quoted.
---@param value any
---@return string
local function csv_cell(value)
  if value == nil then return "" end
  if type(value) == "number" then return numbers.exact(value) end
  if type(value) == "boolean" then return tostring(value) end
  local text = display.show(value)
  if text:find("^'* *[=+%-@\t\r]") then text = "'" .. text end
  local is_plain = text:find('^[^%s",;#%%][^",;\r\n]*$') and not text:find("%s$") and not tonumber(text)
  if is_plain and not ({["true"] = 1, ["false"] = 1, nan = 1, inf = 1})[text] then return text end
  return '"' .. text:gsub('"', '""') .. '"'
end

---@param results sbl.Results
---@return string
function tables.csv(results)
  local lines, cells = {}, {}
  for i, column in ipairs(results.columns) do cells[i] = csv_cell(column) end
  lines[1] = table.concat(cells, ",")
  for _, row in ipairs(results) do
    for i, column in ipairs(results.columns) do cells[i] = csv_cell(row[column]) end
    lines[#lines + 1] = table.concat(cells, ",")
  end
  return table.concat(lines, "\n") .. "\n"
end

return tables
