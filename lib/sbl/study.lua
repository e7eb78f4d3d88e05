-- What the recipes share: a summary over many inputs, and the way that they end.
local Sampler = require("sbl.measure.sampler")
local check = require("sbl.check")
local files = require("sbl.files")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local native = require("sbl.native")
local provenance = require("sbl.run.provenance")
local reshape = require("sbl.analysis.reshape")
local results = require("sbl.results")
local secrets = require("sbl.secrets")
local statistics = require("sbl.statistics")

local study = {is_ok = results.is_ok, TENSORS_HELP = "tensor files, or zipf:DIMS:NNZ"}

---@param rows sbl.Results
---@param wanted string[]
---@return string[] those that the rows have
local function present(rows, wanted)
  local has, found = {}, {}
  for _, name in ipairs(rows.columns) do has[name] = true end
  for _, name in ipairs(wanted) do found[#found + 1] = has[name] and name or nil end
  return found
end

---@param device string?
---@return boolean
local function is_emulator(device)
  return tostring(device):find("emulated GPU$") ~= nil
end

---A default for sbl.options. The emulator is slow, and its counts need no repeats. A resumed run keeps its own.
---@generic T
---@param usual T
---@param on_emulator T
---@return T
function study.default(usual, on_emulator)
  local is_resumed = host.out and native.file_kind(host.out .. "/run.json")
  local is_emulated = host.asks_for_emulator
  if is_resumed then is_emulated = is_emulator(provenance.read(host.out --[[@as string]]).info.device) end
  return is_emulated and on_emulator or usual
end

---Whether the cases are to be ranked by the sectors that they reach. The emulator's times mean nothing.
---@return boolean
function study.counts_sectors()
  return is_emulator(folder.device or native.device_label())
end

---The declaration of the inputs, for sbl.options.
---@param default string[]
---@return {default: string[], help: string}
function study.graphs(default)
  return {default = study.default(default, {"kron:7"}), help = "graph files, or kron:S, uniform:S or grid:N"}
end

---A row for each case. `relative` is the geometric mean over the inputs of its time divided by the
---baseline's on the same input. `seconds` and `iterations` are geometric means, and `error` the worst.
---@param measured sbl.Results of a sweep with inputs
---@param options {baseline: table|"best", within: string[]?} each group of `within` has its own baseline
---@return sbl.Results
function study.summarize(measured, options)
  if #measured == 0 then check.fail("there is no case to measure") end
  if not present(measured, {"seconds"})[1] then return measured end -- every row failed, and says why
  local keys = assert(results.keys(measured))
  for _, rows in ipairs((reshape.partition(measured, keys))) do
    if rows[2] then check.fail("%s was given twice", reshape.describe(rows[1], keys)) end
  end
  local column = study.counts_sectors() and present(measured, {"sectors"})[1] or "seconds"
  local means = {"relative", "relative_lo", "relative_hi", "seconds", "setup_seconds", "iterations",
    "edges_per_second", "bandwidth", "of_ceiling"}
  if column == "sectors" then -- the reference and the vendor's libraries have no counts
    measured = measured:filter(function(row) return row.sectors or not results.is_ok(row) end)
    means = {"relative", "sectors", "requests", "lanes_per_request", "iterations"}
  end
  local relative = reshape.normalize(measured,
    {column = column, within = results.union({"input"}, options.within or {}), baseline = options.baseline})
  return reshape.group(relative, {by = table.move(keys, 2, #keys, 1, {}), geomean = present(relative, means),
    max = present(relative, {"error"})})
end

---The fastest case of a summary, and how many others the samples cannot tell from it.
---@param summary sbl.Results
---@param columns string[] those that name a case
---@param baseline string what `relative` is relative to
---@return string
function study.fastest(summary, columns, baseline)
  local ok = summary:filter(results.is_ok)
  if #ok == 0 then
    return "no case was measured on every input" .. ((summary[1] or {}).message and ": " .. summary[1].message or "")
  end
  local best, rivals = summary:best("relative"), #summary:ties("relative") - 1
  if #summary == 1 then return reshape.describe(best, columns) .. " is the only case" end
  if best.sectors then
    local equals = #ok:filter(function(row) return row.relative <= best.relative end) - 1
    return ("%s reaches the fewest sectors%s%s"):format(reshape.describe(best, columns),
      best.relative == 1 and "" or (", at %.3g times those of %s"):format(best.relative, baseline),
      equals > 0 and (" (as do %d of the other %d)"):format(equals, #ok - 1) or "")
  end
  local doubt = (best.confidence or 0) < statistics.LEAST_CONFIDENCE and
    "under 4 runs a case give no measure of the noise" or
    rivals == 0 and #ok:filter(function(row) return row.disturbed end) > 0 and "but disturbed samples prove nothing" or
    rivals == 0 and "clear of every other case" or ("within the noise of %d of the other %d"):format(rivals, #ok - 1)
  local ratio = best.relative == 1 and "" or (", at %.3g times the time of %s"):format(best.relative, baseline)
  return ("%s is fastest%s (%s%s)"):format(reshape.describe(best, columns), ratio, doubt,
    #ok < #summary and ("; %d failed"):format(#summary - #ok) or "")
end

---@param summary sbl.Results
---@param group string a column, each of whose values has its own fastest case
---@param columns string[]
---@param baseline string
---@return string
function study.fastest_of_each(summary, group, columns, baseline)
  local clauses = {}
  for i, rows in ipairs((reshape.partition(summary, {group}))) do
    clauses[i] = ("for %s: %s"):format(reshape.describe(rows[1], {group}),
      study.fastest(results.copy(summary, rows), columns, baseline))
  end
  return table.concat(clauses, ";\n")
end

---@return boolean
function study.on_gpu()
  return sbl.remember("on a GPU", function() return native.device_label() ~= "cpu" end)
end

---Adds `of_ceiling`: each row's bandwidth as a share of the device's ceiling for reading.
---@param rows sbl.Results
---@return sbl.Results
function study.add_ceiling(rows)
  local ceiling = sbl.remember("read ceiling", function()
    local ok, outcome = pcall(sbl.bandwidth, {nruns = 3})
    if not ok and native.error_kind(outcome) ~= "oom" then error(outcome, 0) end
    return ok and outcome.bandwidth
  end)
  if not ceiling then files.note("of_ceiling is left out, since there is too little memory to measure the ceiling") end
  return ceiling and rows:derive("of_ceiling", function(row) return row.bandwidth and row.bandwidth / ceiling end) or
    rows
end

---"a takes 1, b 2 and c 3", in the order of the rows.
---@param rows sbl.Results
---@param describe fun(row: sbl.Row): string
---@return string
function study.enumerate(rows, describe)
  local parts = {}
  for i, row in ipairs(rows) do parts[i] = describe(row) end
  local last = table.remove(parts)
  return #parts > 0 and table.concat(parts, ", ") .. " and " .. last or last or "nothing"
end

---@param name string
---@param rows sbl.Results those that are drawn
---@param shown sbl.Results
---@param finding string
---@param plot sbl.PlotOptions
local function finish(name, rows, shown, finding, plot)
  finding = secrets.redact(finding) .. (Sampler.disturbed_rows == 0 and "" or
    ("\nThe run was disturbed by %s, in %d of its rows: measure it again on a quiet machine.")
    :format(Sampler.disturbance, Sampler.disturbed_rows))
  if not host.is_catching_up then native.write_file(folder.out("finding.txt"), finding .. "\n") end
  local can_draw = #rows:filter(results.is_ok) > 0
  plot.file = folder.out(name .. ".svg")
  if rows[1] then rows:plot(plot) end -- before anything is printed, in case nobody is reading
  print(shown)
  print("\n" .. finding .. "\n")
  plot.file = nil
  if can_draw then rows:plot(plot) end
end

---@class sbl.StudyEnding
---@field name string
---@field measured sbl.Results
---@field summary sbl.Results
---@field drawn sbl.Results? if not the summary
---@field plot sbl.PlotOptions
---@field finding string

---Ends a study of many inputs: it saves and prints the table, the figure and the finding.
---@param ending sbl.StudyEnding
function study.conclude(ending)
  local measured, summary = ending.measured, ending.summary
  local inputs, device = reshape.partition(measured, {"input"}), measured[#measured].device
  local scope = #inputs == 1 and "On " .. measured[1].input or ("By the geometric mean over %d inputs"):format(#inputs)
  for _, label in ipairs(present(summary, {"sectors"})[1] and {"ylabel", "zlabel"} or {}) do
    ending.plot[label] = ending.plot[label] and ending.plot[label]:gsub("^time", "sectors")
  end
  measured:save(folder.out(ending.name .. ".csv"))
  summary:save(folder.out(ending.name .. "-summary.csv"))
  finish(ending.name, ending.drawn or summary, summary,
    ("%s (%s), %s."):format(scope, device, ending.finding), ending.plot)
end

---The same for any other study. `shown` is printed in place of the rows.
---@param ending {name: string, rows: sbl.Results, shown: sbl.Results?, plot: sbl.PlotOptions, finding: string}
function study.report(ending)
  local finding = ("On %s, %s."):format(folder.device or native.device_label(), ending.finding)
  ending.rows:save(folder.out(ending.name .. ".csv"))
  finish(ending.name, ending.rows, ending.shown or ending.rows, finding, ending.plot)
end

---Only saves the table and the figure, which is of `drawn` if that is given.
---@param ending {name: string, rows: sbl.Results, drawn: sbl.Results?, plot: sbl.PlotOptions?}
function study.save(ending)
  ending.rows:save(folder.out(ending.name .. ".csv"))
  if not ending.plot or not ending.rows[1] then return end
  ending.plot.file = folder.out(ending.name .. ".svg")
  local drawn = ending.drawn or ending.rows
  drawn:plot(ending.plot)
end

return study
