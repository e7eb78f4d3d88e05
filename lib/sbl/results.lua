-- A table of results: a list of rows, with its columns in order. No method changes the table that it is given.
local check = require("sbl.check")
local display = require("sbl.display")
local files = require("sbl.files")
local host = require("sbl.host")
local native = require("sbl.native")
local tables = require("sbl.analysis.tables")

---@class sbl.Results
local Results = {}
Results.__index = Results
Results.__name = "sbl.results"
Results.__tostring = tables.text

local results = {}

---Where measured rows came from. It is kept aside, so that a table holds only its rows and columns.
---@type table<sbl.Results, {keys: string[], cases: table<sbl.Row, sbl.Case>}>
local origins = setmetatable({}, {__mode = "k"})

---What a column's name does not say. `rewritten` has those whose values are no longer their samples', and `pivoted`
---gives for each of a wide table's columns the one that its cells came from.
---@type table<sbl.Results, {rewritten: table<string, boolean>, pivoted: table<string, string>}>
local histories = setmetatable({}, {__mode = "k"})

---@param rows sbl.Results
---@return {rewritten: table<string, boolean>, pivoted: table<string, string>} history which the caller may add to
function results.history(rows)
  histories[rows] = histories[rows] or {rewritten = {}, pivoted = {}}
  return histories[rows]
end

---@param made sbl.Results
---@param source sbl.Results
---@param renamed table<string, string>
local function inherit_history(made, source, renamed)
  for part, columns in pairs(histories[source] or {}) do
    for name, value in pairs(columns) do results.history(made)[part][renamed[name] or name] = value end
  end
end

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

