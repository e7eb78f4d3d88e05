-- A study's conclusion, in words.
local check = require("sbl.check")
local display = require("sbl.display")
local grouping = require("sbl.analysis.grouping")
local results = require("sbl.results")
local statistics = require("sbl.statistics")

local findings = {}

local SLIGHT = 1.25 -- an effect that may be larger than this is not called absent

---"a takes 1, b 2 and c 3", in the order of the rows.
---@param rows sbl.Row[]
---@param describe fun(row: sbl.Row): string
---@return string
function findings.enumerate(rows, describe)
  local parts = {}
  for i, row in ipairs(rows) do parts[i] = describe(row) end
  local last = table.remove(parts)
  return #parts > 0 and table.concat(parts, ", ") .. " and " .. last or last or "nothing"
end

---@param ratio number
---@return string
local function times(ratio)
  return (ratio < 1.5 and "%.2f" or ratio < 10 and "%.1f" or "%.0f"):format(ratio)
end

---@param values sbl.Row[] of one axis
---@return string
local function plateau_text(values)
  local runs, count, doubt = {}, 0, 1
  for i, row in ipairs(values) do
    if row.plateau then
      local goes_on = type(row.value) == "number" and i > 1 and values[i - 1].plateau
      if not goes_on then runs[#runs + 1] = {} end
      table.insert(runs[#runs], display.cell(row.value))
      count, doubt = count + 1, math.max(doubt, row.relative_hi or math.huge)
    end
  end
  local parts = {}
  for _, run in ipairs(runs) do
    for _, text in ipairs(run[3] and {run[1] .. " to " .. run[#run]} or run) do parts[#parts + 1] = {text = text} end
  end
  return findings.enumerate(parts, function(part) return part.text end) ..
    (count == 1 and " is best" or doubt <= SLIGHT and " are equally good" or " cannot be told apart")
end

---@param values sbl.Row[] of one axis
---@return string
local function axis_text(values)
  local name, worst, bound, matters = display.printable(values[1].axis), 1, 1, false
  local compared, failed, unmatched, caveat = {}, {}, {}, ""
  for _, row in ipairs(values) do
    failed[#failed + 1] = (row.failed or 0) > 0 and row or nil
    unmatched[#unmatched + 1] = not row.relative and (row.failed or 0) == 0 and row or nil
    if row.relative then
      worst, bound = math.max(worst, row.relative), math.max(bound, row.relative_hi or math.huge)
      compared[#compared + 1], matters = row, matters or not row.plateau
    end
    if row.plateau and (row.failed or 0) > 0 then caveat = " where it runs" end
  end
  local function listed(rows) return findings.enumerate(rows, function(row) return display.cell(row.value) end) end
  local failures = #failed == #values and " (some cases failed)" or
    failed[1] and (" (cases failed at %s)"):format(listed(failed)) or ""
  if not compared[2] then return ("no two values of %s ran with all else equal%s"):format(name, failures) end
  if unmatched[1] then failures = ("%s (%s could not be compared)"):format(failures, listed(unmatched)) end
  if matters then
    return ("%s matters, up to %s times; %s%s%s"):format(name, times(worst), plateau_text(values), caveat, failures)
  end
  if compared[1].interacts then
    return ("%s matters only together with the input or another axis%s"):format(name, failures)
  end
  if bound <= SLIGHT then return ("%s does not matter (at most %s times)%s"):format(name, times(bound), failures) end
  return ("the samples cannot tell whether %s matters (it differs by %s times)%s"):format(name, times(worst), failures)
end

---@param effects sbl.Results
---@return string
function findings.matters(effects)
  results.check_columns(results.check(effects, "the effects"), {"axis", "value", "plateau"}, "their column")
  local clauses = {}
  for _, values in ipairs(grouping.partition(effects, {"axis"})) do
    clauses[#clauses + 1] = values[2] and axis_text(values) or nil
  end
  return clauses[1] and table.concat(clauses, "; ") or "nothing was varied"
end

---@param summary sbl.Results
---@param columns string[] those that name a case
---@param baseline string what `relative` is relative to
---@return string
function findings.fastest(summary, columns, baseline)
  columns = results.check_columns(results.check(summary, "the summary"), columns, "the column")
  check.type(baseline, "the baseline's name", "string")
  local ok = summary:filter(results.is_ok)
  if #ok == 0 then
    return "no case was measured on every input" .. ((summary[1] or {}).message and ": " .. summary[1].message or "")
  end
  local best, rivals = summary:best("relative"), #summary:ties("relative") - 1
  if #summary == 1 then return grouping.describe(best, columns) .. " is the only case" end
  if best.sectors then
    local equals = #ok:filter(function(row) return row.relative <= best.relative end) - 1
    return ("%s reaches the fewest sectors%s%s"):format(grouping.describe(best, columns),
      best.relative == 1 and "" or (", at %.3g times those of %s"):format(best.relative, baseline),
      equals > 0 and (" (as do %d of the other %d)"):format(equals, #ok - 1) or "")
  end
  local doubt = (best.confidence or 0) < statistics.LEAST_CONFIDENCE and
    "under 4 runs a case give no measure of the noise" or
    rivals == 0 and #ok:filter(function(row) return row.disturbed end) > 0 and "but disturbed samples prove nothing" or
    rivals == 0 and "clear of every other case" or ("within the noise of %d of the other %d"):format(rivals, #ok - 1)
  local ratio = best.relative == 1 and "" or (", at %.3g times the time of %s"):format(best.relative, baseline)
  local short = #ok:filter(function(row) return row.converged == false end)
  return ("%s is fastest%s (%s%s%s)"):format(grouping.describe(best, columns), ratio, doubt,
    #ok < #summary and ("; %d failed"):format(#summary - #ok) or "",
    short > 0 and ("; %d did not converge"):format(short) or "")
end

---@param summary sbl.Results
---@param group string a column, each of whose values has its own fastest case
---@param columns string[]
---@param baseline string
---@return string
function findings.fastest_of_each(summary, group, columns, baseline)
  check.choice(group, "the group", results.check(summary, "the summary").columns)
  local clauses = {}
  for i, rows in ipairs(grouping.partition(summary, {group})) do
    clauses[i] = ("for %s: %s"):format(grouping.describe(rows[1], {group}),
      findings.fastest(results.copy(summary, rows), columns, baseline))
  end
  return table.concat(clauses, ";\n")
end

return findings
