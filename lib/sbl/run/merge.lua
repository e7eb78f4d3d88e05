-- sbl merge: joins the shards' journals into one run, which --resume then analyses.
local archive = require("sbl.run.archive")
local collections = require("sbl.collections")
local files = require("sbl.files")
local journal = require("sbl.run.journal")
local json = require("sbl.json")
local native = require("sbl.native")
local provenance = require("sbl.run.provenance")

local merge = {}

---@class sbl.Shard
---@field path string
---@field index integer
---@field run sbl.Provenance
---@field recorded sbl.Journal

---@param root string
---@return string[] paths
function merge.shards_in(root)
  local paths = {}
  for _, name in ipairs(native.list_folder(root)) do
    local path = root .. "/" .. name
    paths[#paths + 1] = name:find("^shard%-%d+$") and native.file_kind(path .. "/run.json") and path or nil
  end
  return paths
end

---@param format string
---@param ... any
local function refuse(format, ...)
  native.raise("input", "cannot merge: " .. format:format(...))
end

---@param root string
---@return sbl.Shard[] in order
local function read_shards(root)
  local shards = {}
  for i, path in ipairs(merge.shards_in(root)) do
    local run = provenance.read(path)
    if run.shard ~= tonumber(path:match("%d+$")) then refuse("%s holds another run than that shard's", path) end
    local log = path .. "/journal.jsonl"
    shards[i] = {path = path, index = run.shard, run = run, recorded = journal.parse(files.read(log), log)}
  end
  if not shards[1] then refuse("%s holds no shards; --shard writes them there", root) end
  table.sort(shards, function(a, b) return a.index < b.index end)
  for _, shard in ipairs(shards) do
    local first = shards[1]
    local conflict = shard.run.shards ~= first.run.shards and
      ("one is of %d shards, and one of %d"):format(first.run.shards, shard.run.shards) or
      provenance.conflict(first.run, shard.run, "%s is %s in one, and %s in the other")
    if conflict then refuse("shards %d and %d disagree: %s", first.index, shard.index, conflict) end
  end
  return shards
end

---@param call sbl.RecordedCall
---@return boolean
local function is_sweep(call)
  return call.definition ~= nil and call.definition.kind == "sweep"
end

---@param shards sbl.Shard[]
local function check_complete(shards)
  local sweeps, by_index, faults = {}, {}, {missing = {}, unfinished = {}}
  for _, shard in ipairs(shards) do
    by_index[shard.index] = shard
    for name, call in pairs(shard.recorded.named) do sweeps[name] = sweeps[name] or is_sweep(call) or nil end
  end
  for index = 1, shards[1].run.shards do
    local fault = not by_index[index] and faults.missing
    for name in pairs(fault and {} or sweeps) do
      fault = fault or not (by_index[index].recorded.named[name] or {}).result and faults.unfinished
    end
    if fault then fault[#fault + 1] = index end
  end
  local clauses = {}
  for _, kind in ipairs({"missing", "unfinished"}) do
    local indices = faults[kind]
    clauses[#clauses + 1] = indices[1] and ("%s: %s"):format(kind, table.concat(indices, ", "))
  end
  if clauses[1] then
    refuse("of %d shards, these are %s. Run them with --resume (in a Slurm array, shard I is task I - 1)",
      shards[1].run.shards, table.concat(clauses, "; and "))
  end
end

---The records that `pick` finds in the shards, each once. Two of one name must agree.
---@param shards sbl.Shard[]
---@param pick fun(recorded: sbl.Journal): table<string, table>
---@param essence fun(record: table): any
---@param what string with %s for the name
---@return {record: table, shard: sbl.Shard}[]
local function agreed(shards, pick, essence, what)
  local found, list = {}, {}
  for _, shard in ipairs(shards) do
    for name, record in pairs(pick(shard.recorded)) do
      found[name] = found[name] or {record = record, shard = shard}
      if json.encode(essence(record)) ~= json.encode(essence(found[name].record)) then
        refuse("shards %d and %d disagree on %s", found[name].shard.index, shard.index, what:format(name))
      end
    end
  end
  for i, name in ipairs(collections.sorted_keys(found)) do list[i] = found[name] end
  return list
end

---A shard that has no point of a sweep never writes the arrays that the sweep does, and later sweeps may read them.
---@param shards sbl.Shard[]
local function check_same_arrays(shards)
  local writer
  for _, call in ipairs(journal.current_calls(shards[1].recorded)) do
    local is_uneven = false
    for _, shard in ipairs(is_sweep(call) and shards or {}) do
      local own = shard.recorded.named[call.name]
      if writer and own.definition.work ~= call.definition.work then
        refuse("%s uses an array that the functions of %s wrote in only some shards; write it in sbl.remember",
          call.name, writer)
      end
      is_uneven = is_uneven or not own.changed ~= not call.changed
    end
    writer = is_uneven and call.name or writer
  end
end

---A sweep has every shard's samples and logs. Any other call was made by each in full, and the first's counts.
---@param shards sbl.Shard[]
---@param call sbl.RecordedCall
---@param lines string[]
local function add_call(shards, call, lines)
  local name = call.name
  lines[#lines + 1] = journal.line(call.definition)
  local sources = is_sweep(call) and shards or {{recorded = {named = {[name] = call}}}}
  local function definitions(recorded) return {[name] = recorded.named[name].definition} end
  agreed(sources, definitions, function(record) return {record.repeats, record.axes or {}, record.inputs} end,
    "the points of %s")
  agreed(sources, definitions, function(record) return record.outline end, "the values that the functions of %s use")
  for _, input in ipairs(agreed(sources, function(recorded) return recorded.named[name].inputs end,
    function(record) return {checksum = record.checksum, dropped = record.dropped} end,
    "the content or the points of the input %s")) do
    input.record.call = call.id
    lines[#lines + 1] = journal.line(input.record)
  end
  local changed = {}
  for _, shard in ipairs(sources) do
    local own = shard.recorded.named[name]
    changed = collections.union(changed, own.changed or {})
    for _, written in ipairs(own.logs) do
      lines[#lines + 1] = journal.line(collections.merged(written, {call = call.id}))
    end
    for _, point in ipairs(own.points) do
      for index, sample in pairs(own.samples[point.key]) do
        lines[#lines + 1] = journal.sample_line(call.id, point.key, index, sample)
      end
    end
  end
  if changed[1] then lines[#lines + 1] = journal.line{type = "changed", call = call.id, arrays = changed} end
  if call.result ~= nil then lines[#lines + 1] = journal.line{type = "result", call = call.id, value = call.result} end
end

---Adds only what the journal lacks, so merging again loses nothing.
---@param path string
---@param lines string[]
local function add_to_journal(path, lines)
  local descriptor, text, has = native.lock_journal(path), files.read(path), {}
  local length = select(2, journal.parse(text, path))
  native.cut_journal(descriptor, length)
  for line in text:sub(1, length):gmatch("[^\n]*\n") do has[line] = true end
  for i, line in ipairs(lines) do lines[i] = has[line] and "" or line end
  native.append(descriptor, table.concat(lines))
end

---@param root string
---@return string what was done
function merge.join(root)
  root = files.without_last_slash(root)
  local shards, lines = read_shards(root), {}
  local run = shards[1].run
  local earlier = native.file_kind(root .. "/run.json") and provenance.read(root)
  if earlier and (earlier.started ~= run.started or not earlier.shards) then refuse("%s holds another run", root) end
  check_complete(shards)
  local used = agreed(shards, function(recorded) return recorded.files end,
    function(record) return record.checksum end, "the content of %s")
  for i, file in ipairs(used) do lines[i] = journal.line(file.record) end
  for _, call in ipairs(journal.current_calls(shards[1].recorded)) do add_call(shards, call, lines) end
  check_same_arrays(shards)
  for _, file in ipairs(used) do
    local copy = archive.copy_of(file.record)
    if copy and not native.file_kind(root .. "/" .. copy) then
      native.make_folder((root .. "/" .. copy):match("^(.*)/"))
      native.write_file(root .. "/" .. copy, files.read(file.shard.path .. "/" .. copy))
    end
  end
  add_to_journal(root .. "/journal.jsonl", lines)
  run.shard = nil
  provenance.write(root, run)
  return ("merged %d shards; for the analysis, run the same command with --resume and without --shard"):format(#shards)
end

return merge
