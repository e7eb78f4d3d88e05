-- The tables that sbl.tune gives, from its samples. A run's folder can be read without its script.
local Space = require("sbl.tune.space")
local axes = require("sbl.measure.axes")
local collections = require("sbl.collections")
local display = require("sbl.display")
local grouping = require("sbl.analysis.grouping")
local journal = require("sbl.run.journal")
local results = require("sbl.results")
local sample = require("sbl.measure.sample")
local statistics = require("sbl.statistics")

---@class sbl.Setting: sbl.Trial, sbl.Runner
---@field cases sbl.Case[] one for each input

local outcome = {}

---@param definition table
---@param recorded sbl.RecordedCall
---@param space sbl.Space
---@param choice integer[]
---@param values {axes: table[], inputs: any[]?} what the labels stand for
---@return sbl.Setting
function outcome.setting(definition, recorded, space, choice, values)
  local setting, copies = {choice = choice, cases = {}, scores = {}}, {}
  for position = 1, definition.inputs and #definition.inputs or 1 do
    local label = definition.inputs and definition.inputs[position]
    local checksum = (journal.input(recorded, label) or {}).checksum
    local labels = space:point(definition.axes, choice, label)
    local plain = journal.key(checksum, labels)
    copies[plain] = (copies[plain] or 0) + 1
    local key = journal.key(checksum, labels, copies[plain] > 1 and copies[plain] or nil)
    setting.cases[position] = {key = key, samples = recorded.samples[key] or {}, choice = choice, position = position,
      point = space:point(values.axes, choice, values.inputs and values.inputs[position])}
  end
  return setting
end

---@param definition table
---@param recorded sbl.RecordedCall
---@param space sbl.Space
---@param values {axes: table[], inputs: any[]?}
---@return sbl.Setting[] those in the journal, in the order in which they were tried
function outcome.recorded_settings(definition, recorded, space, values)
  local settings, is_seen = {}, {}
  for _, probed in ipairs(recorded.points) do
    local choice = space:choice_of(probed.point)
    if choice and not is_seen[table.concat(choice, " ")] and #settings < definition.budget then
      is_seen[table.concat(choice, " ")] = true
      settings[#settings + 1] = outcome.setting(definition, recorded, space, choice, values)
    end
  end
  return settings
end

---A finalist's first sample is why it was chosen, and so is likely to be lucky. Its row leaves that out.
---@param case sbl.Case
---@param objective string
---@return sbl.Row
local function row_of(case, objective)
  local count = sample.count(case)
  local fresh = count > 1 and table.move(case.samples, 2, count, 1, {}) or {case.samples[1]}
  local row, sorted = sample.row({point = case.point, samples = fresh}, math.max(#fresh, 1)), {}
  if row.status ~= "ok" then return row end
  for i, taken in ipairs(fresh) do sorted[i] = taken.values[objective] end
  table.sort(sorted)
  statistics.set_median(row, objective, sorted)
  row.samples, row.finalist = #fresh, count > 1
  return row
end

---@param definition table
---@param settings sbl.Setting[]
---@return sbl.Results probes
function outcome.probes(definition, settings)
  local keys, rows, case_of = axes.check(definition.axes, definition.inputs ~= nil), {}, {}
  for _, setting in ipairs(settings) do
    for _, case in ipairs(setting.cases) do
      local row = case.samples[1] and row_of(case, definition.objective)
      if row then rows[#rows + 1], case_of[row] = row, case end
    end
  end
  return results.measured(rows, collections.union({definition.inputs and "input"}, keys), {"status", "device"}, case_of)
end

---@param definition table
---@param probes sbl.Results
---@param finalists sbl.Setting[] none of which has failed
---@return sbl.Tuning
function outcome.conclude(definition, probes, finalists)
  local objective, is_final, keys = definition.objective, {}, axes.check(definition.axes, false)
  for _, setting in ipairs(finalists) do
    for _, case in ipairs(setting.cases) do is_final[case.point] = true end
  end
  local rows = probes:filter(function(row) return is_final[results.point_of(probes, row)] end)
  local how = {max = definition.max}
  local found = {best = rows:best(objective, how), tied = rows:ties(objective, how), probes = probes}
  local losses, columns = {}, collections.union({"input", objective, "loss"}, keys)
  for i, members in ipairs(definition.inputs and grouping.partition(rows, {"input"}) or {}) do
    local chosen = grouping.matches({found.best}, members, keys)[1][1]
    local own = assert(grouping.extreme_row(members, objective, definition.max))
    local worse, better = math.max(chosen[objective], own[objective]), math.min(chosen[objective], own[objective])
    losses[i] = {input = chosen.input, [objective] = chosen[objective], loss = better > 0 and worse / better or nil}
    for j, name in ipairs(keys) do losses[i]["best_" .. name], columns[3 + j] = own[name], "best_" .. name end
  end
  found.losses = losses[1] and results.new(losses, columns)
  return setmetatable(found, {__tostring = function()
    return ("%s: %s = %s, tied with %d more, after %d probes"):format(grouping.describe(found.best, keys),
      display.printable(objective), display.cell(found.best[objective]), #found.tied - 1, #probes)
  end})
end

---@param recorded sbl.RecordedCall
---@return sbl.Results
function outcome.read(recorded)
  local definition = recorded.definition --[[@as table]]
  return outcome.probes(definition,
    outcome.recorded_settings(definition, recorded, Space.new(definition.axes), definition.shown or definition))
end

return outcome
