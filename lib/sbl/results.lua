-- A table of results: a list of rows, with its columns in order. No method changes the table that it is given.
local check = require("sbl.check")
local collections = require("sbl.collections")
local display = require("sbl.display")
local exports = require("sbl.exports")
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
results.origins = origins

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
function results.inherit_history(made, source, renamed)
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
  native.set_metatables(rows, row_metatable)
  local made = setmetatable(rows, Results) --[[@as sbl.Results]]
  made.columns = columns
  return made
end

---@param rows sbl.Row[]
---@return string[] names of all their fields, sorted
function results.fields_of(rows)
  return collections.sorted_keys(native.field_set(rows))
end

---@param rows sbl.Row[]
---@param keys string[] the columns that tell one row from another
---@param leading string[] the columns that come next; the rest follow by name
---@param cases table<sbl.Row, sbl.Case>
---@return sbl.Results
function results.measured(rows, keys, leading, cases)
  local made = results.new(rows, collections.union(keys, leading, results.fields_of(rows)))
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

---@param rows sbl.Row[]
---@return integer[] positions of those that are not ok
function results.failures(rows)
  local positions = {}
  for i = 1, #rows do
    local status = rows[i].status
    if status and status ~= "ok" and not results.is_ok(rows[i]) then positions[#positions + 1] = i end
  end
  return positions
end

---A run that was cut off before it converged did less than one that did.
---@param a sbl.Row
---@param b sbl.Row
---@return boolean
function results.are_comparable(a, b)
  return a.converged == nil or b.converged == nil or a.converged == b.converged
end

---@param column string
---@return string? stem the column whose interval it ends, if its name ends in _lo or _hi
function results.stem_of(column)
  return column:match("^(.+)_lo$") or column:match("^(.+)_hi$")
end

---@param value any
---@return boolean
function results.is_number(value)
  return type(value) == "number" and value == value
end

---It reads the value, since that is what ends a shard's script at a sweep's results.
---@param value any
---@param what string
---@return sbl.Results
function results.check(value, what)
  if type(value) ~= "table" or not value.columns or getmetatable(value) ~= Results then
    check.fail("%s must be results", what)
  end
  return value
end

---@param source sbl.Results
---@param names any a column's name, or a list of them
---@param what string
---@return string[]
function results.check_columns(source, names, what)
  local list = type(names) == "table" and names or {check.type(names, what, "string")}
  if not collections.is_list(list) then check.fail("%s must be a column's name, or a list of them", what) end
  for _, name in ipairs(list) do check.choice(name, what, source.columns) end
  return list
end

---@param rows sbl.Results
---@param wanted string[]
---@return string[] those of these columns that the rows have
function results.present(rows, wanted)
  local has, found = collections.set_of(rows.columns), {}
  for _, name in ipairs(wanted) do found[#found + 1] = has[name] and name or nil end
  return found
end

---A table of `copies`, which take the samples of the source's `rows`.
---@param source sbl.Results
---@param rows sbl.Row[]
---@param copies sbl.Row[]
---@param columns string[]
---@return sbl.Results
local function succeed(source, rows, copies, columns)
  local origin, made = origins[source], results.new(copies, collections.union(columns))
  if origin then
    local cases = {}
    for i = 1, #copies do cases[copies[i]] = origin.cases[rows[i]] end
    origins[made] = {keys = origin.keys, cases = cases}
  end
  results.inherit_history(made, source, {})
  return made
end

---Copies of some of a table's rows, which keep their samples.
---@param source sbl.Results
---@param rows sbl.Row[]
---@param columns string[]?
---@return sbl.Results
function results.copy(source, rows, columns)
  local spare = columns and source.columns and math.max(#columns - #source.columns, 0) or 0
  return succeed(source, rows, native.copy_rows(rows, spare), columns or source.columns)
end

---sbl.results(rows, columns)
---@param rows sbl.Row[]
---@param columns string[]? by default, those of `rows`, or else every field of any row, by name
---@return sbl.Results
function results.from_rows(_, rows, columns)
  local plain = {}
  for i, row in ipairs(check.type(rows, "the rows", "table")) do
    if type(row) ~= "table" then check.type(row, "a row", "table") end
    plain[i] = getmetatable(row) and collections.merged(row) or row -- it may have __pairs
  end
  local fields = results.fields_of(plain)
  for _, name in ipairs(fields) do check.type(name, "a column's name", "string") end
  if getmetatable(rows) ~= Results and not collections.is_list(rows) then
    check.fail("sbl.results takes a list of rows, as in sbl.results{ {x = 1}, {x = 2} }")
  end
  for _, name in ipairs(check.list(columns or {}, "columns")) do
    check.type(name, "a column's name", "string")
  end
  local source = rows --[[@as sbl.Results]]
  return succeed(source, rows, native.copy_rows(plain, 0), columns or source.columns or fields)
end

---A row for each sample behind these rows.
---@return sbl.Results
function Results:samples()
  local origin = origins[self]
  if not origin then check.fail("these rows have no samples: they were not measured, or were since aggregated") end
  local values, cases, indices = {}, {}, {}
  for _, row in ipairs(self) do
    local case = origin.cases[row] or {samples = {}}
    for _, index in ipairs(collections.sorted_keys(case.samples)) do
      local i = #values + 1
      values[i], cases[i], indices[i] = case.samples[index].values, case, index
    end
  end
  local rows = native.copy_rows(values, #origin.keys + 2)
  for i, row in ipairs(rows) do
    local taken = cases[i].samples[indices[i]]
    if row["repeat"] == nil then row["repeat"] = indices[i] end
    if row.status == nil then row.status = taken.status end
    if row.message == nil then row.message = taken.message end
    for name, value in next, cases[i].point do row[name] = value end
  end
  return results.new(rows, collections.union(origin.keys, {"repeat", "status", "device"}, results.fields_of(rows)))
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

---The rows of both. They keep their samples if both tables were measured.
---@param other sbl.Results
---@return sbl.Results
function Results:concat(other)
  results.check(other, "the other table")
  local columns = collections.union(self.columns, other.columns)
  local rows = collections.concatenated(self, other)
  local made, origin, other_origin = results.copy(self, rows, columns), origins[self], origins[other]
  if origin and other_origin then
    origins[made].keys = collections.union(origin.keys, other_origin.keys)
    for i, row in ipairs(other) do origins[made].cases[made[#self + i]] = other_origin.cases[row] end
  else
    origins[made] = nil
  end
  results.inherit_history(made, other, {})
  return made
end

---A failed row keeps its status, even when that column is not among those shown.
---@param columns string[]
---@return sbl.Results
function Results:select(columns)
  local names = results.check_columns(self, columns, "the column")
  local selected = native.pick_columns(0, {self, names, names})
  for _, i in ipairs(results.failures(self)) do selected[i].status = self[i].status end
  return succeed(self, self, selected, names)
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

---Failed rows have no measurements to compute from, so an error on one of those leaves its cell empty, or its
---status as it was.
---@param name string
---@param compute fun(row: sbl.Row): any
---@return sbl.Results
function Results:derive(name, compute)
  check.type(name, "the new column's name", "string")
  check.type(compute, "what computes the column", "function")
  local derived = results.copy(self, self, collections.union(self.columns, {name}))
  local has_failed = collections.set_of(results.failures(derived))
  for i = 1, #derived do
    local row = derived[i]
    if not has_failed[i] then
      row[name] = compute(row)
    else
      local ok, value = pcall(compute, row)
      if ok then row[name] = value elseif name ~= "status" then row[name] = nil end
    end
  end
  results.history(derived).rewritten[name] = true
  if #derived.columns == #self.columns then results.drop_interval(derived, name) end
  return derived
end

---@param options sbl.PlotOptions
---@return string? path of the figure, if one was written
function Results:plot(options)
  if host.is_catching_up then return nil end
  return require("sbl.figure")(self, options)
end

for _, name in ipairs({"sort", "rename", "join", "normalize", "pivot", "effects", "save"}) do
  Results[name] = exports.lazy("sbl.analysis." .. name)
end
Results.group = exports.lazy("sbl.analysis.aggregate")
Results.best, Results.ties = exports.lazy("sbl.analysis.ranking", "best"), exports.lazy("sbl.analysis.ranking", "ties")
check.receivers(Results, "results")
exports.guard(Results, "Results:")

return results
