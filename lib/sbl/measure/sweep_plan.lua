-- The cases of a sweep and its table, from its definition and the journal. It measures nothing, so a
-- run's folder can be read without its script.
local axes = require("sbl.measure.axes")
local collections = require("sbl.collections")
local journal = require("sbl.run.journal")
local race = require("sbl.measure.race")
local results = require("sbl.results")
local sample = require("sbl.measure.sample")

---@class sbl.SweepDefinition with a fingerprint in place of each value that JSON cannot hold
---@field axes table<string, any[]>[]
---@field inputs any[]?
---@field repeats integer|"auto"
---@field max_seconds number? with "auto"
---@field within string[]? with "auto"
---@field shown {axes: table[], inputs: any[]?}? with labels in place of those, if there are any

---@class sbl.SweepPlan
---@field definition sbl.SweepDefinition
---@field recorded sbl.RecordedCall
---@field axes table<string, any[]>[]
---@field inputs any[]?
---@field keys string[] the columns that tell one row from another
---@field points integer for each input
---@field copies table<string, integer>
---@field rows sbl.Row[]
---@field cases table<sbl.Row, sbl.Case>
local Plan = {}
Plan.__index = Plan

---@param definition sbl.SweepDefinition
---@param recorded sbl.RecordedCall
---@param values {axes: table[], inputs: any[]?} what the labels stand for, or the definition again
---@return sbl.SweepPlan
function Plan.new(definition, recorded, values)
  local keys, points = axes.check(definition.axes, definition.inputs ~= nil)
  if definition.inputs then table.insert(keys, 1, "input") end
  return setmetatable({definition = definition, recorded = recorded, axes = values.axes, inputs = values.inputs,
    keys = keys, points = points, copies = {}, rows = {}, cases = {}}, Plan)
end

---@param position integer the input's
---@param number integer
---@return table<string, any>
function Plan:point(position, number)
  return axes.point(self.axes, number, self.inputs and self.inputs[position])
end

---Call once for each input, in order.
---@param position integer
---@param input {checksum: string?, dropped: integer[]?}
---@return sbl.Case[]
function Plan:cases_of(position, input)
  local cases, is_dropped = {}, collections.set_of(input.dropped or {})
  local labels_are_values = self.axes == self.definition.axes
  local label = self.definition.inputs and self.definition.inputs[position]
  for number = 1, self.points do
    if not is_dropped[number] then
      local labels = axes.point(self.definition.axes, number, label)
      local key = journal.key(input.checksum, labels)
      local copy = (self.copies[key] or 0) + 1
      self.copies[key] = copy
      if copy > 1 then key = journal.key(input.checksum, labels, copy) end
      cases[#cases + 1] = {number = number, seed = position * self.points + number, key = key,
        point = labels_are_values and labels or self:point(position, number),
        samples = self.recorded.samples[key] or {}}
    end
  end
  return cases
end

---@param cases sbl.Case[]
function Plan:add_rows(cases)
  for _, case in ipairs(cases) do
    local repeats = self.definition.repeats
    local count = repeats == "auto" and math.max(sample.count(case), race.LEAST) or repeats --[[@as integer]]
    local row = sample.row(case, count)
    if repeats == "auto" and row.status == "ok" then row.samples = row.samples or count end
    self.rows[#self.rows + 1], self.cases[row] = row, case
  end
end

---@return sbl.Results
function Plan:results()
  return results.measured(self.rows, self.keys, {"status", "device"}, self.cases)
end

---@param recorded sbl.RecordedCall
---@return sbl.Results
function Plan.read(recorded)
  local definition = recorded.definition --[[@as table]]
  local plan = Plan.new(definition, recorded, definition.shown or definition)
  for position = 1, definition.inputs and #definition.inputs or 1 do
    local input = journal.input(recorded, definition.inputs and definition.inputs[position])
    plan:add_rows(plan:cases_of(position, input or {}))
  end
  return plan:results()
end

return Plan
