-- A table of results: a list of rows, with its columns in order.
local check = require("sbl.check")
local display = require("sbl.display")
local native = require("sbl.native")
local tables = require("sbl.tables")

---@alias sbl.Row table<string, any>

---@class sbl.Results
---@field columns string[]
---@field [integer] sbl.Row
local Results = {}
Results.__index = Results
Results.__tostring = tables.text

---@class sbl.ResultsModule
---@overload fun(rows: sbl.Row[], columns: string[]?): sbl.Results
local results = {}

---Takes over the list and its rows.
---@param rows sbl.Row[]
---@param columns string[]
---@return sbl.Results
function results.new(rows, columns)
  local row_metatable = {
    ---@param row sbl.Row
    ---@return string
    __tostring = function(row)
      local fields = {}
      for _, column in ipairs(columns) do
        if row[column] ~= nil then
          fields[#fields + 1] = display.printable(column) .. " = " .. display.cell(row[column])
        end
      end
      return table.concat(fields, ", ")
    end,
  }
  for _, row in ipairs(rows) do setmetatable(row, row_metatable) end
  local made = setmetatable(rows, Results) --[[@as sbl.Results]]
  made.columns = columns
  return made
end

---The ok row with the least value in a column, or with `max` the greatest.
---@param column string
---@param options {max: boolean?}?
---@return sbl.Row
function Results:best(column, options)
  check.choice(column, "the column", self.columns)
  check.options(options, "best", {"max"})
  local greatest = check.optional(options and options.max, "max", "boolean")
  local best
  for _, row in ipairs(self) do
    local value = row[column]
    local counts = (row.status or "ok") == "ok" and type(value) == "number" and value == value
    if counts and (not best or (greatest and value > best[column]) or (not greatest and value < best[column])) then
      best = row
    end
  end
  if not best then check.fail("no ok row has a number in the column %q", column) end
  return best
end

---@param path string ending in .csv
function Results:save(path)
  local extension = check.type(path, "the path", "string"):match("%.([^./]*)$") or ""
  check.choice(extension:lower(), "the file's extension", {"csv"})
  native.write_file(path, tables.csv(self))
end

---@param rows sbl.Row[]
---@param columns string[]? by default, every field of any row, by name
---@return sbl.Results
local function from_rows(_, rows, columns)
  local copies, names = {}, {}
  for i, row in ipairs(check.type(rows, "the rows", "table")) do
    copies[i] = {}
    for name, value in pairs(check.type(row, "a row", "table")) do
      names[check.type(name, "a column's name", "string")] = true
      copies[i][name] = value
    end
  end
  return results.new(copies, check.optional(columns, "columns", "table") or display.sorted_keys(names))
end

setmetatable(results --[[@as table]], {__call = from_rows})
return results
