-- a:spy, a picture of where an array's entries are. Each mark is a cell of a grid laid over it.
local Script = require("sbl.figure.script")
local check = require("sbl.check")
local gnuplot = require("sbl.figure.gnuplot")
local native = require("sbl.native")

local BRAILLE_DOTS = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
local LEAST_ASPECT = 0.25 -- so that a very flat array still shows

---@param array sbl.Array
---@param resolution integer
---@return integer[][] counts
local function count_cells(array, resolution)
  local shape, grid = array.shape, {}
  for side = 1, 2 do
    local share = math.max(shape[side] / math.max(shape[1], shape[2]), LEAST_ASPECT)
    grid[side] = math.min(shape[side], math.ceil(resolution * share))
  end
  local counts <close> = native.count_cells(array, grid)
  return counts:totable()
end

---@param counts integer[][]
---@return string
local function as_text(counts)
  local width = (#counts[1] + 1) // 2
  local lines = {"┌" .. ("─"):rep(width) .. "┐"}
  for top = 0, #counts - 1, 4 do
    local characters = {}
    for left = 0, #counts[1] - 1, 2 do
      local code = 0x2800
      for down, dots in ipairs(BRAILLE_DOTS) do
        for across, dot in ipairs(dots) do
          if ((counts[top + down] or {})[left + across] or 0) > 0 then code = code | dot end
        end
      end
      characters[#characters + 1] = utf8.char(code)
    end
    lines[#lines + 1] = "│" .. table.concat(characters) .. "│"
  end
  lines[#lines + 1] = "└" .. ("─"):rep(width) .. "┘"
  return table.concat(lines, "\n")
end

---A fuller cell is darker, on a log scale.
---@param shape integer[]
---@param counts integer[][]
---@param title string
---@param source string
---@return string commands
---@return string data
local function as_script(shape, counts, title, source)
  local height, width, lines = shape[1] / #counts, shape[2] / #counts[1], {"# column, row, share that is filled"}
  local function extent(cell, size) return math.ceil(cell * size - 1e-9) - math.ceil((cell - 1) * size - 1e-9) end
  local least, most = 1, 0
  for i, row in ipairs(counts) do
    for j, count in ipairs(row) do
      if count > 0 then
        local share = count / extent(i, height) / extent(j, width)
        least, most = math.min(least, share), math.max(most, share)
        lines[#lines + 1] = ("%.10g %.10g %.4g"):format((j - 0.5) * width + 0.5, (i - 0.5) * height + 0.5, share)
      end
    end
  end
  local function ticks(length, cells) -- a short side has room only for its ends
    return (length <= 4 or 2 * cells < math.max(#counts, #counts[1])) and ("(1, %d)"):format(length) or
      length <= 10 and "1" or "autofreq"
  end
  most = math.max(most, least)
  local commands = {
    "set encoding utf8", "set title " .. Script.quote(title), "set xlabel 'column'", "set ylabel 'row'",
    ("set xrange [0.5:%d.5]"):format(shape[2]), ("set yrange [%d.5:0.5]"):format(shape[1]),
    "set tics nomirror out scale 0.6", "set xtics " .. ticks(shape[2], #counts[1]), "set ytics " ..
      ticks(shape[1], #counts),
    ("set size ratio %.4g"):format(math.min(math.max(#counts / #counts[1], LEAST_ASPECT), 1 / LEAST_ASPECT)),
    "set border front", "unset colorbox",
    "set palette defined (0 '#9ecae1', 1 '#08306b')",
    ("set cbrange [%.4g:%.4g]"):format(math.log(math.min(least, most / 8)), math.log(most)),
    ("plot %s using 1:2:(%.10g):(%.10g):(log($3)) with boxxyerror fillstyle solid 1 noborder palette notitle%s")
      :format(source, width / 2, height / 2, #lines == 1 and ", NaN notitle" or ""),
  }
  return table.concat(commands, "\n") .. "\n", table.concat(lines, "\n") .. "\n"
end

---@param array sbl.Array
---@param options sbl.SpyOptions?
---@return string? path
return function(array, options)
  check.options(options, "spy", {"file", "title", "resolution"})
  options = options or {}
  check.optional_fields(options, "string", {"file", "title"})
  local shape = array.shape
  if #shape ~= 2 or shape[1] == 0 or shape[2] == 0 then check.fail("spy needs a 2-D array that has elements") end
  if options.file then gnuplot.check_path(options.file) end
  local resolution = check.integer(options.resolution or (options.file and 200 or 96), "resolution", 1, 2048)
  local counts = count_cells(array, resolution)
  local title = options.title or ("%d x %d%s"):format(shape[1], shape[2],
    array.stype == "dense" and "" or (", %d entries"):format(array.nnz))
  if not options.file then
    print(title .. "\n" .. as_text(counts))
    return nil
  end
  local layout = {width = 5.4, height = 1.2 + 4.2 * math.min(math.max(#counts / #counts[1], LEAST_ASPECT), 1),
    points = 10}
  return gnuplot.draw(options.file, layout, function(source) return as_script(shape, counts, title, source) end)
end
