-- A figure as text. It needs neither gnuplot nor colour, so it also reads well in a log.
local display = require("sbl.display")
local tables = require("sbl.analysis.tables")
local ticks = require("sbl.figure.ticks")

local SHADES = {"·", "░", "▒", "▓", "█"}
local SYMBOLS = {"o", "+", "x", "*", "#", "@", "%", "&"}
local WIDTH, HEIGHT, BAR_WIDTH = 64, 16, 44

---@param text string
---@param width integer
---@return string
local function right(text, width)
  return (" "):rep(width - tables.width(text)) .. text
end

---@param texts string[]
---@return integer
local function widest(texts)
  local width = 0
  for _, text in ipairs(texts) do width = math.max(width, tables.width(text)) end
  return width
end

---@param value number
---@return string
local function brief(value)
  return math.abs(value) >= 1000 and ticks.label(value) or ("%.3g"):format(value)
end

---@param value number
---@param least number
---@param most number
---@param is_log any
---@return number share from 0 to 1
local function share(value, least, most, is_log)
  if most == least then return 0.5 end
  return is_log and math.log(value / least) / math.log(most / least) or (value - least) / (most - least)
end

---Each cell has its shade and its value.
---@param figure sbl.Figure
---@param panel {series: sbl.Series[]}
---@param lines string[]
local function heatmap(figure, panel, lines)
  local least, most = ticks.extent(figure, panel)
  local cells, width = {}, widest(figure.x.labels)
  for _, mark in ipairs(panel.series[1].marks) do
    local text = mark.status or ""
    if mark.value and least then
      local shade = math.min(#SHADES, 1 + math.floor(share(mark.value, least, most, figure.measure.log) * #SHADES))
      text = SHADES[shade]:rep(2) .. brief(mark.value)
    end
    cells[mark.y * #figure.x.labels + mark.x], width = text, math.max(width, tables.width(text))
  end
  local function cell(text) return " " .. text .. (" "):rep(width - tables.width(text)) end
  local margin = math.max(widest(figure.y.labels), tables.width(figure.y.title))
  lines[#lines + 1] = right(figure.y.title, margin)
  for y = #figure.y.labels, 1, -1 do
    local line = {right(figure.y.labels[y], margin) .. " |"}
    for x = 1, #figure.x.labels do line[x + 1] = cell(cells[y * #figure.x.labels + x] or "") end
    lines[#lines + 1] = table.concat(line)
  end
  local labels = {}
  for x, label in ipairs(figure.x.labels) do labels[x] = cell(label) end
  lines[#lines + 1] = right("+", margin + 2) .. ("-"):rep(#labels * (width + 1))
  lines[#lines + 1] = right("", margin + 2) .. table.concat(labels) .. " " .. figure.x.title
  lines[#lines + 1] = least and
    ("%s: %s %s %s"):format(figure.measure.title, brief(least), table.concat(SHADES), brief(most))
end

---@param figure sbl.Figure
---@param panel {series: sbl.Series[]}
---@param lines string[]
local function bars(figure, panel, lines)
  local least, most = ticks.extent(figure, panel)
  local names, marks = {}, {}
  for x, label in ipairs(figure.x.labels) do
    for _, series in ipairs(panel.series) do
      for _, mark in ipairs(series.marks) do
        if mark.x == x then
          names[#names + 1], marks[#marks + 1] = figure.legend and label .. ", " .. series.name or label, mark
        end
      end
    end
  end
  lines[#lines + 1] = ("%s by %s"):format(figure.y.title, figure.x.title)
  local margin = widest(names)
  for i, mark in ipairs(marks) do
    local text = mark.status
    if mark.value and least then
      local length = figure.y.log and share(mark.value, least / 2, most, true) or
        math.abs(mark.value) / math.max(most, -least, 1e-300)
      text = (mark.value < 0 and "░" or "█"):rep(math.floor(length * BAR_WIDTH + 0.5)) .. " " .. brief(mark.value) ..
        (mark.lo and mark.hi and (" (%s to %s)"):format(brief(mark.lo), brief(mark.hi)) or "")
    end
    lines[#lines + 1] = right(names[i], margin) .. " |" .. text
  end
end

---@param figure sbl.Figure
---@param column_of fun(x: number): integer
---@return string
local function x_labels(figure, column_of)
  local axis, line = figure.x, ""
  for i = 1, #(axis.labels or axis.values) do
    local label = axis.labels and axis.labels[i] or ticks.label(axis.values[i])
    local gap = column_of(axis.labels and i or axis.values[i]) - 1 - tables.width(line)
    if gap >= (i == 1 and 0 or 2) then line = line .. (" "):rep(gap) .. label end
  end
  return line
end

---@param figure sbl.Figure
---@param panel {series: sbl.Series[]}
---@param lines string[]
local function points(figure, panel, lines)
  local least, most = ticks.extent(figure, panel)
  if not least then return end
  local axis, canvas, legend = figure.x, {}, {}
  local first, last = axis.labels and 1 or axis.values[1], axis.labels and #axis.labels or axis.values[#axis.values]
  local function column_of(x) return 1 + math.floor(share(x, first, last, axis.log) * (WIDTH - 1) + 0.5) end
  local function row_of(y) return math.floor(share(y, least, most, figure.y.log) * (HEIGHT - 1) + 0.5) end
  local function draw_under(column, row, symbol)
    canvas[row * WIDTH + column] = canvas[row * WIDTH + column] or symbol
  end
  for _, series in ipairs(panel.series) do
    local symbol, previous = SYMBOLS[(series.style - 1) % #SYMBOLS + 1], nil
    legend[#legend + 1] = symbol .. " " .. series.name
    for _, mark in ipairs(series.marks) do
      local here = mark.value and {column = column_of(mark.x), row = row_of(mark.value)}
      if here then
        canvas[here.row * WIDTH + here.column] = symbol
        for row = row_of(mark.lo or mark.value), row_of(mark.hi or mark.value) do draw_under(here.column, row, "|") end
      end
      if here and previous and figure.kind == "line" then
        for column = previous.column + 1, here.column - 1 do
          local along = share(column, previous.column, here.column, false)
          draw_under(column, math.floor(previous.row + along * (here.row - previous.row) + 0.5), "·")
        end
      end
      previous = here
    end
  end
  local labels = {[row_of(least)] = brief(least), [row_of(most)] = brief(most)}
  local margin = widest({brief(least), brief(most)})
  lines[#lines + 1] = figure.y.title .. (figure.y.log and ", log scale" or "")
  for row = HEIGHT - 1, 0, -1 do
    local line = {right(labels[row] or "", margin) .. " |"}
    for column = 1, WIDTH do line[column + 1] = canvas[row * WIDTH + column] or " " end
    lines[#lines + 1] = table.concat(line)
  end
  lines[#lines + 1] = right("+", margin + 2) .. ("-"):rep(WIDTH)
  lines[#lines + 1] = right("", margin + 2) .. x_labels(figure, column_of) .. "  " .. axis.title
  lines[#lines + 1] = figure.legend and figure.legend .. ": " .. table.concat(legend, "   ")
end

local DRAW = {heatmap = heatmap, bar = bars, line = points, scatter = points}

---@param figure sbl.Figure
---@return string
return function(figure)
  local lines = {figure.options.title}
  for i, panel in ipairs(figure.panels) do
    if i > 1 then lines[#lines + 1] = "" end
    lines[#lines + 1] = panel.title
    DRAW[figure.kind](figure, panel, lines)
  end
  lines[#lines + 1] = figure.note
  for i, line in ipairs(lines) do lines[i] = display.printable(line):match("^.*%S") or "" end
  return table.concat(lines, "\n")
end
