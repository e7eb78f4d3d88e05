-- The gnuplot commands that draw a figure, and its data. The data holds numbers only, and all text
-- is in single quotes with markup off, so no label is ever run or read as markup.
local display = require("sbl.display")
local numbers = require("sbl.numbers")
local tables = require("sbl.analysis.tables")
local ticks = require("sbl.figure.ticks")

---@class sbl.Script
---@field figure sbl.Figure
---@field source string where gnuplot finds the data, quoted
---@field lines string[]
---@field blocks string[] of data
---@field layout sbl.Layout
---@field font_size number as the terminal counts it
---@field has_colour_bar boolean?
local Script = {}
Script.__index = Script

-- Okabe and Ito's colours, which stay apart under colour blindness. Shapes and dashes differ too.
local COLOURS = {"#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#000000", "#F0E442"}
local POINTS = {7, 5, 9, 13, 11, 6, 4, 8, 12}
local VIRIDIS = "0 '#440154', 1 '#472d7b', 2 '#3b528b', 3 '#2c728e', 4 '#21918c', 5 '#28ae80', 6 '#5ec962', " ..
  "7 '#addc30', 8 '#fde725'"
local ZERO_WIDTH_SPACE = "\u{200B}"

---gnuplot misreads a doubled quote at the start of a string or beside another, so each quote and
---backslash is joined on by its code.
---@param text string
---@return string
function Script.quote_path(text)
  return "'" .. text:gsub("['\\]", function(c) return ([['."\%03o".']]):format(c:byte()) end) .. "'"
end

---Even with markup off, gnuplot reads \U+XXXX and &#x as a character's code.
---@param text string
---@return string
local function quote(text)
  text = display.printable(text):gsub("\\U%+", "\\" .. ZERO_WIDTH_SPACE .. "U+")
  text = text:gsub("&#", "&" .. ZERO_WIDTH_SPACE .. "#")
  if not utf8.len(text) then text = text:gsub("[\128-\255]", function(byte) return "\\" .. byte:byte() end) end
  return Script.quote_path(text)
end
Script.quote = quote

---@param value number?
---@return string
local function number(value)
  return value and numbers.exact(value) or "NaN"
end

