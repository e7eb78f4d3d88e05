-- What the recipes share: their sweeps, and a summary over many inputs.
local aggregate = require("sbl.analysis.aggregate")
local check = require("sbl.check")
local collections = require("sbl.collections")
local defaults = require("sbl.study.defaults")
local endings = require("sbl.study.endings")
local files = require("sbl.files")
local findings = require("sbl.study.findings")
local grouping = require("sbl.analysis.grouping")
local native = require("sbl.native")
local normalize = require("sbl.analysis.normalize")
local results = require("sbl.results")
local sample = require("sbl.measure.sample")
local statistics = require("sbl.statistics")

local study = {is_ok = results.is_ok, TENSORS_HELP = "tensor files, or zipf:DIMS:NNZ",
  LEAST_CONFIDENCE = statistics.LEAST_CONFIDENCE,
  default = defaults.default, graphs = defaults.graphs, repeats = defaults.repeats,
  counts_sectors = defaults.counts_sectors, conclude = endings.conclude, report = endings.report, save = endings.save,
  enumerate = findings.enumerate, matters = findings.matters, fastest = findings.fastest,
  fastest_of_each = findings.fastest_of_each}

---@return string column by which cases are ranked
function study.cost()
  return study.counts_sectors() and "sectors" or "seconds"
end

---sbl.sweep, with `repeats` as it was typed. A value that was typed twice would spoil the summary, after all the work.
---@param options table
---@return sbl.Results
function study.sweep(options)
  local settled = collections.merged(check.type(options, "the options of sbl.study.sweep", "table"))
  settled.repeats = tonumber(options.repeats) or options.repeats
  if settled.repeats ~= "auto" then settled.within, settled.max_seconds = nil, nil end
  for _, axis in ipairs(type(options.axes) == "table" and options.axes or {}) do
    local name, values = next(type(axis) == "table" and axis or {})
    local is_seen = {}
    for _, value in ipairs(name and not next(axis, name) and type(values) == "table" and values or {}) do
      if is_seen[value] then check.fail("%s was given twice", grouping.describe({[name] = value}, {name})) end
      if value == value then is_seen[value] = true end
    end
  end
  return sbl.sweep(settled)
end

---The effects of some axes on the time, or on the emulator on the sectors.
---@param measured sbl.Results
---@param axes string[]?
---@return sbl.Results? effects nil if every case failed
function study.effects(measured, axes)
  return #measured:filter(results.is_ok) > 0 and measured:effects{column = study.cost(), axes = axes} or nil
end

---What matters, apart for each value of a column.
---@param measured sbl.Results
---@param group string
---@param axes string[]
---@return string
function study.matters_to_each(measured, group, axes)
  local clauses = {}
  for i, rows in ipairs(grouping.partition(measured, {group})) do
    local effects = study.effects(results.copy(measured, rows), axes)
    clauses[i] = ("for %s: %s"):format(grouping.describe(rows[1], {group}),
      effects and findings.matters(effects) or "every case failed")
  end
  return table.concat(clauses, ";\n")
end

---A row for each case. `relative` is the geometric mean over the inputs of its time divided by the
---baseline's on the same input. `seconds` and `iterations` are geometric means, and `error` the worst.
---@param measured sbl.Results of a sweep with inputs
---@param options {baseline: table|"best", within: string[]?} each group of `within` has its own baseline
---@return sbl.Results
function study.summarize(measured, options)
  check.options(check.type(options, "the options of summarize", "table"), "summarize", {"baseline", "within"})
  for _, name in ipairs(check.optional(options.within, "within", "table") or {}) do
    check.type(name, "a column of within", "string")
  end
  local keys = results.keys(results.check(measured, "what is summarized")) or {}
  if keys[1] ~= "input" then check.fail("summarize takes the results of a sweep with inputs") end
  if #measured == 0 then check.fail("there is no case to measure") end
  if not results.present(measured, {"seconds"})[1] then return measured end -- every row failed, and says why
  for _, rows in ipairs(grouping.partition(measured, keys)) do
    if rows[2] then check.fail("%s was given twice", grouping.describe(rows[1], keys)) end
  end
  local column = study.cost()
  if not results.present(measured, {column})[1] then
    check.fail("%s, and these cases have no counts", sample.EMULATED_TIMES)
  end
  local means = {"relative", "relative_lo", "relative_hi", "seconds", "setup_seconds", "iterations",
    "edges_per_second", "bandwidth", "of_ceiling"}
  if column == "sectors" then -- the reference and the vendor's libraries have no counts
    local counted = measured:filter(function(row) return row.sectors or not results.is_ok(row) end)
    if #counted < #measured then files.note("cases that have no counts, such as cuSPARSE's, are left out") end
    measured = counted
    means = {"relative", "sectors", "requests", "lanes_per_request", "iterations"}
  end
  local relative = normalize(measured,
    {column = column, within = collections.union({"input"}, options.within or {}), baseline = options.baseline})
  return aggregate(relative, {by = table.move(keys, 2, #keys, 1, {}), geomean = results.present(relative, means),
    max = results.present(relative, {"error", "peak_over_result"})})
end

---@return boolean
function study.on_gpu()
  return sbl.remember("on a GPU", function() return native.device_label() ~= "cpu" end)
end

---@param operation string
---@return string[] names of its kernels, but for the serial one
function study.kernels_but_the_reference(operation)
  return sbl.remember("kernels", function()
    local names = {}
    for _, name in ipairs(sbl.kernels(operation)) do names[#names + 1] = name ~= "reference" and name or nil end
    return names
  end)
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

return study
