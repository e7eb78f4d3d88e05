-- A figure as text. It needs neither gnuplot nor colour, so it also reads well in a log.
local display = require("sbl.display")
local tables = require("sbl.analysis.tables")
local ticks = require("sbl.figure.ticks")

local SHADES = {"·", "░", "▒", "▓", "█"}
local SYMBOLS = {"o", "+", "x", "*", "#", "@", "%", "&"}
local WIDTH, HEIGHT, BAR_WIDTH = 64, 16, 44
local brief, widest = ticks.brief, tables.widest

---@param text string
---@param width integer
---@return string
local function right(text, width)
  return (" "):rep(width - tables.width(text)) .. text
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
---@param panel sbl.Panel
---@param lines string[]
local function heatmap(figure, panel, lines)
  local least, most = panel.least, panel.most or 0
  local cells, width = {}, widest(figure.x.labels)
  for _, mark in ipairs(panel.series[1].marks) do
    local text = mark.status or ""
    if mark.value and least then
      local shade = math.min(#SHADES, 1 + math.floor(share(mark.value, least, most, figure.measure.log) * #SHADES))
      text = SHADES[shade]:rep(2) .. brief(mark.value) .. (mark == panel.best and "*" or "")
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
    ("%s: %s %s %s%s"):format(figure.measure.title, brief(least), table.concat(SHADES), brief(most),
      panel.best and (figure.options.best == "min" and "; * is the least" or "; * is the greatest") or "")
end

---@param figure sbl.Figure
---@param mark sbl.Mark
---@param least number
---@param most number
---@return string
local function bar(figure, mark, least, most)
  local function length(value)
    return math.floor(0.5 + BAR_WIDTH * (figure.y.log and share(value, least / 2, most, true) or
      math.abs(value) / math.max(most, -least, 1e-300)))
  end
  local cells, value = {}, mark.value --[[@as number]]
  local line = figure.reference and math.max(1, length(figure.reference))
  for i = 1, math.max(length(value), line or 0) do
    cells[i] = i == line and "┊" or i > length(value) and " " or value < 0 and "░" or "█"
  end
  return table.concat(cells) .. " " .. brief(value) ..
    (mark.lo and mark.hi and (" (%s to %s)"):format(brief(mark.lo), brief(mark.hi)) or "")
end

---@param figure sbl.Figure
---@param mark sbl.Mark
---@param least number
---@param most number
---@return string
local function box(figure, mark, least, most)
  local cells, spread = {}, assert(mark.box)
  local function place(value) return 1 + math.floor(share(value, least, most, figure.y.log) * (BAR_WIDTH - 1) + 0.5) end
  local function draw(from, to, symbol)
    for i = place(from), place(to) do cells[i] = symbol end
  end
  for i = 1, BAR_WIDTH do cells[i] = " " end
  if figure.reference then draw(figure.reference, figure.reference, "┊") end
  for _, value in ipairs(spread.outliers) do draw(value, value, "o") end
  draw(mark.lo, mark.hi, "-")
  draw(spread.q1, spread.q3, "▒")
  draw(mark.value, mark.value, "█")
  return ("%s %s (%s to %s, n = %d)"):format(table.concat(cells), brief(mark.value), brief(spread.q1), brief(spread.q3),
    spread.count)
end

---@param figure sbl.Figure
---@param panel sbl.Panel
---@param lines string[]
local function bars(figure, panel, lines)
  local least, most = panel.least, panel.most or 0
  local names, marks = {}, {}
  for x, label in ipairs(figure.x.labels) do
    for _, series in ipairs(panel.series) do
      for _, mark in ipairs(series.marks) do
        if mark.x == x then
          names[#names + 1], marks[#marks + 1] = series.name ~= "" and label .. ", " .. series.name or label, mark
        end
      end
    end
  end
  lines[#lines + 1] = ("%s by %s%s"):format(figure.y.title, figure.x.title,
    figure.kind == "box" and ": median (quartiles)" or "")
  local margin = widest(names)
  for i, mark in ipairs(marks) do
    local text = mark.value and least and (mark.box and box or bar)(figure, mark, least, most) or mark.status
    lines[#lines + 1] = right(names[i], margin) .. " |" .. text
  end
end

---@param figure sbl.Figure
---@param column_of fun(x: number): integer
---@return string
local function x_labels(figure, column_of)
  local axis, line = figure.x, ""
  local labels = axis.labels or axis.is_doubling and ticks.labels(axis.values, 2)
  for i = 1, #(labels or axis.values) do
    local label = labels and labels[i] or ticks.label(axis.values[i])
    local gap = column_of(axis.labels and i or axis.values[i]) - 1 - tables.width(line)
    if gap >= (i == 1 and 0 or 2) then line = line .. (" "):rep(gap) .. label end
  end
  return line
end

---@param figure sbl.Figure
---@param panel sbl.Panel
---@param lines string[]
local function points(figure, panel, lines)
  local least, most = panel.least, panel.most or 0
  if not least then return end
  local axis, canvas, legend, start = figure.x, {}, {}, #lines + 1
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
  if figure.reference then
    for column = 1, WIDTH do draw_under(column, row_of(figure.reference), "┄") end
  end
  local margin = widest({brief(least), brief(most)})
  lines[#lines + 1] = figure.y.title .. (figure.y.log and ", log scale" or "")
  for row = HEIGHT - 1, 0, -1 do
    local line = {right(labels[row] or "", margin) .. " |"}
    for column = 1, WIDTH do line[column + 1] = canvas[row * WIDTH + column] or " " end
    lines[#lines + 1] = table.concat(line)
  end
  lines[#lines + 1] = right("+", margin + 2) .. ("-"):rep(WIDTH)
  lines[#lines + 1] = right("", margin + 2) .. x_labels(figure, column_of) .. "  " .. axis.title
  if figure.legend then
    table.insert(lines, figure.options.legend_at == "top" and start or #lines + 1,
      figure.legend .. ": " .. table.concat(legend, "   "))
  end
end

local DRAW = {heatmap = heatmap, bar = bars, box = bars, line = points, scatter = points}

---@param figure sbl.Figure
---@return string
return function(figure)
  local lines = {figure.options.title}
  for i, panel in ipairs(figure.panels) do
    if i > 1 then lines[#lines + 1] = "" end
    lines[#lines + 1] = panel.title
    DRAW[figure.kind](figure, panel, lines)
  end
  lines[#lines + 1] = figure.reference and "The dotted line is at " .. brief(figure.reference)
  lines[#lines + 1] = figure.note
  for i, line in ipairs(lines) do lines[i] = display.printable(line):match("^.*%S") or "" end
  return table.concat(lines, "\n")
end
