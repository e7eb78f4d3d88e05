-- The defaults of a study's options, which depend on the device, and which a resumed run keeps.
local check = require("sbl.check")
local files = require("sbl.files")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local json = require("sbl.json")
local native = require("sbl.native")
local provenance = require("sbl.run.provenance")
local sample = require("sbl.measure.sample")

local defaults = {}

---@return sbl.Provenance?
local function resumed_run()
  return host.out and native.file_kind(host.out .. "/run.json") and provenance.read(host.out) or nil
end

---Another release's recipe may have had other defaults.
---@return table definition of the resumed run's first sweep, if it is a recipe's
local function resumed_sweep()
  local path = host.script and host.script.is_recipe and resumed_run() and host.out .. "/journal.jsonl"
  for line in (path and native.file_kind(path) and files.read(path) or ""):gmatch('{"type":"call",[^\n]*\n') do
    local definition = json.decode(line)
    if type(definition) == "table" and definition.kind == "sweep" then return definition end
  end
  return {}
end

---The emulator is slow, and its counts need no repeats.
---@generic T
---@param usual T
---@param on_emulator T
---@return T
function defaults.default(usual, on_emulator)
  local run, is_emulated = resumed_run(), host.asks_for_emulator
  if run then is_emulated = sample.is_emulated(run.info) end
  return is_emulated and on_emulator or usual
end

---Whether the cases are to be ranked by the sectors that they reach. The emulator's times mean nothing.
---@return boolean
function defaults.counts_sectors()
  return sample.is_emulated{device = folder.device or native.device_label()}
end

---@param default string[]
---@return {default: string[], help: string}
function defaults.graphs(default)
  for _, name in ipairs(check.list(default, "the graphs")) do check.type(name, "a graph's name", "string") end
  return {default = resumed_sweep().inputs or defaults.default(default, {"kron:7"}),
    help = "graph files, or kron:S, uniform:S, web:S, grid:N or road:N"}
end

---@return {[1]: string, [2]: string, [3]: string}
function defaults.repeats()
  return {"repeats", tostring(resumed_sweep().repeats or defaults.default("auto", "1")),
    "runs of each case; auto takes 5, and more of those that might be best"}
end

return defaults
