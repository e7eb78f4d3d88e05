-- Results as a table for a paper, in LaTeX or Markdown. In both, a user's text stays text.
local axis = require("sbl.figure.axis")
local check = require("sbl.check")
local collections = require("sbl.collections")
local display = require("sbl.display")
local grouping = require("sbl.analysis.grouping")
local markup = require("sbl.analysis.markup")
local numbers = require("sbl.numbers")
local results = require("sbl.results")
local units = require("sbl.figure.units")

---@class sbl.TypesetCell
---@field text string
---@field is_number boolean?
---@field is_bold boolean?
---@field lo string?
---@field hi string?

---@class sbl.TypesetColumn
---@field title string
---@field is_numeric boolean
---@field cells sbl.TypesetCell[]

local MOST_DECIMALS = 8
local MAIN_COLUMNS = {"speedup", "relative", "seconds"}

---@param options sbl.SaveOptions
---@param format string
---@return table<string, boolean> wanted units
local function check_options(options, format)
  check.options(options, "save", {"digits", "unit", "bold", "booktabs", "intervals"})
  check.optional_fields(options, "boolean", {"booktabs", "intervals"})
  if options.booktabs and format ~= "tex" then check.fail("booktabs has no effect on a .%s file", format) end
  local digits, wanted = options.digits, {}
  if digits ~= nil and (check.finite(digits, "digits") % 1 ~= 0 or digits < 1 or digits > 15) then
    check.fail("digits must be a whole number from 1 to 15, got %s", digits)
  end
  for _, name in ipairs(type(options.unit) == "table" and check.list(options.unit, "unit") or {options.unit}) do
    wanted[check.choice(name == "us" and "µs" or name, "unit", units.NAMES)] = true
  end
  return wanted
end

---@param value number
---@return boolean
local function is_nearly_whole(value)
  return math.abs(value - math.floor(value + 0.5)) <= math.abs(value) * 1e-14
end

---One form for all, so that their points line up. The smallest has at least `digits` digits, unless fewer are exact.
---@param values number[] finite
---@param digits integer
---@return fun(value: number): string
local function common_form(values, digits)
  local least, most, decimals = math.huge, 0, 0
  for _, value in ipairs(values) do
    local size = math.abs(value + 0.0)
    least, most = size > 0 and math.min(least, size) or least, math.max(most, size)
  end
  local needed = most > 0 and math.max(0, digits - 1 - math.floor(math.log(least, 10))) or 0
  local is_whole = true
  for _, value in ipairs(values) do
    is_whole = is_whole and math.type(value) == "integer"
    while decimals < needed and not is_nearly_whole(value * 10 ^ decimals) do decimals = decimals + 1 end
  end
  local is_plain = is_whole or (decimals <= MOST_DECIMALS or least >= 1e-3) and most < 1e15
  local form = is_plain and "%." .. decimals .. "f" or "%." .. (digits - 1) .. "e"
  return function(value)
    return (not numbers.is_finite(value) or is_whole and math.type(value) == "integer") and display.cell(value) or
      (form:format(value):gsub(",", "."))
  end
end