---@param style integer
---@return string
local function colour(style)
  return ("linecolor rgb '%s'"):format(COLOURS[(style - 1) % #COLOURS + 1])
end

---@param kind string
---@param style integer
---@return string
local function appearance(kind, style)
  local cycle = (style - 1) // #COLOURS
  local point = ("pointtype %d pointsize 0.6"):format(POINTS[(style - 1) % #POINTS + 1])
  local shapes = {
    line = ("linespoints linewidth 1.5 dashtype %d %s"):format(cycle + 1, point),
    scatter = "points " .. point,
    bar = "boxxyerror fillstyle " .. (cycle == 0 and "solid 1 noborder" or "pattern " .. cycle),
    box = "boxxyerror fillstyle " .. (cycle == 0 and "solid 0.45" or "pattern " .. cycle),
  }
  return ("with %s %s"):format(shapes[kind], colour(style))
end

---@param format string
---@param ... any
function Script:add(format, ...)
  self.lines[#self.lines + 1] = format:format(...)
end

---@param heading string
---@param rows string[]
---@return string source for `plot`
function Script:data(heading, rows)
  self.blocks[#self.blocks + 1] = ("# %s\n%s\n"):format(display.printable(heading), table.concat(rows, "\n"))
  return ("%s index %d"):format(self.source, #self.blocks - 1)
end

---@param x number in inches
---@param y number
---@return string
function Script:screen(x, y)
  return ("screen %.4f, %.4f"):format(x / self.layout.width, y / self.layout.height)
end

---Centred text, in smaller type if it would overrun its room.
---@param text string
---@param x number
---@param y number
---@param room number in inches
---@param is_upright boolean?
function Script:caption(text, x, y, room, is_upright)
  local scale = math.max(0.6, room / (tables.width(text) * self.layout.character * 0.92))
  self:add("set label %s at %s center front%s%s", quote(text), self:screen(x, y), is_upright and " rotate by 90" or "",
    scale < 1 and (" font ',%.1f'"):format(scale * self.font_size) or "")
end

---A tick's label is also a format, in which % is special.
---@param name string
---@param axis sbl.Axis
---@param marks sbl.Ticks
---@param is_labelled boolean
function Script:set_axis(name, axis, marks, is_labelled)
  local items = {}
  for i, place in ipairs(marks.places) do
    items[i] = quote(is_labelled and marks.labels[i]:gsub("%%", "%%%%") or "") .. " " .. number(place)
  end
  self:add("set %srange [%s:%s]", name, number(marks.least), number(marks.most))
  if axis.log then self:add("set logscale %s %d", name, axis.log) end
  self:add("set %stics (%s)", name, table.concat(items, ", "))
  if marks.angle then self:add("set %stics rotate by %d right", name, marks.angle) end
end

---@param panel sbl.Panel
---@return string[] plots
function Script:heatmap(panel)
  local cells, failed = {}, {}
  for _, mark in ipairs(panel.series[1].marks) do
    table.insert(mark.value and cells or failed, ("%d %d %s"):format(mark.x, mark.y, number(mark.value)))
  end
  local heading = ("%s: column, row, %s"):format(panel.title or "cells", self.figure.measure.title)
  local plots = {}
  plots[1] = cells[1] and self:data(heading, cells) ..
    " using 1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid 1 noborder linecolor palette notitle"
  plots[#plots + 1] = failed[1] and self:data("cells with no value: column, row", failed) ..
    " using 1:2 with points pointtype 2 linecolor rgb '#555555' notitle"
  if panel.best then -- a white disc with a black rim shows on any colour
    local source = self:data("the best cell: column, row", {("%d %d"):format(panel.best.x, panel.best.y)})
    for _, style in ipairs({"7 linecolor rgb 'white'", "6 linecolor rgb 'black'"}) do
      plots[#plots + 1] = ("%s using 1:2 with points pointsize 0.8 pointtype %s notitle"):format(source, style)
    end
  end
  return plots
end

---@param series sbl.Series
---@param heading string
---@param shift number from the middle of each category
---@param half number of a box's width
---@param plots string[]
function Script:boxes(series, heading, shift, half, plots)
  local rows, outliers, ink = {}, {}, colour(series.style)
  for _, mark in ipairs(series.marks) do
    if mark.box then
      rows[#rows + 1] = table.concat({number(mark.x + shift), number(mark.value), number(mark.lo), number(mark.hi),
        number(mark.box.q1), number(mark.box.q3)}, " ")
      for _, value in ipairs(mark.box.outliers) do
        outliers[#outliers + 1] = number(mark.x + shift) .. " " .. number(value)
      end
    end
  end
  local source = self:data(heading .. ", first quartile, third quartile", rows[1] and rows or {("NaN "):rep(6)})
  for _, layer in ipairs({"1:2:3:4 with yerrorbars pointtype -1 " .. ink,
    ("1:2:($1-%.4g):($1+%.4g):5:6 %s"):format(half, half, appearance("box", series.style)),
    ("1:2:($1-%.4g):($1+%.4g):2:2 with boxxyerror fillstyle empty linewidth 1.5 linecolor rgb '#222222'")
      :format(half, half)}) do
    plots[#plots + 1] = ("%s using %s notitle"):format(source, layer)
  end
  plots[#plots + 1] = outliers[1] and
    ("%s using 1:2 with points pointtype 6 pointsize 0.5 %s notitle"):format(self:data("outliers", outliers), ink)
end

---Beyond the end of the bar, and of its error bar.
---@param mark sbl.Mark
---@param shift number
function Script:label_bar(mark, shift)
  local value = mark.value --[[@as number]]
  local sign = value < 0 and -1 or 1
  local tip = sign * math.max(sign * value, sign * ((value < 0 and mark.lo or mark.hi) or value))
  local is_turned = self.layout.turns_labels
  self:add("set label %s at first %s, %s %s offset 0, %g front font ',%.1f'", quote(ticks.brief(value)),
    number(mark.x + shift), number(tip), is_turned and "rotate by 90 " .. (value < 0 and "right" or "left") or "center",
    sign * (is_turned and 0.25 or 0.55), 0.9 * self.font_size)
end

---@param panel sbl.Panel
---@param floor number where a bar starts
---@return string[] plots
function Script:marks(panel, floor)
  local figure, plots = self.figure, {}
  local is_bar, width = figure.kind == "bar", 0.8 / #figure.series_names
  for _, series in ipairs(panel.series) do
    local shift = (is_bar or figure.kind == "box") and (series.style - 0.5) * width - 0.4 or 0
    local heading = ("%s %s: %s, %s, low, high"):format(panel.title or "", series.name, figure.x.title, figure.y.title)
      :match("%S.*")
    if figure.kind == "box" then
      self:boxes(series, heading, shift, width * 0.4, plots)
    else
      local rows, has_interval = {}, false
      for i, mark in ipairs(series.marks) do
        rows[i] = table.concat({number(mark.x + shift), number(mark.value), number(mark.lo), number(mark.hi)}, " ")
        has_interval = has_interval or (mark.lo and mark.hi) ~= nil
        if figure.options.labels and mark.value then self:label_bar(mark, shift) end
      end
      local source = self:data(heading, rows[1] and rows or {"NaN NaN NaN NaN"})
      local columns = not is_bar and "1:2" or
        ("1:2:($1-%.4g):($1+%.4g):(%s):2"):format(width * 0.46, width * 0.46, number(floor))
      plots[#plots + 1] = ("%s using %s %s notitle"):format(source, columns, appearance(figure.kind, series.style))
      plots[#plots + 1] = has_interval and ("%s using 1:2:3:4 with yerrorbars pointtype -1 %s notitle")
        :format(source, is_bar and "linecolor rgb '#222222'" or colour(series.style)) or nil
    end
  end
  return plots
end

function Script:set_style()
  local figure = self.figure
  self:add("set encoding utf8")
  self:add("set tics nomirror out scale %g", figure.kind == "heatmap" and 0.3 or 0.5)
  self:add("set xtics offset 0, 0.3")
  self:add("set ytics offset 0.6, 0")
  if figure.kind == "heatmap" then
    self:add("set cbtics offset -0.7, 0")
    self:add("set palette defined (%s)", VIRIDIS)
    self:add("set border front")
  else
    self:add("set border 3 front")
    self:add("set grid ytics linetype 1 linecolor rgb '#e2e2e2'")
    self:add("set errorbars 0.6")
    self:add("set pointintervalbox 0.001") -- or each error bar starts with a white spot
  end
  if figure.reference then
    self:add("set arrow from graph 0, first %s to graph 1, first %s nohead front dashtype (7, 5) linecolor black",
      number(figure.reference), number(figure.reference))
  end
  self:add("unset key")
end

---@param right number the edge that it stands beside
---@param bottom number
---@param height number
function Script:set_colour_bar(right, bottom, height)
  local em = self.layout.em
  self:add("set colorbox vertical user origin %s size %s", self:screen(right + 0.5 * em, bottom),
    self:screen(0.8 * em, height))
end

---Tick labels that would repeat a neighbour's are left out.
---@param index integer
function Script:add_panel(index)
  local figure, layout = self.figure, self.layout
  local panel, scale, column = figure.panels[index], layout.scales[index], (index - 1) % layout.columns
  local left = layout.left + column * (layout.panel_width + layout.column_gap)
  local top = layout.height - layout.top - (index - 1) // layout.columns * (layout.panel_height + layout.row_gap)
  local right, bottom = left + layout.panel_width, top - layout.panel_height
  self:add("unset label")
  self:add("set margins at screen %.4f, at screen %.4f, at screen %.4f, at screen %.4f", left / layout.width,
    right / layout.width, bottom / layout.height, top / layout.height)
  if panel.title then
    self:caption(panel.title, (left + right) / 2, top + 0.75 * layout.em, layout.panel_width + layout.em)
  end
  self:set_axis("x", figure.x, layout.x_ticks, not figure.panels[index + layout.columns])
  local plots
  if layout.row_ticks then
    self:set_axis("y", figure.y, layout.row_ticks, column == 0)
    self:set_axis("cb", figure.measure, scale, true)
    if not figure.shares_scale then
      self:set_colour_bar(right, bottom, layout.panel_height)
    elseif self.has_colour_bar then
      self:add("unset colorbox")
    else
      self:set_colour_bar(layout.width - layout.right, layout.bottom, layout.height - layout.top - layout.bottom)
    end
    plots = self:heatmap(panel)
    self.has_colour_bar = self.has_colour_bar or plots[1]:find("palette notitle$") ~= nil
  else
    self:set_axis("y", figure.y, scale, column == 0 or not figure.shares_scale)
    plots = self:marks(panel, figure.y.log and scale.least or 0)
  end
  self:add("plot %s", table.concat(plots, ", \\\n     "))
end

---The title and the axes' labels serve every panel.
function Script:add_captions()
  local figure, layout = self.figure, self.layout
  local em, width, height = layout.em, layout.width, layout.height
  local function middle(text, from, to, total) -- of the panels, or as near to it as keeps the text whole
    local half = math.min(total, tables.width(text) * layout.character) / 2
    return math.max(half, math.min(total - half, (from + to) / 2))
  end
  local function upright(text, x)
    self:caption(text, x, middle(text, layout.bottom, height - layout.top, height), height, true)
  end
  local below = layout.legend.at == "bottom" and layout.legend.height + 0.2 * em or 0
  self:add("unset label; unset arrow; unset tics; unset border; unset grid; unset logscale; unset colorbox")
  if figure.heading then self:caption(figure.heading, width / 2, height - 0.9 * em, width) end
  local across = middle(figure.x.title, layout.left, width - layout.right, width)
  self:caption(figure.x.title, across, below + 0.8 * em, width)
  upright(figure.y.title, 0.75 * em)
  if figure.kind == "heatmap" then upright(figure.measure.title, width - 0.8 * em) end
  self:add("plot [0:1] [0:1] NaN notitle")
end

---Each entry is a plot of its own, since the size of gnuplot's whole key cannot be known beforehand.
function Script:add_legend()
  local figure, layout, legend = self.figure, self.layout, self.layout.legend
  local left = legend.at == "right" and layout.width - layout.right + layout.em or (layout.width - legend.width) / 2
  local top = ({right = layout.height - layout.top, bottom = legend.height + 0.2 * layout.em,
    top = layout.height - (figure.heading and 1.7 or 0.2) * layout.em})[legend.at]
  local function place(index) return self:screen(left + legend.cells[index].x, top - legend.cells[index].y) end
  self:add("unset label; set label %s at %s left", quote(figure.legend), place(1))
  for style, name in ipairs(figure.series_names) do
    self:add("set key at %s left center Left reverse samplen 1.5", place(style + 1))
    self:add("plot [0:1] [0:1] NaN notitle, keyentry %s title %s", appearance(figure.kind, style), quote(name))
    if style == 1 then self:add("unset label") end
  end
end

---@param figure sbl.Figure
---@param source string where gnuplot finds the data, quoted
---@param layout sbl.Layout
---@param font_scale number the terminal's units in a point
---@return string commands
---@return string data
function Script.build(figure, source, layout, font_scale)
  local script = setmetatable({figure = figure, source = source, lines = {}, blocks = {}, layout = layout,
    font_size = layout.points * font_scale}, Script)
  script:set_style()
  script:add("set multiplot")
  for index = 1, #figure.panels do script:add_panel(index) end
  script:add_captions()
  if figure.legend then script:add_legend() end
  script:add("unset multiplot")
  return table.concat(script.lines, "\n") .. "\n", table.concat(script.blocks, "\n\n")
end

return Script
