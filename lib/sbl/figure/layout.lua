-- Where each part of a figure goes, in inches from its bottom left corner. gnuplot's own margins would repeat the
-- labels in every panel, and leave small panels no room.
local tables = require("sbl.analysis.tables")
local ticks = require("sbl.figure.ticks")

---@class sbl.Layout
---@field points number the font's size
---@field em number the same in inches
---@field character number the width of one
---@field rows integer of panels
---@field columns integer
---@field width number
---@field height number
---@field panel_width number
---@field panel_height number
---@field left number the margins round the grid of panels
---@field right number
---@field top number
---@field bottom number
---@field column_gap number
---@field row_gap number
---@field x_ticks sbl.Ticks
---@field row_ticks sbl.Ticks? of a heat map
---@field scales sbl.Ticks[] of the measure, by panel
---@field turns_labels boolean whether the values on bars stand upright
---@field legend sbl.Legend

---@class sbl.Legend
---@field at string
---@field width number
---@field height number
---@field cells {x: number, y: number}[] from its top left corner: the title's, and then each series'

local CHARACTER_WIDTH = 0.6 -- of the font's size
local LINE = 1.3
local KEY_SAMPLE = 5.5 -- characters
local COLUMN_WIDTH = 4.5 -- a narrower figure is for one column of a paper
local MOST_COLUMNS = 8

