-- The journal: a JSON record a line. docs/run-folder.md gives the format, which later releases must read.
local collections = require("sbl.collections")
local json = require("sbl.json")
local native = require("sbl.native")
local secrets = require("sbl.secrets")

---@class sbl.Sample
---@field status string
---@field message string?
---@field kind string? of the error
---@field limit number? the bytes or the seconds that it ran out of
---@field wall number? the seconds that it took, whatever it returned
---@field values table<string, any>

---@class sbl.RecordedCall
---@field id string what its records go by
---@field name string what users know it by
---@field definition table?
---@field inputs table<string, table> by the input's label, as JSON
---@field samples table<string, table<integer, sbl.Sample>> by the point's key, then by repeat
---@field points table[] the first record of each point, in the order of the journal
---@field measured table<string, boolean> the checksums of the inputs that some finding rests on
---@field logs sbl.LogText[]
---@field changed string[]? the checksums of the script's arrays that its functions write to
---@field result any
---@field last integer the number of its last record
---@field is_stale boolean? whether code that it may have run has since been edited

---@class sbl.Journal
---@field calls table<string, sbl.RecordedCall> by id
---@field order sbl.RecordedCall[]
---@field named table<string, sbl.RecordedCall> the last call to take each name
---@field names string[] in order
---@field files table<string, table> the latest record of each file that the run used
---@field first_use table<string, integer> the number of each file's first record
---@field records integer

local journal = {}

local SAMPLE_FIELDS = {"status", "message", "kind", "limit", "wall", "values"}

---@param id string
---@return sbl.RecordedCall
function journal.empty_call(id)
  return {id = id, name = id, inputs = {}, samples = {}, points = {}, measured = {}, logs = {}, last = 0}
end

---@param value any
---@return string JSON as the journal has it
function journal.encode(value)
  return secrets.redact(json.encode(value))
end

---@param call sbl.RecordedCall
---@param label any nil in a sweep with no inputs
---@return table? record
function journal.input(call, label)
  return call.inputs[journal.encode(label)]
end

local last_names = {} ---@type string[]

---A call's points all have the same names, so they are sorted only once.
---@param point table<string, any>
---@return string[]
local function names_of(point)
  local unmatched = 0
  for _ in next, point do unmatched = unmatched + 1 end
  for i = 1, #last_names do unmatched = point[last_names[i]] ~= nil and unmatched - 1 or math.huge end
  if unmatched ~= 0 then last_names = collections.sorted_keys(point) end
  return last_names
end

---What tells a point from the others of its call.
---@param checksum string? of its input
---@param point table<string, any> with scalar values
---@param copy integer? from 2, where a sweep has the same point more than once
---@return string
function journal.key(checksum, point, copy)
  return (checksum and '"checksum":"' .. checksum .. '",' or "") .. '"point":{' ..
    secrets.redact(json.members(point, names_of(point))) .. (copy and '},"copy":' .. copy or "}")
end

---@param id string the call's
---@param key string
---@param index integer
---@param sample sbl.Sample
---@return string
function journal.sample_line(id, key, index, sample)
  return ('{"type":"sample","call":%s,%s,"repeat":%d,%s}\n'):format(journal.encode(id), key, index,
    secrets.redact(json.members(sample, SAMPLE_FIELDS)))
end

---@param record table
---@return string
function journal.line(record)
  local kind = record.type
  record.type = nil
  local rest = journal.encode(record):sub(2)
  record.type = kind
  return ('{"type":"%s",%s\n'):format(kind, rest)
end

---@type table<string, fun(call: sbl.RecordedCall, record: table, recorded: sbl.Journal)>
local readers = {
  call = function(call, record, recorded)
    call.definition, call.result, call.name = record, nil, record.name or call.id
    assert(type(call.name) == "string")
    if not recorded.named[call.name] then table.insert(recorded.names, call.name) end
    recorded.named[call.name] = call
  end,
  input = function(call, record) call.inputs[journal.encode(record.input)] = record end,
  changed = function(call, record) call.changed = record.arrays end,
  result = function(call, record) call.result = record.value end,
  log = function(call, record)
    assert(type(record.path) == "string" and type(record.text) == "string")
    table.insert(call.logs, record)
  end,
  sample = function(call, record)
    assert(type(record.status) == "string" and math.type(record["repeat"]) == "integer")
    assert(record.point[1] == nil and (not record.values or record.values[1] == nil))
    local key, index = journal.key(record.checksum, record.point, record.copy), record["repeat"]
    record.values = record.values or {}
    if record.checksum and record.status ~= "error" then call.measured[record.checksum] = true end
    if call.samples[key] then
      call.samples[key][index] = record
    else
      call.samples[key], call.points[#call.points + 1] = {[index] = record}, {key = key, point = record.point}
    end
  end,
}

---@param recorded sbl.Journal
---@param record table
local function add_file(recorded, record)
  local earlier = recorded.files[record.name]
  local was_edited = earlier and earlier.hidden and earlier.checksum ~= record.checksum
  recorded.first_use[record.name] = recorded.first_use[record.name] or recorded.records
  for _, call in ipairs(was_edited and recorded.order or {}) do
    call.is_stale = call.is_stale or call.last > recorded.first_use[record.name]
  end
  recorded.files[record.name] = record
end

---Records of an unknown type are passed over, so that later releases can add some.
---@param recorded sbl.Journal
---@param record table
function journal.add(recorded, record)
  recorded.records = recorded.records + 1
  if record.type == "file" then add_file(recorded, record) end
  if not readers[assert(record.type)] then return end
  if not recorded.calls[record.call] then
    recorded.calls[record.call] = journal.empty_call(record.call)
    table.insert(recorded.order, recorded.calls[record.call])
  end
  recorded.calls[record.call].last = recorded.records
  readers[record.type](recorded.calls[record.call], record, recorded)
end

---@param recorded sbl.Journal
---@return sbl.RecordedCall[] those whose name no later call has taken
function journal.current_calls(recorded)
  local calls = {}
  for _, name in ipairs(recorded.names) do
    calls[#calls + 1] = recorded.named[name].name == name and recorded.named[name] or nil
  end
  return calls
end

---A last record that is torn is dropped. Damage anywhere else is an error.
---@param text string
---@param path string for messages
---@param skipped string? how the lines start that are of no interest
---@return sbl.Journal
---@return integer length of the whole records
function journal.parse(text, path, skipped)
  local recorded = {calls = {}, order = {}, named = {}, names = {}, files = {}, first_use = {}, records = 0}
  local length, number = 0, 0
  while true do
    local line_end = text:find("\n", length + 1, true)
    if not line_end then break end
    local line = text:sub(length + 1, line_end)
    number = number + 1
    local is_wanted = not skipped or line:sub(1, #skipped) ~= skipped
    local record = is_wanted and json.decode(line)
    if is_wanted and not (record and pcall(journal.add, recorded, record)) and line:find("%S") then
      if line_end == #text then break end
      native.raise("input", ("%s:%d: the record is damaged; delete the line, and --resume measures it again")
        :format(path, number))
    end
    length = line_end
  end
  return recorded, length
end

return journal
