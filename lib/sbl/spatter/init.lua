-- sbl.spatter: configs, and suites of them.
local check = require("sbl.check")
local collections = require("sbl.collections")
local display = require("sbl.display")
local files = require("sbl.files")
local json = require("sbl.json")
local native = require("sbl.native")
local pattern = require("sbl.spatter.pattern")
local used_files = require("sbl.run.used_files")

local spatter = {}

local DEFAULT_DELTA = 8
local KERNELS = {"gather", "scatter", "gs", "sg", "multigather", "multiscatter"}
local PASSED_ON = {"nruns", "local_work_size", "atomic", "method", "verify", "device", "count", "wrap", "sparsity",
  "length", "passes"}
local PATTERN_KEYS = {"pattern", "pattern_gather", "pattern_scatter", "delta", "delta_gather", "delta_scatter", "count",
  "wrap", "pattern_size", "boundary", "compress", "seed"}
local KEYS = collections.union({"kernel", "name"}, PATTERN_KEYS, PASSED_ON)

---@param config sbl.SpatterConfig
---@param kernel string
---@param ending string of the pattern's and the delta's keys
---@return {offsets: integer[], delta: integer, inner: integer[]?}
local function read_side(config, kernel, ending)
  local given = config["pattern" .. ending] ---@type any
  if given == nil then check.fail("%s needs pattern%s", kernel, ending) end
  local seed = config.seed ~= -1 and config.seed or nil -- which is how Spatter says none
  local offsets, own_delta = pattern.expand(given, seed)
  local delta = check.integer(config["delta" .. ending] or DEFAULT_DELTA, "delta" .. ending, 0)
  return {offsets = pattern.transform(offsets, config), delta = own_delta or delta}
end

---@param config sbl.SpatterConfig
---@param kernel string
---@param plan table
local function plan_patterns(config, kernel, plan)
  if config.length or config.passes then check.fail("length and passes go with sparsity") end
  for _, key in ipairs({"pattern", "pattern_gather", "pattern_scatter"}) do
    if type(config[key]) == "string" then pattern.expand(config[key] --[[@as string]]) end -- even if it is not used
  end
  if kernel == "gs" or kernel == "sg" then
    plan.from, plan.to = read_side(config, kernel, "_gather"), read_side(config, kernel, "_scatter")
    if #plan.from.offsets == #plan.to.offsets then return end
    check.fail("pattern_gather has %d offsets, but pattern_scatter %d", #plan.from.offsets, #plan.to.offsets)
  end
  local side, inner = read_side(config, kernel, ""), kernel:match("^multi(.*)")
  side.inner = inner and read_side(config, kernel, "_" .. inner).offsets
  for _, offset in ipairs(side.inner or {}) do
    if offset >= #side.offsets then
      check.fail("pattern_%s has the offset %d, but pattern has only %d offsets", inner, offset, #side.offsets)
    end
  end
  plan[kernel:find("gather") and "from" or "to"] = side
end

---@param config sbl.SpatterConfig
---@return table plan for the native functions
local function plan_of(config)
  check.options(check.type(config, "a config", "table"), "a gather or scatter", KEYS)
  local kernel = check.choice((check.optional(config.kernel, "kernel", "string") or "gather"):lower(), "kernel",
    KERNELS)
  local plan = {scatters = kernel == "scatter"}
  for _, key in ipairs(PASSED_ON) do plan[key] = config[key] end
  if config.atomic and kernel:find("gather") then native.raise("unsupported", "atomic has no effect on a gather") end
  if config.sparsity == nil then
    plan_patterns(config, kernel, plan)
    return plan
  end
  check.choice(kernel, "with sparsity, kernel", {"gather", "scatter"})
  for _, key in ipairs(PATTERN_KEYS) do
    if config[key] ~= nil then check.fail("%s is for patterns, and does not go with sparsity", key) end
  end
  return plan
end

---Calls `work`, and puts the config's name before any error.
---@param label string? without it, the config's own name, if it has one
---@param config any
---@param work fun(plan: table): table
---@return table
local function with_plan(label, config, work)
  local ok, outcome = pcall(function() return work(plan_of(config)) end)
  if ok then return outcome end
  local kind = native.error_kind(outcome)
  local name = type(config) == "table" and config.name ~= nil and native.show(config.name) or nil
  if not kind or kind == "interrupt" or kind == "timeout" or not (label or name) then error(outcome, 0) end
  local title = label and name and ("%s (%s)"):format(label, name) or label or "config " .. name
  native.raise(label and "input" or kind, ("%s: %s"):format(title, outcome.message))
  return outcome
end

---@param given sbl.Pattern
---@param options {seed: integer?}?
---@return integer[] offsets
---@return integer delta
function spatter.pattern(given, options)
  check.options(options, "sbl.spatter.pattern", {"seed"})
  local offsets, delta = pattern.expand(given, options and options.seed)
  return offsets, delta or DEFAULT_DELTA
end

---@param config sbl.SpatterConfig
---@return sbl.SpatterResult
function spatter.run(config)
  local result = with_plan(nil, config, native.spatter_run)
  result.name, result.seconds = config.name, math.huge
  for _, seconds in ipairs(result.runs) do result.seconds = math.min(result.seconds, seconds) end
  result.bandwidth = result.bytes / result.seconds
  if config.sparsity then result.actual_bandwidth = (result.bytes + result.index_bytes) / result.seconds end
  return display.record(result)
end

---@param config sbl.SpatterConfig
---@return integer bytes that run would allocate on its device
function spatter.footprint(config)
  local sizes = with_plan(nil, config, native.spatter_sizes)
  return sizes.source_bytes + sizes.target_bytes + sizes.index_bytes
end

---@param path string
---@return table[]
local function read_suite(path)
  local text = used_files.watch_input(files.read_text)(path)
  local suite = json.read(text, path, "null")
  if type(suite) ~= "table" or next(suite) == nil then
    native.raise("input", path .. ": a suite is a list of one or more configs")
  end
  return suite[1] == nil and {suite} or suite
end

---@param entry table whose keys may have hyphens for underscores
---@param defaults sbl.SpatterConfig?
---@param label string
---@return sbl.SpatterConfig
local function config_of(entry, defaults, label)
  local config, own = collections.merged(defaults or {}), {}
  for _, key in ipairs(entry.sparsity and PATTERN_KEYS or {}) do config[key] = nil end
  for key, value in pairs(entry) do
    local name = tostring(key):gsub("-", "_")
    if own[name] ~= nil then native.raise("input", ("%s has %s twice, once with a hyphen"):format(label, name)) end
    own[name] = value
  end
  return collections.merged(config, own)
end

---Every config is checked, so that a long suite does not fail half way.
---@param path string
---@param defaults sbl.SpatterConfig? for the keys that a config lacks
---@return sbl.SpatterConfig[]
function spatter.load(path, defaults)
  check.options(defaults, "the defaults", KEYS)
  local configs = {}
  for number, entry in ipairs(read_suite(check.type(path, "the suite's path", "string"))) do
    local label = ("%s: config %d"):format(path, number - 1)
    local config = type(entry) == "table" and config_of(entry, defaults, label) or entry
    with_plan(label, config, function(plan)
      check.choice(plan.device or "cpu", "device", {"cpu", "cuda"})
      plan.device = "cpu"
      return native.spatter_sizes(plan)
    end)
    configs[number] = display.record(config)
  end
  return configs
end

return spatter
