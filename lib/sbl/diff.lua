-- sbl diff: two runs side by side.
local archive = require("sbl.run.archive")
local collections = require("sbl.collections")
local display = require("sbl.display")
local grouping = require("sbl.analysis.grouping")
local provenance = require("sbl.run.provenance")
local results = require("sbl.results")
local sample = require("sbl.measure.sample")
local statistics = require("sbl.statistics")

local diff = {}

-- A run's samples share one process and one spell of the machine, so they do not show how far two runs of the same
-- work differ. On a shared host that is often by half.
local MARGIN = 1.5
local VERDICTS = {"faster", "slower", "unclear", "failed", "only in old", "only in new"}

---@param run sbl.Archive
---@return table<string, any>
local function environment(run)
  local facts = provenance.facts(run.provenance)
  for name, file in pairs(run.files) do facts["checksum of " .. name] = file.checksum end
  for path, checksum in pairs(archive.input_checksums(run.calls)) do facts["checksum of " .. path] = checksum end
  return facts
end

---@param old sbl.Archive
---@param new sbl.Archive
---@return string
local function environment_text(old, new)
  local before, after, rows = environment(old), environment(new), {}
  local names = collections.union(collections.sorted_keys(before), collections.sorted_keys(after))
  local function has_moved(name, here, there)
    for other, value in pairs(name:find("^checksum of ") and not there[name] and there or {}) do
      if value == here[name] and other:find("^checksum of ") then return true end
    end
    return false
  end
  for _, name in ipairs(names) do
    if before[name] ~= after[name] and not has_moved(name, before, after) and not has_moved(name, after, before) then
      rows[#rows + 1] = {changed = name, old = display.cell(before[name]), new = display.cell(after[name])}
    end
  end
  if not rows[1] then return "Nothing changed in the environment." end
  return tostring(results.new(rows, {"changed", "old", "new"}))
end

---@param old sbl.Row?
---@param new sbl.Row?
---@return string
local function verdict(old, new)
  if not (old and new) then return old and "only in old" or "only in new" end
  if not (results.is_ok(old) and results.is_ok(new)) then return "failed" end
  if math.min(old.confidence or 0, new.confidence or 0) < statistics.LEAST_CONFIDENCE or old.disturbed or
    new.disturbed or sample.is_emulated(old) or sample.is_emulated(new) or not results.are_comparable(old, new) then
    return "unclear"
  end
  local function is_ahead(a, b) return MARGIN * a.seconds_hi < (b.seconds_min or b.seconds_lo) end
  return is_ahead(new, old) and "faster" or is_ahead(old, new) and "slower" or "unclear"
end

---@param row sbl.Row?
---@return number|string|nil
local function outcome(row)
  if row and sample.is_emulated(row) and results.is_ok(row) then return "emulated" end
  return row and (results.is_ok(row) and row.seconds or row.status)
end

---@param call sbl.ArchivedCall
---@param keys string[]
---@return fun(row: sbl.Row): string key in which a file goes by its content
local function keying(call, keys)
  local checksums = archive.input_checksums({call})
  return function(row)
    local content = checksums[row.input] and "checksum " .. checksums[row.input]
    return grouping.key(setmetatable({input = content}, {__index = row}), keys)
  end
end

---Pairs rows on the columns that name a point. A point that a sweep has twice pairs in order.
---@param old_call sbl.ArchivedCall
---@param new_call sbl.ArchivedCall
---@return sbl.Results
local function side_by_side(old_call, new_call)
  local before, after = old_call.results(), new_call.results()
  local keys = collections.union(results.keys(before) or {}, results.keys(after) or {})
  local old_key, new_key, partners = keying(old_call, keys), keying(new_call, keys), {}
  for _, new in ipairs(after) do
    local key = new_key(new)
    partners[key] = partners[key] or {}
    table.insert(partners[key], new)
  end
  local rows, is_paired = {}, {}
  local function add(old, new)
    local row = {old_seconds = outcome(old), new_seconds = outcome(new), verdict = verdict(old, new)}
    if type(row.old_seconds) == "number" and type(row.new_seconds) == "number" then
      row.speedup = old.seconds == new.seconds and 1 or old.seconds / new.seconds
    end
    for _, key in ipairs(keys) do row[key] = (old or new)[key] end
    rows[#rows + 1], is_paired[new or rows] = row, true
  end
  for _, old in ipairs(before) do add(old, table.remove(partners[old_key(old)] or {}, 1)) end
  for _, new in ipairs(after) do
    if not is_paired[new] then add(nil, new) end
  end
  return results.new(rows, collections.union(keys, {"old_seconds", "new_seconds", "speedup", "verdict"}))
end

---@param compared sbl.Results
---@return string
local function summary(compared)
  local counts, parts, speedups = {}, {}, {}
  for _, row in ipairs(compared) do
    counts[row.verdict] = (counts[row.verdict] or 0) + 1
    speedups[#speedups + 1] = row.speedup or nil
  end
  for _, name in ipairs(VERDICTS) do parts[#parts + 1] = counts[name] and counts[name] .. " " .. name end
  if not speedups[1] then return table.concat(parts, ", ") .. "." end
  return ("%s. The geometric mean of the speedup is %.3g, over the %d of %d points that both runs timed.")
    :format(table.concat(parts, ", "), statistics.geomean(speedups), #speedups, #compared)
end

---@param old sbl.ArchivedCall?
---@param new sbl.ArchivedCall?
---@return string
local function call_text(old, new)
  if not (old and new) then return old and "only in old" or "only in new" end
  if old.kind ~= new.kind then return ("a %s in old, and a %s in new"):format(old.kind, new.kind) end
  if old.kind == "bisect" then return ("old: %s\nnew: %s"):format(archive.boundary(old), archive.boundary(new)) end
  local compared = side_by_side(old, new)
  return tostring(compared) .. "\n" .. summary(compared)
end

---@param old_path string
---@param new_path string
---@return string
function diff.text(old_path, new_path)
  local old, new = archive.open(old_path), archive.open(new_path)
  local sections, names = {environment_text(old, new)}, {}
  for _, run in ipairs({old, new}) do
    for _, call in ipairs(run.calls) do names[#names + 1] = call.name end
  end
  for _, name in ipairs(collections.union(names)) do
    sections[#sections + 1] = display.printable(name) .. "\n" .. call_text(old.by_name[name], new.by_name[name])
  end
  return table.concat(sections, "\n\n")
end

return diff
