-- A figure's file, with the script and the data that draw it again.
local Script = require("sbl.figure.script")
local check = require("sbl.check")
local files = require("sbl.files")
local layout_of = require("sbl.figure.layout")
local native = require("sbl.native")
local processes = require("sbl.processes")
local secrets = require("sbl.secrets")

local gnuplot = {}

local PNG_DPI = 200
local SVG_DPI = 96

---@param format string
---@param width number in inches
---@param height number
---@param points number
---@return string
local function terminal(format, width, height, points)
  local dpi = format == "png" and PNG_DPI or SVG_DPI
  local pixels = ("%.0f, %.0f"):format(width * dpi, height * dpi)
  local settings = {
    svg = ("svg size %s font 'Helvetica,%g' background rgb 'white'"):format(pixels, points * SVG_DPI / 72),
    pdf = ("pdfcairo size %gin, %gin font 'Helvetica,%g' fontscale 0.75"):format(width, height, points),
    png = ("pngcairo size %s font 'Helvetica,%g' fontscale %g linewidth 2 pointscale 2 dashlength 2")
      :format(pixels, points, PNG_DPI / 96),
  }
  return ("set terminal %s noenhanced\nset key spacing %g\n"):format(settings[format], format == "svg" and 1 or 1.3)
end

---NAME.gp, unless that belongs to something else, such as NAME.pdf beside NAME.svg.
---@param folder string
---@param name string
---@param first_line string
---@return string stem
local function script_stem(folder, name, first_line)
  local stem = name:match("^(.*)%.")
  local script = folder .. stem .. ".gp"
  if native.file_kind(script) then return files.read(script):sub(1, #first_line) == first_line and stem or name end
  return native.file_kind(folder .. stem .. ".dat") and name or stem
end

---Takes the picture from gnuplot's output, so that its file appears whole or not at all.
---@param commands string
---@param folder string
---@return string? picture nil if gnuplot cannot be started
---@return string? reason
local function run(commands, folder)
  local status, messages, picture = processes.run({"gnuplot", "--default-settings", "/dev/stdin"}, commands,
    {folder = folder .. "."})
  if status == nil then return nil, messages end
  if status ~= 0 then native.raise("io", "gnuplot failed: " .. (messages:match("%S.*%S") or "")) end
  return picture
end

---@param name string
---@return string
local function first_line_for(name)
  return ("# Run gnuplot on this file, in its folder, to draw %s\n"):format(name)
end

---@param path string
function gnuplot.check_path(path)
  check.choice(files.extension(path), "the figure's extension", {"svg", "pdf", "png"})
  local name = path:match("[^/]*$")
  if name:find("%c") then check.fail("a figure's name cannot hold a control character: %q", name) end
end

---An earlier figure of sbl's at this path would pass for the one that could not be drawn.
---@param path string
function gnuplot.remove(path)
  local folder, name = path:match("^(.-)([^/]*)$")
  local stem = folder .. script_stem(folder, name, first_line_for(name))
  if native.file_kind(stem .. ".gp") ~= "file" then return end
  for _, file in ipairs({path, stem .. ".dat", stem .. ".gp"}) do os.remove(file) end
end

---Without gnuplot, the script and its data are left all the same.
---@param path string
---@param layout {width: number, height: number, points: number}
---@param build fun(source: string): string, string gives the commands and the data, which they find at `source`
---@return string? path nil if there was no gnuplot to draw it
function gnuplot.draw(path, layout, build)
  local folder, name = path:match("^(.-)([^/]*)$")
  local first_line = first_line_for(name)
  local stem = script_stem(folder, name, first_line)
  -- The ./ keeps gnuplot from running a name that starts with < or | as a command.
  local commands, data = build(Script.quote_path("./" .. stem .. ".dat"))
  local set_terminal = terminal(files.extension(name), layout.width, layout.height, layout.points)
  commands = secrets.redact(commands)
  if native.file_kind(path) == "file" then os.remove(path) end
  native.write_file(folder .. stem .. ".dat", data)
  native.write_file(folder .. stem .. ".gp",
    first_line .. set_terminal .. "set output " .. Script.quote_path("./" .. name) .. "\n" .. commands)
  local picture, reason = run(set_terminal .. commands, folder)
  if not picture then
    io.stderr:write(("sbl: cannot start gnuplot (%s), so %s was not drawn; %s.gp draws it\n")
      :format(reason, path, folder .. stem))
    return nil
  end
  native.write_file(path, picture)
  return path
end

---@param figure sbl.Figure
---@param path string
---@return string? path
function gnuplot.write(figure, path)
  local layout = layout_of(figure)
  local font_scale = files.extension(path) == "svg" and SVG_DPI / 72 or 1
  return gnuplot.draw(path, layout, function(source) return Script.build(figure, source, layout, font_scale) end)
end

return gnuplot
