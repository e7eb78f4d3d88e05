-- Which of the journal's calls, if any, did the same work as a call that the script now makes.
local folder = require("sbl.run.folder")
local journal = require("sbl.run.journal")

local matching = {}

local counts = {} ---@type table<string, integer>
local has_name = {} ---@type table<string, boolean>
local has_id = {} ---@type table<string, boolean>
local index ---@type {work: table<string, sbl.RecordedCall[]>, outline: table<string, sbl.RecordedCall[]>}?

---@param kind string
---@param name string?
---@return string
function matching.unique_name(kind, name)
  local stem, unique = name or kind, name
  while not unique or has_name[unique] do
    counts[stem] = (counts[stem] or (name and 1 or 0)) + 1
    unique = stem .. "-" .. counts[stem]
  end
  has_name[unique] = true
  return unique
end

---@param field "work"|"outline"
---@param definition table
---@return sbl.RecordedCall[] those not yet claimed
local function candidates(field, definition)
  if not index then
    index = {work = {}, outline = {}}
    for _, call in ipairs(folder.recorded.order) do
      for name, by_value in pairs(call.definition and call.definition.work and not call.is_stale and index or {}) do
        by_value[call.definition[name]] = by_value[call.definition[name]] or {}
        table.insert(by_value[call.definition[name]], call)
      end
    end
  end
  local list = index[field][definition[field]] or {}
  while list[1] and has_id[list[1].id] do table.remove(list, 1) end
  return list
end

---Of several that did the same work, it prefers one with the same points.
---@param list sbl.RecordedCall[]
---@param definition table
---@return sbl.RecordedCall?
local function likeliest(list, definition)
  local function points(of) return journal.encode{of.axes or false, of.inputs or false} end
  for _, call in ipairs(list[2] and list or {}) do
    if not has_id[call.id] and points(call.definition) == points(definition) then return call end
  end
  return list[1]
end

---Where nothing can be measured, an unchanged script with unchanged inputs is trusted further.
---@param name string
---@param definition table
---@return sbl.RecordedCall?
local function replayable(name, definition)
  if not folder.conflict or folder.has_changed then return nil end
  local call = (folder.lacks_fingerprints or folder.is_later_recipe) and folder.recorded.named[name]
  if call then return call.definition.kind == definition.kind and call or nil end
  return likeliest(candidates("outline", definition), definition)
end

---@param name string
---@param definition table with its fingerprints
---@return sbl.RecordedCall which is empty, with an id of its own, if the work is new
function matching.claim(name, definition)
  local call = likeliest(candidates("work", definition), definition) or replayable(name, definition)
  local id, version = name, 1
  while not call and (has_id[id] or folder.recorded.calls[id]) do
    version = version + 1
    id = ("%s (%d)"):format(name, version)
  end
  call = call or journal.empty_call(id)
  has_id[call.id] = true
  return call
end

return matching
