-- results:plot. It checks the options and sorts the rows into panels and series; others draw them.
local check = require("sbl.check")
local display = require("sbl.display")
local files = require("sbl.files")
local reshape = require("sbl.analysis.reshape")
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
---@field values number[] the distinct ones, in order
---@field position fun(row: sbl.Row, ending: string?): number?

---@class sbl.Mark
---@field x number
---@field y number? on a heat map, the row
---@field value number? nil if it failed
---@field lo number?
---@field hi number?
---@field status string?

---@class sbl.Series
---@field name string
---@field style integer the same in every panel
---@field marks sbl.Mark[]

---@class sbl.Figure
---@field kind string
---@field options sbl.PlotOptions
---@field x sbl.Axis
---@field y sbl.Axis
---@field measure sbl.Axis y, or on a heat map z
---@field panels {title: string?, series: sbl.Series[]}[]
---@field series_names string[] by style
---@field shares_scale boolean
---@field legend string?
---@field note string? on the rows that could not be drawn

local OPTIONS = {"kind", "x", "y", "z", "by", "panel", "logx", "logy", "logz", "xlabel", "ylabel", "zlabel", "title",
  "legend", "size", "font_size", "errorbars", "same_scale", "file"}
local MAX_PANELS = 64

---@param value any
---@return boolean
local function is_finite(value)
  return type(value) == "number" and value - value == 0
end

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
local function group_names(groups, columns, is_titled)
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
local function is_numeric(rows, column)
  for _, row in ipairs(rows) do
    if row[column] ~= nil and type(row[column]) ~= "number" and results.is_ok(row) then return false end
  end
  return true
end

---@param rows sbl.Results
---@param column string
---@param title string?
---@return sbl.Axis
local function category_axis(rows, column, title)
  local groups = reshape.partition(is_numeric(rows, column) and rows:sort(column) or rows, {column})
  local places = {}
  for i, group in ipairs(groups) do places[reshape.key(group[1], {column})] = i end
  return {column = column, title = title or select(1, units.of(column, 1)), unit = 1, values = {},
    labels = labels_of(groups, column), position = function(row) return places[reshape.key(row, {column})] end}
end

---@param values number[] distinct, in order
---@return boolean
local function doubles(values)
  for _, value in ipairs(values) do
    if value <= 0 or math.log(value / values[1], 2) % 1 ~= 0 then return false end
  end
  return #values >= 3
end