---@param rows sbl.Results
---@param columns string[] that share a unit and a form
---@param meaning string the column whose unit they have
---@param digits integer
---@param wanted table<string, boolean>
---@return fun(value: number): string
---@return string? unit
local function number_form(rows, columns, meaning, digits, wanted)
  local values, least, most = {}, math.huge, 0
  for _, column in ipairs(columns) do
    for _, row in ipairs(rows) do
      local value = row[column]
      if numbers.is_finite(value) then
        values[#values + 1], most = value, math.max(most, math.abs(value))
        least = value ~= 0 and math.min(least, math.abs(value)) or least
      end
    end
  end
  if not values[1] then return display.cell end
  local name, unit = units.choose(meaning, most > 0 and math.sqrt(least) * math.sqrt(most) or 0, wanted)
  local function scaled(value) return unit == 1 and value or value / unit end
  for i, value in ipairs(values) do values[i] = scaled(value) end
  local form = common_form(values, digits)
  return function(value) return form(scaled(value)) end, name
end

---@param rows sbl.Results
---@return table<string, boolean> has_interval by column
local function find_intervals(rows)
  local is_numeric, has_interval = {}, {}
  for _, column in ipairs(rows.columns) do is_numeric[column] = axis.is_numeric(rows, column) end
  for _, column in ipairs(rows.columns) do
    has_interval[column] = is_numeric[column] and is_numeric[column .. "_lo"] and is_numeric[column .. "_hi"] or nil
  end
  return has_interval
end

---@param rows sbl.Results
---@param has_interval table<string, boolean>
---@return string
local function main_column(rows, has_interval)
  local has, last, bounded = {}, nil, nil
  for _, column in ipairs(rows.columns) do
    has[column] = grouping.extreme_row(rows, column) ~= nil
    last = has[column] and column ~= "n" and column ~= "failed" and column or last
    bounded = bounded or has[column] and has_interval[column] and column
  end
  for _, column in ipairs(MAIN_COLUMNS) do
    if has[column] then return column end
  end
  return bounded or last or check.fail("bold has no effect, since no column holds numbers") --[[@as string]]
end

---The best of each row of a wide table. Otherwise the best of a column, on each input that has several rows.
---@param rows sbl.Results
---@param bold string|table<string, string>|nil
---@param wide string[] the columns that pivot has made
---@param has_interval table<string, boolean>
---@return table<sbl.Row, table<string, boolean>>
local function find_bold(rows, bold, wide, has_interval)
  local found = {}
  for _, row in ipairs(rows) do found[row] = {} end
  local function mark(group, columns, which)
    local choose, best = math[check.choice(which, "bold", {"min", "max"})], nil
    for _, column in ipairs(columns) do
      local row = grouping.extreme_row(group, column, which == "max")
      best = row and choose(best or row[column], row[column]) or best
    end
    for _, row in ipairs(best and group or {}) do
      for _, column in ipairs(columns) do found[row][column] = results.is_ok(row) and row[column] == best end
    end
  end
  if bold ~= nil and type(bold) ~= "table" and wide[1] then
    for _, row in ipairs(rows) do mark({row}, wide, bold) end
  elseif bold ~= nil then
    local inputs = grouping.partition(rows, {"input"})
    for column, which in pairs(type(bold) == "table" and bold or {[main_column(rows, has_interval)] = bold}) do
      if not grouping.extreme_row(rows, check.choice(column, "a column of bold", rows.columns)) then
        check.fail("bold has no effect on %q, which holds no numbers", column)
      end
      for _, group in ipairs(#inputs < #rows and inputs or {rows}) do mark(group, {column}, which) end
    end
  end
  return found
end

---@param rows sbl.Results
---@param column string
---@return sbl.TypesetColumn
local function input_column(rows, column)
  local groups, cells = {}, {}
  for i, row in ipairs(rows) do groups[i] = {row} end
  for i, name in ipairs(axis.group_names(groups, {column}, true)) do cells[i] = {text = name} end
  return {title = column, is_numeric = false, cells = cells}
end

---@param rows sbl.Results
---@param format "md"|"tex"
---@param options sbl.SaveOptions?
---@return string
return function(rows, format, options)
  options = check.optional(options, "the options of save", "table") or {}
  local wanted, digits = check_options(options, format), math.floor(options.digits or 4)
  local pivoted, has_interval, wide = results.history(rows).pivoted, find_intervals(rows), {}
  for _, column in ipairs(rows.columns) do wide[#wide + 1] = pivoted[column] and column or nil end
  if options.intervals ~= nil and not next(has_interval) then
    check.fail("intervals has no effect, since no column has a _lo and a _hi")
  end
  local bold, columns, is_used = find_bold(rows, options.bold, wide, has_interval), {}, {}
  for _, column in ipairs(rows.columns) do
    if column == "input" and not axis.is_numeric(rows, column) then
      columns[#columns + 1] = input_column(rows, column)
    elseif not has_interval[results.stem_of(column)] then
      local form, unit = number_form(rows, pivoted[column] and wide or {column}, pivoted[column] or column, digits,
        wanted)
      local title = unit and ("%s (%s)"):format(pivoted[column] and column or units.noun(column), unit) or column
      local cells, is_numeric = {}, false
      for i, row in ipairs(rows) do
        local value, lo, hi = row[column], row[column .. "_lo"], row[column .. "_hi"]
        local is_number = type(value) == "number"
        local is_bounded = is_number and options.intervals ~= false and has_interval[column] and
          results.is_number(lo) and results.is_number(hi)
        cells[i] = {text = is_number and form(value) or display.cell(value), is_number = is_number,
          is_bold = bold[row][column], lo = is_bounded and form(lo) or nil, hi = is_bounded and form(hi) or nil}
        is_numeric = is_numeric or is_number
      end
      columns[#columns + 1], is_used[unit or ""] = {title = title, is_numeric = is_numeric, cells = cells}, true
    end
  end
  for _, name in ipairs(rows[1] and collections.sorted_keys(wanted) or {}) do
    if not is_used[name] then check.fail("the unit %s has no effect on any column", name) end
  end
  return markup[format](columns, options.booktabs)
end