---@param figure sbl.Figure
---@param layout sbl.Layout
---@return sbl.Legend
local function place_legend(figure, layout)
  local legend = {at = figure.legend and figure.options.legend_at or "none", width = 0, height = 0, cells = {}}
  if not figure.legend then return legend end
  local line, widths = LINE * layout.em, {(tables.width(figure.legend) + 1) * layout.character}
  local widest = widths[1]
  for i, name in ipairs(figure.series_names) do
    widths[i + 1] = (tables.width(name) + KEY_SAMPLE) * layout.character
    widest = math.max(widest, widths[i + 1])
  end
  local size = figure.options.size or {}
  local fits_beside = widest <= (size[1] or math.huge) / 4 and (#widths + 2) * line <= (size[2] or math.huge)
  legend.at = figure.options.legend_at or fits_beside and "right" or "top"
  local x, y = 0, line / 2
  for i, width in ipairs(widths) do
    if i > 1 and (legend.at == "right" or x + width > layout.width - layout.em) then x, y = 0, y + line end
    legend.cells[i], x = {x = x, y = y}, x + width
    legend.width, legend.height = math.max(legend.width, x), y + line / 2
  end
  return legend
end

---@param figure sbl.Figure
---@param layout sbl.Layout
---@return number inches that a bar's label needs above it
local function fit_bar_labels(figure, layout)
  if not figure.options.labels then return 0 end
  local widest = (figure.widest_value + 0.3) * layout.character
  layout.turns_labels = widest > layout.panel_width / #figure.x.labels / #figure.series_names *
    (figure.series_names[2] and 0.8 or 1)
  return layout.turns_labels and widest + 0.4 * layout.em or LINE * layout.em
end

---@param figure sbl.Figure
---@param panel sbl.Panel
---@param headroom number the share of the height that labels need
---@return number least
---@return number most
local function range_of(figure, panel, headroom)
  local least, most, log = panel.least or 1, panel.most or 1, figure.measure.log
  if figure.kind == "heatmap" and most - least > math.abs(most) * 1e-9 then return least, most end
  local from_zero = not log and (figure.kind == "bar" or (least >= 0 and least < most / 2))
  if from_zero then least, most = math.min(least, 0), math.max(most, 0) end
  local bottom, top = ticks.padded(least, most, log)
  if from_zero and least == 0 then bottom = 0 end
  if log and figure.kind == "bar" then bottom = least / 2 end
  local more = headroom / (1 - headroom * (least < 0 and 2 or 1))
  if log then return bottom, top * (top / bottom) ^ more end
  return bottom - (least < 0 and (top - bottom) * more or 0), top + (top - bottom) * more
end

---Chooses ticks for the panels' present size, and margins for those ticks.
---@param figure sbl.Figure
---@param layout sbl.Layout
local function fit_margins(figure, layout)
  local em, character, shares = layout.em, layout.character, figure.shares_scale
  local headroom, scale_width = math.min(0.35, fit_bar_labels(figure, layout) / layout.panel_height), 0
  for i, panel in ipairs(figure.panels) do
    local least, most = range_of(figure, panel, headroom)
    local count = math.max(3, math.min(11, math.floor(layout.panel_height / (1.8 * em))))
    layout.scales[i] = ticks.of_numbers(figure.measure, least, most, count)
    scale_width = math.max(scale_width, tables.widest(layout.scales[i].labels) * character + 0.8 * em)
  end
  layout.x_ticks = ticks.across(figure.x, layout.panel_width / character)
  layout.left, layout.right, layout.column_gap = 1.5 * em + scale_width, em, 1.2 * em + (shares and 0 or scale_width)
  if figure.kind == "heatmap" then
    layout.row_ticks = ticks.of_rows(figure.y, layout.panel_height / em)
    layout.left = 2.1 * em + tables.widest(layout.row_ticks.labels) * character
    layout.right, layout.column_gap = 2.9 * em + scale_width, shares and 0.8 * em or 1.9 * em + scale_width
  end
  local labels, angle = layout.x_ticks.labels, math.rad(layout.x_ticks.angle or 0)
  local title_height = figure.panels[1].title and 1.4 * em or 0
  layout.bottom = (angle == 0 and 3.4 or 2.8) * em + tables.widest(labels) * character * math.sin(angle)
  layout.top, layout.row_gap = 0.6 * em + title_height + (figure.heading and 1.5 * em or 0), 0.7 * em + title_height
  for i, place in ipairs(angle > 0 and layout.x_ticks.places or {}) do -- a slanted name reaches to the left
    local reach = tables.width(labels[i]) * character * math.cos(angle) + em / 2
    layout.left = math.max(layout.left, reach - (place - 0.5) / #figure.x.labels * layout.panel_width)
  end
  local legend = place_legend(figure, layout)
  layout.legend = legend
  if legend.at ~= "none" then
    layout[legend.at] = layout[legend.at] + (legend.at == "right" and legend.width or legend.height + 0.2 * em)
  end
end

---With too little room the margins give way, so that something is always drawn.
---@param layout sbl.Layout
---@param total number
---@param count integer of panels
---@param names string[] of the two margins and the gap
---@return number size of one panel
local function share_out(layout, total, count, names)
  local taken = layout[names[1]] + layout[names[2]] + (count - 1) * layout[names[3]]
  local squeeze = math.min(1, 0.85 * total / taken)
  for _, name in ipairs(names) do layout[name] = layout[name] * squeeze end
  return (total - taken * squeeze) / count
end

---@param figure sbl.Figure
---@param points number
---@param columns integer
---@return sbl.Layout
local function arrange(figure, points, columns)
  local size, is_single, em = figure.options.size or {}, #figure.panels == 1, points / 72
  local rows = math.ceil(#figure.panels / columns)
  local names = figure.x.labels and not figure.x.is_ordered and math.min(#figure.x.labels, 60) or 0
  local least_height = math.min(figure.y.labels and #figure.y.labels or 0, 60) * 1.1 * em
  local layout = {points = points, em = em, character = CHARACTER_WIDTH * em, rows = rows, columns = columns,
    scales = {}, panel_width = math.max(is_single and 4.6 or 2.8, names * 1.2 * em), panel_height = 3}
  layout.width = size[1] or columns * layout.panel_width
  for _ = 1, 4 do -- the ticks, the margins and the panels' size each depend on the others
    fit_margins(figure, layout)
    if size[1] then
      layout.panel_width = share_out(layout, size[1], columns, {"left", "right", "column_gap"})
    else
      layout.width = layout.left + layout.right + columns * (layout.panel_width + layout.column_gap) - layout.column_gap
    end
    if size[2] then
      layout.panel_height = share_out(layout, size[2], rows, {"top", "bottom", "row_gap"})
    else
      local beside = layout.legend.at == "right" and layout.legend.height / rows or 0
      layout.panel_height = math.max(math.min(0.68 * layout.panel_width, 3.2), 6 * em, least_height, beside)
    end
  end
  layout.height = size[2] or layout.top + layout.bottom + rows * (layout.panel_height + layout.row_gap) - layout.row_gap
  return layout
end

---The grid with the largest panels, or with no height to keep to, the widest one whose panels can be read.
---@param figure sbl.Figure
---@param points number
---@return sbl.Layout
local function best_grid(figure, points)
  local count, size = #figure.panels, figure.options.size
  local usual = count <= 3 and count or count == 4 and 2 or count <= 9 and 3 or math.ceil(math.sqrt(count))
  if figure.options.columns or not size then
    return arrange(figure, points, math.min(count, figure.options.columns or usual))
  end
  local best = arrange(figure, points, 1)
  local function score(layout) return math.min(layout.panel_width / 1.4, layout.panel_height) end
  for columns = 2, size[2] and math.min(count, MOST_COLUMNS) or usual do
    local layout = arrange(figure, points, columns)
    if size[2] and score(layout) > score(best) or not size[2] and layout.panel_width >= 10 * layout.em then
      best = layout
    end
  end
  return best
end

---@param figure sbl.Figure
---@return sbl.Layout
return function(figure)
  local options = figure.options
  local points = options.font_size or options.size and options.size[1] < COLUMN_WIDTH and 8 or 10
  local layout = best_grid(figure, points)
  while not options.font_size and points > 6 and math.min(layout.panel_width / 9, layout.panel_height / 6) <
    0.99 * layout.em do
    points = points - 1
    layout = best_grid(figure, points)
  end
  return layout
end
