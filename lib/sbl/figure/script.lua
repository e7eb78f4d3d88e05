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
---@field room number for this many characters across one panel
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

---A tick's label is also a format, in which % is special.
---@param name string
---@param places number[]
---@param labels string[]?
function Script:set_ticks(name, places, labels)
  local items = {}
  for i, place in ipairs(places) do
    items[i] = quote(((labels and labels[i] or ticks.label(place)):gsub("%%", "%%%%"))) .. " " .. number(place)
  end
  self:add("set %stics (%s)", name, table.concat(items, ", "))
end

---@param name "x"|"y"
---@param labels string[]
function Script:set_categories(name, labels)
  local places, shown, widest_pair = {}, {}, 0
  for i = 1, #labels, math.ceil(#labels / 40) do
    widest_pair = math.max(widest_pair, tables.width(labels[i]) + tables.width(shown[#shown] or ""))
    places[#places + 1], shown[#shown + 1] = i, labels[i]
  end
  self:add("set %srange [0.5:%s]", name, number(#labels + 0.5))
  self:set_ticks(name, places, shown)
  self:add("set %stics scale 0", name)
  if name == "x" and (widest_pair / 2 + 0.3) * #shown > self.room then self:add("set xtics rotate by 45 right") end
end

---@param name string
---@param axis sbl.Axis
---@param least number
---@param most number
function Script:set_range(name, axis, least, most)
  self:add("set %srange [%s:%s]", name, number(least), number(most))
  if not axis.log then return end
  self:add("set logscale %s %d", name, axis.log)
  local is_x = name == "x"
  local places = is_x and axis.is_doubling and axis.values or ticks.logarithmic(axis.log, least, most)
  local widest = math.max(#ticks.label(places[1]), #ticks.label(places[#places]))
  self:set_ticks(name, ticks.thinned(places, is_x and math.max(3, math.floor(self.room / (widest + 0.3))) or 11))
end

---@param panel {title: string?, series: sbl.Series[]}
---@return string[] plots
function Script:heatmap(panel)
  local figure, cells, failed = self.figure, {}, {}
  for _, mark in ipairs(panel.series[1].marks) do
    table.insert(mark.value and cells or failed, ("%d %d %s"):format(mark.x, mark.y, number(mark.value)))
  end
  local least, most = ticks.extent(self.figure, panel)
  if least == most then least, most = ticks.padded(most, most, figure.measure.log) end
  if least then self:set_range("cb", figure.measure, least, most) end
  local heading = ("%s: column, row, %s"):format(panel.title or "cells", figure.measure.title)
  local plots = {}
  plots[1] = cells[1] and self:data(heading, cells) ..
    " using 1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid 1 noborder linecolor palette notitle"
  plots[#plots + 1] = failed[1] and self:data("cells with no value: column, row", failed) ..
    " using 1:2 with points pointtype 2 linecolor rgb '#555555' notitle"
  return plots
end

---@param panel {title: string?, series: sbl.Series[]}
---@return number floor where a bar starts
function Script:set_value_range(panel)
  local axis = self.figure.y
  local least, most = ticks.extent(self.figure, panel)
  if not least then least, most = 1, 1 end
  local from_zero = not axis.log and (self.figure.kind == "bar" or (least >= 0 and least < most / 2))
  if from_zero then least, most = math.min(least, 0), math.max(most, 0) end
  local bottom, top = ticks.padded(least, most, axis.log)
  if from_zero and least == 0 then bottom = 0 end
  if axis.log and self.figure.kind == "bar" then bottom = least / 2 end
  self:set_range("y", axis, bottom, top)
  return axis.log and bottom or 0
end

---@param panel {title: string?, series: sbl.Series[]}
---@return string[] plots
function Script:marks(panel)
  local figure, plots, floor = self.figure, {}, self:set_value_range(panel)
  local is_bar = figure.kind == "bar"
  local width = 0.8 / #figure.series_names
  for _, series in ipairs(panel.series) do
    local rows, has_interval = {}, false
    local shift = is_bar and (series.style - 0.5) * width - 0.4 or 0
    for i, mark in ipairs(series.marks) do
      rows[i] = table.concat({number(mark.x + shift), number(mark.value), number(mark.lo), number(mark.hi)}, " ")
      has_interval = has_interval or (mark.lo and mark.hi) ~= nil
    end
    local heading = ("%s %s: %s, %s, low, high"):format(panel.title or "", series.name, figure.x.title, figure.y.title)
    local source = self:data(heading:match("%S.*"), rows[1] and rows or {"NaN NaN NaN NaN"})
    local columns = not is_bar and "1:2" or
      ("1:2:($1-%.4g):($1+%.4g):(%s):2"):format(width * 0.46, width * 0.46, number(floor))
    plots[#plots + 1] = ("%s using %s %s notitle"):format(source, columns, appearance(figure.kind, series.style))
    if has_interval then
      plots[#plots + 1] = ("%s using 1:2:3:4 with yerrorbars pointtype -1 %s notitle")
        :format(source, is_bar and "linecolor rgb '#222222'" or colour(series.style))
    end
  end
  return plots
end

function Script:set_axes()
  local figure = self.figure
  self:add("set xlabel %s offset 0, 0.3", quote(figure.x.title))
  self:add("set ylabel %s offset 1, 0", quote(figure.y.title))
  self:add("set tics nomirror out scale 0.6")
  self:add("set xtics offset 0, 0.25")
  self:add("set ytics offset 0.5, 0")
  if figure.x.labels then
    self:set_categories("x", figure.x.labels)
  else
    self:set_range("x", figure.x, ticks.padded(figure.x.values[1], figure.x.values[#figure.x.values], figure.x.log))
  end
  if figure.kind == "heatmap" then
    self:set_categories("y", figure.y.labels)
    self:add("set cblabel %s offset 0.8, 0", quote(figure.measure.title))
    self:add("set palette defined (%s)", VIRIDIS)
    self:add("set rmargin 14") -- gnuplot leaves too little room for the colour bar's label
    self:add("set border front")
  else
    self:add("set border 3 front")
    self:add("set grid ytics linetype 1 linecolor rgb '#e2e2e2'")
    self:add("set errorbars 0.6")
    self:add("set pointintervalbox 0.001") -- or each error bar starts with a white spot
  end
  self:add("unset key")
end

---One legend serves every panel. It is a plot of its own, or gnuplot would cut it to a panel's height.
---@param left number its place across the figure
---@param top number
function Script:add_legend(left, top)
  local entries = {"NaN notitle"}
  for style, name in ipairs(self.figure.series_names) do
    entries[style + 1] = ("keyentry %s title %s"):format(appearance(self.figure.kind, style), quote(name))
  end
  self:add("unset title; unset xlabel; unset ylabel; unset tics; unset border; unset grid; unset logscale")
  self:add("set margins at screen %.4g, at screen 1, at screen 0, at screen %.4g", left, top)
  self:add("set key left top Left reverse samplen 1.5 title %s", quote(self.figure.legend))
  self:add("plot [0:1] [0:1] %s", table.concat(entries, ", \\\n     "))
end

---@param figure sbl.Figure
---@param source string where gnuplot finds the data, quoted
---@param layout sbl.Layout
---@return string commands
---@return string data
function Script.build(figure, source, layout)
  local script = setmetatable({figure = figure, source = source, lines = {}, blocks = {}, room = layout.room}, Script)
  local title = figure.options.title
  script:add("set encoding utf8")
  script:set_axes()
  local heading = title and figure.note and ("%s (%s)"):format(title, figure.note) or title or figure.note
  script:add("set multiplot%s", heading and " title " .. quote(heading) or "")
  local right, top = 1 - layout.legend / layout.width, heading and 1 - 1.8 * layout.line_height or 1
  local width, height = right / layout.columns, top / layout.rows
  script:add("set size %.4g, %.4g", width, height)
  for i, panel in ipairs(figure.panels) do
    script:add("set origin %.4g, %.4g", (i - 1) % layout.columns * width,
      (layout.rows - 1 - (i - 1) // layout.columns) * height)
    if panel.title then script:add("set title %s offset 0, -0.5", quote(panel.title)) end
    local plots = figure.kind == "heatmap" and script:heatmap(panel) or script:marks(panel)
    script:add("plot %s", table.concat(plots, ", \\\n     "))
  end
  if figure.legend then script:add_legend(right - 0.01, top - layout.line_height) end
  script:add("unset multiplot")
  return table.concat(script.lines, "\n") .. "\n", table.concat(script.blocks, "\n\n")
end

return Script
