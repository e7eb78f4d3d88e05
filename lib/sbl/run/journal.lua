-- The journal: a JSON record a line. docs/run-folder.md gives the format, which later releases must read.
local json = require("sbl.json")
local native = require("sbl.native")

---@class sbl.Sample
---@field status string
---@field message string?
---@field wall number? the seconds that it took, whatever it returned
---@field values table<string, any>

---@class sbl.RecordedCall
---@field name string
---@field definition table?
---@field inputs table<string, table> by the input's label, as JSON
---@field samples table<string, table<integer, sbl.Sample>> by the point's key, then by repeat
---@field points table[] the first record of each point, in the order of the journal
---@field measured table<string, boolean> the checksums of the inputs that some finding rests on
---@field result any

---@class sbl.Journal
---@field calls table<string, sbl.RecordedCall>
---@field order sbl.RecordedCall[]
---@field files table<string, table> the latest record of each file that the run used

local journal = {}

---@param name string
---@return sbl.RecordedCall
function journal.empty_call(name)
  return {name = name, inputs = {}, samples = {}, points = {}, measured = {}}
end

---@param call sbl.RecordedCall
---@param label any nil in a sweep with no inputs
---@return table? record
function journal.input(call, label)
  return call.inputs[json.encode(label)]
end

---What tells a point from the others of its call.
---@param checksum string? of its input
---@param point table<string, any> with scalar values
---@param copy integer? from 2, where a sweep has the same point more than once
---@return string
function journal.key(checksum, point, copy)
  return (checksum and '"checksum":"' .. checksum .. '",' or "") .. '"point":' ..
    (next(point) and json.encode(point) or "{}") .. (copy and ',"copy":' .. copy or "")
end

---@param call_name string
---@param key string
---@param index integer
---@param sample sbl.Sample
---@return string
function journal.sample_line(call_name, key, index, sample)
  return ('{"type":"sample","call":%s,%s,"repeat":%d,%s}\n'):format(json.encode(call_name), key, index,
    json.members(sample, {"status", "message", "wall", "values"}))
end

---@param record table
---@return string
function journal.line(record)
  local kind = record.type
  record.type = nil
  local rest = json.encode(record):sub(2)
  record.type = kind
  return ('{"type":"%s",%s\n'):format(kind, rest)
end

---@type table<string, fun(call: sbl.RecordedCall, record: table)>
local readers = {
  call = function(call, record) call.definition, call.result = record, nil end,
  input = function(call, record) call.inputs[json.encode(record.input)] = record end,
  result = function(call, record) call.result = record.value end,
  sample = function(call, record)
    assert(type(record.status) == "string" and math.type(record["repeat"]) == "integer")
    assert(record.point[1] == nil and (record.values or {})[1] == nil)
    local key = journal.key(record.checksum, record.point, record.copy)
    if not call.samples[key] then
      call.samples[key] = {}
      call.points[#call.points + 1] = {key = key, point = record.point}
    end
    if record.checksum and record.status ~= "error" then call.measured[record.checksum] = true end
    call.samples[key][record["repeat"]] =
      {status = record.status, message = record.message, wall = record.wall, values = record.values or {}}
  end,
}

---Records of an unknown type are passed over, so that later releases can add some.
---@param recorded sbl.Journal
---@param record table
local function add_record(recorded, record)
  if record.type == "file" then
    for _, call in ipairs(recorded.files[record.name] and recorded.order or {}) do
      for _, input in pairs(call.inputs) do input.predates_edit = true end
    end
    recorded.files[record.name] = record
  end
  if not readers[assert(record.type)] then return end
  if not recorded.calls[record.call] then
    recorded.calls[record.call] = journal.empty_call(record.call)
    table.insert(recorded.order, recorded.calls[record.call])
  end
  readers[record.type](recorded.calls[record.call], record)
end

---A last record that is torn is dropped. Damage anywhere else is an error.
---@param text string
---@param path string for messages
---@param skipped string? how the lines start that are of no interest
---@return sbl.Journal
---@return integer length of the whole records
function journal.parse(text, path, skipped)
  local recorded, length, number = {calls = {}, order = {}, files = {}}, 0, 0
  while true do
    local line_end = text:find("\n", length + 1, true)
    if not line_end then break end
    local line = text:sub(length + 1, line_end)
    number = number + 1
    if not (skipped and line:sub(1, #skipped) == skipped) and line:find("%S") then
      if not pcall(add_record, recorded, (json.decode(line))) then
        if line_end == #text then break end
        native.raise("input", ("%s:%d: the record is damaged; delete the line, and --resume measures it again")
          :format(path, number))
      end
    end
    length = line_end
  end
  return recorded, length
end

return journal
