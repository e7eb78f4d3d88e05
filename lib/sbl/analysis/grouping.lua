-- Rows in groups, by their values in some columns.
local axes = require("sbl.measure.axes")
local display = require("sbl.display")
local native = require("sbl.native")
local results = require("sbl.results")

local grouping = {DOUBTS = {"confidence", "disturbed", "converged"}}

---@param object any
---@return string
local function address_of(object)
  return ("%s %p"):format(type(object), object)
end

---Tables are equal if their contents are, and functions and objects only to themselves.
---@param value any
---@return string
local function key_of(value)
  local kind = type(value)
  if kind == "string" then return #value .. ":" .. value end
  if kind == "number" then
    local whole = math.tointeger(value)
    return whole and ("%d"):format(whole) or value ~= value and "nan" or "f" .. ("d"):pack(value)
  end
  if kind == "nil" or kind == "boolean" then return tostring(value) end
  return key_of(axes.label_with(value, address_of))
end

---Equal for rows whose values are equal in these columns.
---@param row sbl.Row
---@param columns string[]
---@return string
function grouping.key(row, columns)
  if #columns == 1 then return key_of(row[columns[1]]) end
  local parts = {}
  for i = 1, #columns do parts[i] = key_of(row[columns[i]]) end
  return table.concat(parts, ",")
end

---@param rows sbl.Row[]
---@param columns string[]
---@return sbl.Row[][] groups in order of first appearance
function grouping.partition(rows, columns)
  return (native.partition(rows, columns, key_of))
end

---@param rows sbl.Row[]
---@param candidates sbl.Row[]
---@param columns string[]
---@return table<integer, sbl.Row[]> matches by a row's position, any candidates that equal it in these columns
function grouping.matches(rows, candidates, columns)
  return (select(2, native.partition(candidates, columns, key_of, rows)))
end

---@param row sbl.Row
---@param columns string[]
---@return string
function grouping.describe(row, columns)
  local parts = {}
  for i, column in ipairs(columns) do parts[i] = display.printable(column) .. " = " .. display.cell(row[column]) end
  return parts[1] and table.concat(parts, ", ") or "the table"
end

---@param row sbl.Row
---@param columns string[]
---@return sbl.Row
function grouping.pick(row, columns)
  local picked = {}
  for _, column in ipairs(columns) do picked[column] = row[column] end
  return picked
end

---@param rows sbl.Row[]
---@param column string
---@param greatest boolean?
---@return sbl.Row? the first ok row with the least value, or the greatest
function grouping.extreme_row(rows, column, greatest)
  local best
  for _, row in ipairs(rows) do
    local value = row[column]
    local counts = results.is_ok(row) and results.is_number(value)
    if counts and (not best or (greatest and value > best[column]) or (not greatest and value < best[column])) then
      best = row
    end
  end
  return best
end

---A summary is no surer than the least sure of its rows, and has converged only if none of them stopped short.
---@param summary sbl.Row
---@param rows sbl.Row[]
function grouping.keep_doubts(summary, rows)
  local disturbed, converged = summary.disturbed, nil
  for i = 1, #rows do
    local row = rows[i]
    local confidence, own = row.confidence, row.converged
    if confidence and results.is_number(confidence) then
      summary.confidence = math.min(summary.confidence or 1, confidence)
    end
    disturbed = disturbed or row.disturbed
    if own ~= nil and converged ~= false and type(own) == "boolean" then converged = own end
  end
  summary.disturbed = disturbed
  if converged ~= nil then summary.converged = converged end
end

return grouping