---@param ... string[]
---@return string[] names in order, each once
function results.union(...)
  local names, is_listed = {}, {}
  for _, list in ipairs({...}) do
    for _, name in ipairs(list) do
      if not is_listed[name] then names[#names + 1], is_listed[name] = name, true end
    end
  end
  return names
end

---@param rows sbl.Row[]
---@return string[] names of all their fields, sorted
function results.fields_of(rows)
  local names = {}
  for _, row in ipairs(rows) do
    for name in pairs(row) do names[name] = true end
  end
  return display.sorted_keys(names)
end

---@param rows sbl.Row[]
---@param keys string[] the columns that tell one row from another
---@param leading string[] the columns that come next; the rest follow by name
---@param cases table<sbl.Row, sbl.Case>
---@return sbl.Results
function results.measured(rows, keys, leading, cases)
  local made = results.new(rows, results.union(keys, leading, results.fields_of(rows)))
  origins[made] = {keys = keys, cases = cases}
  return made
end

---@param measured sbl.Results
---@return string[]? keys the columns that tell one row from another, if the rows were measured
function results.keys(measured)
  return origins[measured] and origins[measured].keys
end

---@param measured sbl.Results
---@param row sbl.Row
---@return table<string, any> point at which the row was measured; otherwise the row itself
function results.point_of(measured, row)
  local case = origins[measured] and origins[measured].cases[row]
  return case and case.point or row
end

---@param measured sbl.Results
---@param row sbl.Row
---@param column string
---@return table<string, any>[]? values of the row's ok samples that have this column; nil if it has none
function results.samples_of(measured, row, column)
  local case, found = origins[measured] and origins[measured].cases[row], {}
  if not case or results.history(measured).rewritten[column] then return nil end
  for _, taken in pairs(case.samples) do
    if results.is_ok(taken) and taken.values[column] ~= nil then found[#found + 1] = taken.values end
  end
  return found[1] and found
end

---@param row sbl.Row
---@return boolean
function results.is_ok(row)
  local status = row.status or "ok"
  return status == "ok" or type(status) == "string" and status:lower() == "ok"
end

---A run that was cut off before it converged did less than one that did.
---@param a sbl.Row
---@param b sbl.Row
---@return boolean
function results.are_comparable(a, b)
  return a.converged == nil or b.converged == nil or a.converged == b.converged
end

---@param value any
---@return boolean
function results.is_number(value)
  return type(value) == "number" and value == value
end

---@param source sbl.Results
---@param names any a column's name, or a list of them
---@param what string
---@return string[]
function results.check_columns(source, names, what)
  local list = type(names) == "table" and names or {check.type(names, what, "string")}
  if #list ~= #display.sorted_keys(list) then check.fail("%s must be a column's name, or a list of them", what) end
  for _, name in ipairs(list) do check.choice(name, what, source.columns) end
  return list
end

---Copies of some of a table's rows, which keep their samples.
---@param source sbl.Results
---@param rows sbl.Row[]
---@param columns string[]?
---@return sbl.Results
function results.copy(source, rows, columns)
  local origin, copies, cases = origins[source], {}, {}
  for i, row in ipairs(rows) do
    local copy = {}
    for name, value in pairs(row) do copy[name] = value end
    copies[i] = copy
    if origin then cases[copy] = origin.cases[row] end
  end
  local made = results.new(copies, results.union(columns or source.columns))
  origins[made] = origin and {keys = origin.keys, cases = cases}
  inherit_history(made, source, {})
  return made
end

---sbl.results(rows, columns)
---@param rows sbl.Row[]
---@param columns string[]? by default, those of `rows`, or else every field of any row, by name
---@return sbl.Results
function results.from_rows(_, rows, columns)
  for _, row in ipairs(check.type(rows, "the rows", "table")) do
    for name in pairs(check.type(row, "a row", "table")) do check.type(name, "a column's name", "string") end
  end
  if getmetatable(rows) ~= Results and #rows ~= #display.sorted_keys(rows) then
    check.fail("sbl.results takes a list of rows, as in sbl.results{ {x = 1}, {x = 2} }")
  end
  for _, name in ipairs(check.list(columns or {}, "columns")) do
    check.type(name, "a column's name", "string")
  end
  local source = rows --[[@as sbl.Results]]
  return results.copy(source, rows, columns or source.columns or results.fields_of(rows))
end

---A row for each sample behind these rows.
---@return sbl.Results
function Results:samples()
  local origin = origins[self]
  if not origin then check.fail("these rows have no samples: they were not measured, or were since aggregated") end
  local rows = {}
  for _, row in ipairs(self) do
    local case = origin.cases[row] or {samples = {}}
    for _, index in ipairs(display.sorted_keys(case.samples)) do
      local taken = case.samples[index]
      local flat = {["repeat"] = index, status = taken.status, message = taken.message}
      for name, value in pairs(taken.values) do flat[name] = value end
      for name, value in pairs(case.point) do flat[name] = value end
      rows[#rows + 1] = flat
    end
  end
  return results.new(rows, results.union(origin.keys, {"repeat", "status", "device"}, results.fields_of(rows)))
end

---@param keep fun(row: sbl.Row): any
---@return sbl.Results
function Results:filter(keep)
  check.type(keep, "the filter", "function")
  local kept = {}
  for _, row in ipairs(self) do
    if keep(row) then kept[#kept + 1] = row end
  end
  return results.copy(self, kept)
end

---One stable pass. Only the distinct values are compared, and by Lua's own order, which needs no callback.
---@param rows sbl.Row[]
---@param column string
---@param descending boolean
---@return sbl.Row[]
local function sorted_by(rows, column, descending)
  local numbers, texts, empty, first, following = {}, {}, {}, {}, {}
  for i = #rows, 1, -1 do
    local value, distinct = rows[i][column], numbers
    if value == nil or value ~= value then
      value, distinct = empty, empty
    elseif type(value) ~= "number" then
      value, distinct = display.show(value), texts
    end
    if not first[value] then distinct[#distinct + 1] = value end
    following[i], first[value] = first[value], i
  end
  local sorted, count = {}, 0
  for _, distinct in ipairs({numbers, texts, empty}) do
    table.sort(distinct)
    for place = 1, #distinct do
      local i = first[distinct[descending and #distinct + 1 - place or place]]
      while i do
        count = count + 1
        sorted[count], i = rows[i], following[i]
      end
    end
  end
  return sorted
end

---Stable. Numbers come before text, and rows with no value come last in either direction.
---@param by string|string[]
---@param options {descending: boolean?}?
---@return sbl.Results
function Results:sort(by, options)
  local columns = results.check_columns(self, by, "the column")
  check.options(options, "sort", {"descending"})
  local descending = check.optional(options and options.descending, "descending", "boolean") or false
  local order = self --[[@as sbl.Row[] ]]
  for i = #columns, 1, -1 do order = sorted_by(order, columns[i], descending) end
  return results.copy(self, order)
end

---The rows of both. They keep their samples if both tables were measured.
---@param other sbl.Results
---@return sbl.Results
function Results:concat(other)
  if getmetatable(other) ~= Results then check.fail("concat takes another table of results") end
  local columns = results.union(self.columns, other.columns)
  local made, rest = results.copy(self, self, columns), results.copy(other, other)
  for _, row in ipairs(rest) do made[#made + 1] = row end
  local origin, other_origin = origins[made], origins[rest]
  if origin and other_origin then
    origin.keys = results.union(origin.keys, other_origin.keys)
    for row, case in pairs(other_origin.cases) do origin.cases[row] = case end
  else
    origins[made] = nil
  end
  inherit_history(made, other, {})
  return results.new(made, columns)
end

---@param source sbl.Results
---@param names table<string, string>
---@return table<string, string> renamed with the intervals of those columns
local function with_intervals(source, names)
  local renamed = {}
  for old, new in pairs(check.type(names, "the new names", "table")) do
    if type(old) ~= "string" then check.fail('rename takes pairs of names, as in rename{old = "new"}') end
    renamed[check.choice(old, "the column", source.columns)] = check.type(new, "a column's name", "string")
    if new == "" then check.fail("a column's name must not be empty") end
    if old == "status" or new == "status" then check.fail("status marks the failed rows, so it keeps its name") end
  end
  for _, column in ipairs(source.columns) do
    local stem = column:match("^(.+)_lo$") or column:match("^(.+)_hi$")
    renamed[column] = renamed[column] or names[stem] and names[stem] .. column:sub(-3)
  end
  return renamed
end

---@param names table<string, string> the new name of each
---@return sbl.Results
function Results:rename(names)
  local renamed = with_intervals(self, names)
  local function list(old)
    local new, is_taken = {}, {}
    for i, name in ipairs(old) do
      new[i] = renamed[name] or name
      if is_taken[new[i]] then check.fail("two columns would be called %q", new[i]) end
      is_taken[new[i]] = true
    end
    return new
  end
  local function fields(old)
    local new = {}
    for name, value in pairs(old) do
      if renamed[name] then new[renamed[name]] = value elseif new[name] == nil then new[name] = value end
    end
    return new
  end
  local origin, rows, cases = origins[self], {}, {}
  for i, row in ipairs(self) do
    local case, samples = origin and origin.cases[row], {}
    for index, taken in pairs(case and case.samples or {}) do
      samples[index] = setmetatable({values = fields(taken.values)}, {__index = taken})
    end
    rows[i] = fields(row)
    cases[rows[i]] = case and setmetatable({point = fields(case.point), samples = samples}, {__index = case})
  end
  local made = results.new(rows, list(self.columns))
  origins[made] = origin and {keys = list(origin.keys), cases = cases}
  inherit_history(made, self, renamed)
  return made
end

---A failed row keeps its status, even when that column is not among those shown.
---@param columns string[]
---@return sbl.Results
function Results:select(columns)
  local selected = results.copy(self, self, results.check_columns(self, columns, "the column"))
  local is_kept = {}
  for _, name in ipairs(selected.columns) do is_kept[name] = true end
  for _, row in ipairs(selected) do
    local status = not results.is_ok(row) and row.status
    for name in pairs(row) do
      if not is_kept[name] then row[name] = nil end
    end
    if status then row.status = status end
  end
  return selected
end

---Once a column has new values, its old interval would give wrong error bars and ties.
---@param copy sbl.Results
---@param column string
function results.drop_interval(copy, column)
  for position = #copy.columns, 1, -1 do
    local name = copy.columns[position]
    if name == column .. "_lo" or name == column .. "_hi" then
      table.remove(copy.columns, position)
      for _, row in ipairs(copy) do row[name] = nil end
    end
  end
end

---Failed rows have no measurements to compute from, so an error on one of those leaves its cell empty.
---@param name string
---@param compute fun(row: sbl.Row): any
---@return sbl.Results
function Results:derive(name, compute)
  check.type(name, "the new column's name", "string")
  check.type(compute, "what computes the column", "function")
  local derived = results.copy(self, self, results.union(self.columns, {name}))
  for _, row in ipairs(derived) do
    if results.is_ok(row) then
      row[name] = compute(row)
    else
      local ok, value = pcall(compute, row)
      if ok then row[name] = value else row[name] = nil end
    end
  end
  results.history(derived).rewritten[name] = true
  if #derived.columns == #self.columns then results.drop_interval(derived, name) end
  return derived
end

---Without its status, a failed row would load as an ok one, or as a blank line.
---@param rows sbl.Results
---@return sbl.Results
local function with_status(rows)
  local columns, has_failure = results.union(rows.columns, {"status"}), false
  for _, row in ipairs(rows) do has_failure = has_failure or not results.is_ok(row) end
  if not has_failure or #columns == #rows.columns then return rows end
  local copy = results.copy(rows, rows, columns)
  for _, row in ipairs(copy) do row.status = row.status or "ok" end
  return copy
end

---@param path string ending in .csv, .json, .md or .tex
---@param options sbl.SaveOptions?
function Results:save(path, options)
  local formats = {"csv", "json", "md", "tex"}
  local format = check.choice(files.extension(check.type(path, "the path", "string")), "the file's extension", formats)
  local is_data = format == "csv" or format == "json"
  if is_data and next(check.optional(options, "the options of save", "table") or {}) then
    check.fail("%s has no effect on a .%s file, which holds the exact values", next(options or {}), format)
  end
  if host.is_catching_up then return end
  native.write_file(path, is_data and tables[format](with_status(self)) or
    require("sbl.analysis.typeset")(self, format, options))
end

---@param options sbl.PlotOptions
---@return string? path of the figure, if one was written
function Results:plot(options)
  if host.is_catching_up then return nil end
  return require("sbl.figure")(self, options)
end

for _, name in ipairs({"join", "normalize", "group", "pivot"}) do
  Results[name] = function(...) return require("sbl.analysis.reshape")[name](...) end
end
for _, name in ipairs({"best", "ties"}) do
  Results[name] = function(...) return require("sbl.analysis.ranking")[name](...) end
end
Results.effects = function(...) return require("sbl.analysis.effects")(...) end
check.receivers(Results, "results")
require("sbl.exports").guard(Results, "Results:")

return results