---With a title of the user's own, which names its own unit, the values are not rescaled.
---@param rows sbl.Results
---@param column string
---@param title string?
---@param log boolean|integer|nil
---@param may_choose_log boolean
---@return sbl.Axis
local function number_axis(rows, column, title, log, may_choose_log)
  if not is_numeric(rows, column) then check.fail("the column %q must hold numbers", column) end
  local distinct = {}
  for _, row in ipairs(rows) do
    if is_finite(row[column]) then distinct[row[column]] = true end
  end
  local values = display.sorted_keys(distinct)
  if not values[1] then check.fail("no row has a number in the column %q", column) end
  if log and values[1] <= 0 then check.fail("a log scale cannot show the %s in the column %q", values[1], column) end
  local own_title, unit = units.of(column, math.max(-values[1], values[#values]))
  if title then unit = 1 end
  local is_doubling = doubles(values)
  local base = log == true and (is_doubling and 2 or 10) or log or nil
  if log == nil and may_choose_log and is_doubling then base = 2 end
  for i, value in ipairs(values) do values[i] = value / unit end
  return {column = column, title = title or own_title, unit = unit, log = base, values = values,
    is_doubling = is_doubling and base == 2, position = function(row, ending)
      local value = row[column .. (ending or "")]
      return is_finite(value) and (not base or value > 0) and value / unit or nil
    end}
end

---@param options sbl.PlotOptions
---@return string kind
local function check_plot(options)
  check.options(check.type(options, "the options of plot", "table"), "plot", OPTIONS)
  local kind = check.choice(options.kind or "line", "kind", {"line", "bar", "scatter", "heatmap"})
  check.optional_fields(options, "string", {"xlabel", "ylabel", "zlabel", "title", "legend", "file"})
  check.optional_fields(options, "boolean", {"errorbars", "same_scale"})
  check.optional_positive(options.font_size, "font_size")
  for _, name in ipairs({"logx", "logy", "logz"}) do
    local log = options[name]
    if log and log ~= true and log ~= 2 and log ~= 10 then check.fail("%s is true, false, 2 or 10", name) end
  end
  for _, name in ipairs(kind == "heatmap" and {"by", "legend", "errorbars", "logx", "logy"} or
    {"z", "zlabel", "logz", kind == "bar" and "logx" or nil}) do
    if options[name] then check.fail("%s has no effect on a plot of kind %q", name, kind) end
  end
  if options.legend and not options.by then check.fail("legend has no effect without by") end
  local size = options.size and check.list(options.size, "size")
  if size and #size > 2 then check.fail("size is {width, height}") end
  for i = 1, size and 2 or 0 do
    local inches = check.finite(size and size[i], "each of size's width and height")
    if inches < 1 or inches > 100 then check.fail("size is {width, height} in inches, 1 to 100, got %s", inches) end
  end
  if options.file then check.choice(files.extension(options.file), "the figure's extension", {"svg", "pdf", "png"}) end
  return kind
end

---@param figure sbl.Figure
---@param rows sbl.Row[]
---@param left_out table<string, integer> counts by status
---@return sbl.Mark[]
local function marks_of(figure, rows, left_out)
  local marks, is_taken, is_heatmap = {}, {}, figure.kind == "heatmap"
  for _, row in ipairs(rows) do
    local mark = {x = figure.x.position(row), y = is_heatmap and figure.y.position(row) or nil}
    mark.value = results.is_ok(row) and figure.measure.position(row) or nil
    if mark.value and figure.options.errorbars ~= false and not is_heatmap then
      mark.lo, mark.hi = figure.measure.position(row, "_lo"), figure.measure.position(row, "_hi")
    end
    if not (mark.value and mark.x) then
      mark.status = results.is_ok(row) and "no value" or display.cell(row.status)
      left_out[mark.status] = (left_out[mark.status] or 0) + 1
    end
    local place = mark.x and ("%a %s"):format(mark.x, mark.y)
    if place and is_taken[place] and figure.kind ~= "scatter" then
      check.fail("more than one row has %s; tell them apart with %s, or filter or group them first",
        reshape.describe(row, {figure.x.column, is_heatmap and figure.y.column or nil}),
        is_heatmap and "panel" or "by or panel")
    end
    if place then marks[#marks + 1], is_taken[place] = mark, true end
  end
  if figure.kind == "line" then table.sort(marks, function(a, b) return a.x < b.x end) end
  return marks
end

---@param figure sbl.Figure
---@param rows sbl.Results
local function fill_panels(figure, rows)
  local by = results.check_columns(rows, figure.options.by or {}, "by")
  local panel = results.check_columns(rows, figure.options.panel or {}, "panel")
  local all_series, panels = reshape.partition(rows, by), reshape.partition(rows, panel)
  if #panels > MAX_PANELS then check.fail("a figure has at most %d panels, not %d", MAX_PANELS, #panels) end
  local series_names, panel_names, left_out = group_names(all_series, by, true), group_names(panels, panel, false), {}
  figure.series_names = by[1] and series_names or {""}
  figure.legend = by[1] and (figure.options.legend or table.concat(by, ", "))
  figure.shares_scale = figure.options.same_scale
  if figure.shares_scale == nil then figure.shares_scale = not table.concat(panel, " "):find("input") end
  for i, members in ipairs(panels) do
    local _, by_key = reshape.partition(members, by)
    figure.panels[i] = {title = panel_names[i], series = {}}
    for style, series in ipairs(all_series) do
      local own = by_key[reshape.key(series[1], by)]
      if own then
        table.insert(figure.panels[i].series,
          {name = series_names[style] or "", style = style, marks = marks_of(figure, own, left_out)})
      end
    end
  end
  local parts = {}
  for i, status in ipairs(display.sorted_keys(left_out)) do parts[i] = left_out[status] .. " " .. status end
  figure.note = parts[1] and "Not drawn: " .. table.concat(parts, ", ")
end

---@param rows sbl.Results
---@param options sbl.PlotOptions
---@return string? path
return function(rows, options)
  local kind = check_plot(options)
  if options.file then require("sbl.figure.gnuplot").remove(options.file) end
  if #rows == 0 then check.fail("there are no rows to plot") end
  if #rows:filter(results.is_ok) == 0 then return files.note("every row has failed, so nothing is drawn") end
  for _, name in ipairs({"x", "y", kind == "heatmap" and "z" or nil}) do
    check.choice(options[name], name, rows.columns)
  end
  local figure = {kind = kind, options = options, panels = {}}
  if kind == "heatmap" or kind == "bar" or not is_numeric(rows, options.x) then
    figure.x = category_axis(rows, options.x, options.xlabel)
  else
    figure.x = number_axis(rows, options.x, options.xlabel, options.logx, true)
  end
  if kind == "heatmap" then
    figure.y = category_axis(rows, options.y, options.ylabel)
    figure.measure = number_axis(rows, options.z --[[@as string]], options.zlabel, options.logz, false)
  else
    figure.y = number_axis(rows, options.y, options.ylabel, options.logy, false)
    figure.measure = figure.y
  end
  fill_panels(figure, rows)
  if options.file then return require("sbl.figure.gnuplot").write(figure, options.file) end
  print(require("sbl.figure.terminal")(figure))
end
