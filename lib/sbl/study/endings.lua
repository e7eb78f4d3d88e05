-- How a study ends: it saves its tables, its finding and its figure, and prints what fits on a screen.
local Sampler = require("sbl.measure.sampler")
local check = require("sbl.check")
local collections = require("sbl.collections")
local defaults = require("sbl.study.defaults")
local folder = require("sbl.run.folder")
local grouping = require("sbl.analysis.grouping")
local host = require("sbl.host")
local native = require("sbl.native")
local results = require("sbl.results")
local screen = require("sbl.study.screen")
local secrets = require("sbl.secrets")

local endings = {}

local present = results.present

---@param ending {name: string, plot: sbl.PlotOptions, finding: string}
---@param call string
---@param names string[] of its other fields, which are results
---@param required integer how many of those, from the first, must be given
local function check_ending(ending, call, names, required)
  check.options(check.type(ending, "the options of " .. call, "table"), call,
    collections.union({"name", "plot", "finding"}, names))
  check.type(ending.name, "name", "string")
  check.type(ending.finding, "finding", "string")
  check.type(ending.plot, "plot", "table")
  for place, name in ipairs(names) do
    if ending[name] ~= nil or place <= required then results.check(ending[name], name) end
  end
end

---@param ending {name: string, plot: sbl.PlotOptions}
---@param rows sbl.Results those that are drawn
---@param shown sbl.Results
---@param finding string
---@param table_file string
local function finish(ending, rows, shown, finding, table_file)
  local plot, figure_file = ending.plot, ending.name .. ".svg"
  finding = secrets.redact(finding) .. (Sampler.disturbed_rows == 0 and "" or
    ("\nThe run was disturbed by %s, in %d of its rows: measure it again on a quiet machine.")
    :format(Sampler.disturbance, Sampler.disturbed_rows))
  if defaults.counts_sectors() and present(rows, {"seconds"})[1] then
    finding = finding .. "\nThe emulator's times mean nothing, and nor does any finding that rests on them."
  end
  finding = screen.wrapped(finding)
  if not host.is_catching_up then native.write_file(folder.out("finding.txt"), finding .. "\n") end
  plot.file = folder.out(figure_file)
  if rows[1] then rows:plot(plot) end -- before anything is printed, in case nobody is reading
  print(finding .. "\n\n" .. screen.table(shown, table_file) .. "\n")
  plot.file = nil
  screen.draw(rows, plot, figure_file)
end

---@param ending sbl.StudyEnding
function endings.conclude(ending)
  check_ending(ending, "conclude", {"measured", "summary", "effects", "drawn"}, 2)
  local measured, summary = ending.measured, ending.summary
  if not measured[1] then check.fail("there is no case to conclude from") end
  local inputs, device = grouping.partition(measured, {"input"}), measured[#measured].device
  local scope = #inputs == 1 and "On " .. tostring(measured[1].input) or
    ("By the geometric mean over %d inputs"):format(#inputs)
  if present(summary, {"sectors"})[1] then device = device .. ", counting sectors" end
  for _, label in ipairs(present(summary, {"sectors"})[1] and {"ylabel", "zlabel"} or {}) do
    ending.plot[label] = ending.plot[label] and ending.plot[label]:gsub("^time", "sectors")
  end
  measured:save(folder.out(ending.name .. ".csv"))
  summary:save(folder.out(ending.name .. "-summary.csv"))
  if ending.effects then ending.effects:save(folder.out(ending.name .. "-effects.csv")) end
  local brief = present(summary, collections.union(results.keys(measured) or summary.columns,
    {"status", "relative", "relative_lo", "relative_hi", "seconds", "sectors", "iterations", "of_ceiling",
      "peak_over_result"}))
  finish(ending, ending.drawn or summary, ending.effects or summary:select(brief),
    ("%s (%s), %s."):format(scope, device, ending.finding), ending.name .. "-summary.csv")
end

---@param ending sbl.ReportEnding
function endings.report(ending)
  check_ending(ending, "report", {"rows", "shown", "drawn"}, 1)
  local finding = ("On %s, %s."):format(folder.device or native.device_label(), ending.finding)
  ending.rows:save(folder.out(ending.name .. ".csv"))
  finish(ending, ending.drawn or ending.rows, ending.shown or ending.rows, finding, ending.name .. ".csv")
end

---Only saves the table and the figure, which is of `drawn` if that is given.
---@param ending {name: string, rows: sbl.Results, drawn: sbl.Results?, plot: sbl.PlotOptions?}
function endings.save(ending)
  ending.rows:save(folder.out(ending.name .. ".csv"))
  if not ending.plot or not ending.rows[1] then return end
  ending.plot.file = folder.out(ending.name .. ".svg")
  local drawn = ending.drawn or ending.rows
  drawn:plot(ending.plot)
end

return endings
