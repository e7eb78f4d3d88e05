-- What a column becomes in a figure: an axis of numbers or of categories, or the names of series and panels.
local check = require("sbl.check")
local collections = require("sbl.collections")
local display = require("sbl.display")
local grouping = require("sbl.analysis.grouping")
local numbers = require("sbl.numbers")
local results = require("sbl.results")
local tables = require("sbl.analysis.tables")
local units = require("sbl.figure.units")

---@class sbl.Axis
---@field column string
---@field title string
---@field unit number
---@field log integer? the base
---@field is_doubling boolean? whether each value is the first times a power of 2
---@field labels string[]? of its categories, if it has those in place of numbers
---@field is_ordered boolean? whether its categories are numbers
---@field values number[] the distinct ones, in order
---@field position fun(row: sbl.Row, ending: string?): number?

local axis = {}

---Paths that differ in their last part are shown by that alone.
---@param groups sbl.Row[][]
---@param column string
---@return string[]
local function labels_of(groups, column)
  local brief, exact, is_taken, is_distinct = {}, {}, {}, true
  for i, group in ipairs(groups) do
    local value = group[1][column]
    exact[i], brief[i] = display.printable(tables.exact_text(value)), display.cell(value)
    if column == "input" then brief[i] = brief[i]:match("[^/]+$") or brief[i] end
    is_distinct, is_taken[brief[i]] = is_distinct and (is_taken[brief[i]] or exact[i]) == exact[i], exact[i]
  end
  return is_distinct and brief or exact
end

---@param groups sbl.Row[][]
---@param columns string[]
---@param is_titled boolean whether the columns' names are shown elsewhere
---@return string[]
function axis.group_names(groups, columns, is_titled)
  local names = {}
  for _, column in ipairs(columns) do
    for i, label in ipairs(labels_of(groups, column)) do
      local speaks_for_itself = is_titled or column == "input"
      names[i] = (names[i] and names[i] .. ", " or "") .. (speaks_for_itself and label or column .. " = " .. label)
    end
  end
  return names
end

---@param rows sbl.Results
---@param column string
---@return boolean
function axis.is_numeric(rows, column)
  for _, row in ipairs(rows) do
    if row[column] ~= nil and type(row[column]) ~= "number" and results.is_ok(row) then return false end
  end
  return true
end

---@param rows sbl.Results
---@param column string
---@param title string?
---@return sbl.Axis
function axis.of_categories(rows, column, title)
  local is_ordered, firsts, places = axis.is_numeric(rows, column), {}, {}
  for i, group in ipairs(grouping.partition(rows, {column})) do firsts[i] = group[1] end
  local groups = grouping.partition(is_ordered and results.copy(rows, firsts):sort(column) or firsts, {column})
  for i, group in ipairs(groups) do places[grouping.key(group[1], {column})] = i end
  return {column = column, title = title or select(1, units.of(column, 1)), unit = 1, values = {},
    is_ordered = is_ordered, labels = labels_of(groups, column),
    position = function(row) return places[grouping.key(row, {column})] end}
end

---@param values number[] distinct, in order
---@return boolean
local function doubles(values)
  for _, value in ipairs(values) do
    if value <= 0 or math.log(value / values[1], 2) % 1 ~= 0 then return false end
  end
  return #values >= 3
end

---@param rows sbl.Results
---@param column string
---@param title string?
---@param log boolean|integer|nil
---@param may_choose_log boolean
---@return sbl.Axis
function axis.of_numbers(rows, column, title, log, may_choose_log)
  if not axis.is_numeric(rows, column) then check.fail("the column %q must hold numbers", column) end
  local distinct = {}
  for _, row in ipairs(rows) do
    if numbers.is_finite(row[column]) then distinct[row[column]] = true end
  end
  local values = collections.sorted_keys(distinct)
  if not values[1] then check.fail("no row has a number in the column %q", column) end
  if log and values[1] <= 0 then check.fail("a log scale cannot show the %s in the column %q", values[1], column) end
  local full_title, unit = units.of(column, math.max(-values[1], values[#values]), title)
  local is_doubling = doubles(values)
  local base = log == true and (is_doubling and 2 or 10) or log or nil
  if log == nil and may_choose_log and is_doubling then base = 2 end
  for i, value in ipairs(values) do values[i] = value / unit end
  return {column = column, title = full_title, unit = unit, log = base, values = values,
    is_doubling = is_doubling and base == 2, position = function(row, ending)
      local value = row[column .. (ending or "")]
      return numbers.is_finite(value) and (not base or value > 0) and value / unit or nil
    end}
end

return axis
