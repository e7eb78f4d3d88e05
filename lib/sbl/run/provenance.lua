-- run.json: what was run and where, and how two runs differ in that.
local display = require("sbl.display")
local files = require("sbl.files")
local host = require("sbl.host")
local json = require("sbl.json")
local native = require("sbl.native")
local secrets = require("sbl.secrets")

---@class sbl.Provenance
---@field format integer
---@field name string
---@field started string
---@field arguments string[]
---@field seed integer
---@field build string
---@field shard integer? in a shard's folder, from 1
---@field shards integer? there, and in the folder that they are merged into
---@field info table<string, any>

local provenance = {}

local FORMAT = 1
local FIELDS = {"format", "name", "started", "arguments", "seed", "build", "info", "shard", "shards"}
local MUST_MATCH = {"arguments", "seed", "threads", "build", "device_model", "simd", "bind", "huge_pages"}

---@return sbl.Provenance
function provenance.current()
  return {
    format = FORMAT,
    name = host.script and host.script.name or "repl",
    started = os.date("!%Y-%m-%dT%H:%M:%SZ") --[[@as string]],
    arguments = host.script and host.script.arguments or {},
    seed = host.seed,
    build = native.file_checksum("/proc/self/exe"),
    shard = host.shard and host.shard.index,
    shards = host.shard and host.shard.count,
    info = native.info() --[[@as table]],
  }
end

---@param folder string
---@param run sbl.Provenance
function provenance.write(folder, run)
  local lines = {}
  for _, field in ipairs(FIELDS) do lines[#lines + 1] = run[field] and "  " .. json.members(run, {field}) end
  native.write_file(folder .. "/run.json", secrets.redact("{\n" .. table.concat(lines, ",\n") .. "\n}\n"))
end

---@param folder string
---@return sbl.Provenance
function provenance.read(folder)
  local path = folder .. "/run.json"
  if not native.file_kind(path) and native.file_kind(folder .. "/shard-1") then
    native.raise("input", ("the shards in %s must first be joined, with: sbl merge %s"):format(folder, folder))
  end
  if not native.file_kind(path) then native.raise("input", folder .. " is not a run's folder: it has no run.json") end
  local run, fault = json.decode(files.read(path))
  if type(run) == "table" and math.type(run.format) and run.format > FORMAT then
    native.raise("input", ("%s has format %s, from a later sbl; this one reads format %d")
      :format(path, run.format, FORMAT))
  end
  if type(run) ~= "table" or run.format ~= FORMAT or type(run.info) ~= "table" or type(run.arguments) ~= "table" then
    native.raise("input", ("%s does not describe a run of sbl%s"):format(path, fault and ": " .. fault or ""))
  end
  return run
end

---@param run sbl.Provenance
---@return table<string, any>
function provenance.facts(run)
  local facts = {arguments = secrets.redact(json.encode(run.arguments)), seed = run.seed, build = run.build}
  for name, value in pairs(run.info) do facts[name] = value end
  return facts
end

---@param old table<string, any>
---@param new table<string, any>
---@param names string[]
---@param phrase string? with a place for a name and its two values
---@return string?
local function differences(old, new, names, phrase)
  local changes = {}
  for _, name in ipairs(names) do
    if old[name] ~= new[name] then
      changes[#changes + 1] = (phrase or "%s was %s, and is now %s")
        :format(name:gsub("_", " "), display.cell(old[name]), display.cell(new[name]))
    end
  end
  return changes[1] and table.concat(changes, "; ")
end

---How this process asks another question than the earlier run answered. It opens no device.
---@param earlier sbl.Provenance
---@return string?
function provenance.other_question(earlier)
  local now = {arguments = secrets.redact(json.encode({table.unpack(arg)})), seed = host.seed}
  return differences(provenance.facts(earlier), now, {"arguments", "seed"})
end

---Why samples taken now could not stand beside those of the earlier run.
---@param earlier sbl.Provenance
---@param now sbl.Provenance
---@param phrase string? with a place for a name and its two values
---@return string?
function provenance.conflict(earlier, now, phrase)
  local old, new = provenance.facts(earlier), provenance.facts(now)
  old.device_model, new.device_model = old.gpu or old.processor, new.gpu or new.processor
  return differences(old, new, MUST_MATCH, phrase)
end

return provenance
