-- results:plot. It sorts the rows into panels and series; others draw them.
local axis = require("sbl.figure.axis")
local check = require("sbl.check")
local check_plot = require("sbl.figure.options")
local collections = require("sbl.collections")
local display = require("sbl.display")
local files = require("sbl.files")
local fill_box = require("sbl.figure.box")
local grouping = require("sbl.analysis.grouping")
local results = require("sbl.results")
local ticks = require("sbl.figure.ticks")
local units = require("sbl.figure.units")

---@class sbl.Mark
---@field x number
---@field y number? on a heat map, the row
---@field value number? nil if it failed
---@field lo number?
---@field hi number?
---@field status string?
---@field box {q1: number, q3: number, outliers: number[], count: integer}?

---@class sbl.Series
---@field name string
---@field style integer the same in every panel
---@field marks sbl.Mark[]

---@class sbl.Panel
---@field title string?
---@field series sbl.Series[]
---@field least number? of all that its scale must hold
---@field most number?
---@field best sbl.Mark?

---@class sbl.Figure
---@field kind string
---@field options sbl.PlotOptions
---@field x sbl.Axis
---@field y sbl.Axis
---@field measure sbl.Axis y, or on a heat map z
---@field panels sbl.Panel[]
---@field series_names string[] by style
---@field shares_scale boolean
---@field legend string?
---@field reference number? in the axis's unit
---@field widest_value integer in characters, of the labels on bars
---@field heading string? the title and the note
---@field note string? on the rows that could not be drawn

local MAX_PANELS = 64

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
        grouping.describe(row, {figure.x.column, is_heatmap and figure.y.column or nil}),
        is_heatmap and "panel" or "by or panel")
    end
    if place then marks[#marks + 1], is_taken[place] = mark, true end
  end
  if figure.kind == "line" then table.sort(marks, function(a, b) return a.x < b.x end) end
  return marks
end

---A box for each x, of its rows' samples, or of the rows' own values where they have none.
---@param figure sbl.Figure
---@param rows sbl.Row[]
---@param left_out table<string, integer> counts by status
---@param source sbl.Results
---@return sbl.Mark[]
local function boxes_of(figure, rows, left_out, source)
  local marks, column = {}, figure.y.column
  for i, group in ipairs(grouping.partition(rows, {figure.x.column})) do
    local values = {}
    marks[i] = {x = figure.x.position(group[1])}
    for _, row in ipairs(group) do
      local before = #values
      for _, sample in ipairs(results.is_ok(row) and (results.samples_of(source, row, column) or {row}) or {}) do
        values[#values + 1] = figure.y.position(sample)
      end
      if #values == before then
        marks[i].status = results.is_ok(row) and "no value" or display.cell(row.status)
        left_out[marks[i].status] = (left_out[marks[i].status] or 0) + 1
      end
    end
    if values[1] then fill_box(marks[i], values) end
  end
  return marks
end

---Finds each panel's best mark, and what its scale must hold.
---@param figure sbl.Figure
local function survey(figure)
  local all, sign = {}, ({min = 1, max = -1})[figure.options.best]
  local function hold(range, value)
    if not value then return end
    range.least, range.most = math.min(range.least or value, value), math.max(range.most or value, value)
  end
  for _, panel in ipairs(figure.panels) do
    local range = figure.shares_scale and all or panel
    hold(range, figure.reference)
    for _, series in ipairs(panel.series) do
      for _, mark in ipairs(series.marks) do
        hold(range, mark.value)
        hold(range, mark.lo)
        hold(range, mark.hi)
        for _, value in ipairs(mark.box and mark.box.outliers or {}) do hold(range, value) end
        if sign and mark.value and (not panel.best or sign * mark.value < sign * panel.best.value) then
          panel.best = mark
        end
        if figure.options.labels and mark.value then
          figure.widest_value = math.max(figure.widest_value, #ticks.brief(mark.value))
        end
      end
    end
  end
  for _, panel in ipairs(figure.shares_scale and figure.panels or {}) do
    panel.least, panel.most = all.least, all.most
  end
end

---@param figure sbl.Figure
---@param rows sbl.Results
local function fill_panels(figure, rows)
  local by = results.check_columns(rows, figure.options.by or {}, "by")
  local panel = results.check_columns(rows, figure.options.panel or {}, "panel")
  local all_series, panels = grouping.partition(rows, by), grouping.partition(rows, panel)
  if #panels > MAX_PANELS then check.fail("a figure has at most %d panels, not %d", MAX_PANELS, #panels) end
  local series_names, panel_names = axis.group_names(all_series, by, true), axis.group_names(panels, panel, false)
  local left_out, collect = {}, figure.kind == "box" and boxes_of or marks_of
  figure.series_names = by[1] and series_names or {""}
  figure.legend = by[1] and figure.options.legend_at ~= "none" and (figure.options.legend or table.concat(by, ", ")) or
    nil
  figure.shares_scale = figure.options.same_scale
  if figure.shares_scale == nil then
    figure.shares_scale = units.is_normalised(figure.measure.column) or not table.concat(panel, " "):find("input")
  end
  local firsts = {}
  for style, series in ipairs(all_series) do firsts[style] = series[1] end
  for i, members in ipairs(panels) do
    local by_style = grouping.matches(firsts, members, by)
    figure.panels[i] = {title = panel_names[i], series = {}}
    for style = 1, #firsts do
      local own = by_style[style]
      if own then
        table.insert(figure.panels[i].series,
          {name = series_names[style] or "", style = style, marks = collect(figure, own, left_out, rows)})
      end
    end
  end
  local parts = {}
  for i, status in ipairs(collections.sorted_keys(left_out)) do parts[i] = left_out[status] .. " " .. status end
  figure.note = parts[1] and "Not drawn: " .. table.concat(parts, ", ")
  local title = figure.options.title
  figure.heading = title and figure.note and ("%s (%s)"):format(title, figure.note) or title or figure.note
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
  local figure = {kind = kind, options = options, panels = {}, widest_value = 0}
  if kind == "heatmap" or kind == "bar" or kind == "box" or not axis.is_numeric(rows, options.x) then
    figure.x = axis.of_categories(rows, options.x, options.xlabel)
  else
    figure.x = axis.of_numbers(rows, options.x, options.xlabel, options.logx, true)
  end
  if kind == "heatmap" then
    figure.y = axis.of_categories(rows, options.y, options.ylabel)
    figure.measure = axis.of_numbers(rows, options.z --[[@as string]], options.zlabel, options.logz, false)
  else
    figure.y = axis.of_numbers(rows, options.y, options.ylabel, options.logy, false)
    figure.measure = figure.y
  end
  figure.reference = options.reference and options.reference / figure.measure.unit
  fill_panels(figure, rows)
  survey(figure)
  if options.file then return require("sbl.figure.gnuplot").write(figure, options.file) end
  print(require("sbl.figure.terminal")(figure))
end
