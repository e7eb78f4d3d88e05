-- usage: sbl misuse.lua ROUNDS
-- Calls every exported function as its example does, but with arguments and options that are wrong. Each
-- call must return, or raise an error of sbl's own. It ends with the number of calls, and those that did not.
local native, reference = require("sbl.native"), require("sbl.reference")
require("sbl.host").script = nil -- so that measuring makes no folder
local report = io.stdout
rawset(_G, "print", function() end)

local function closed(object)
  object:close()
  return object
end

local function objects()
  local csr, owner = sbl.sparse.load("grid:2"), sbl.sparse.load("grid:2")
  local orphan = owner.values
  owner:close()
  return {csr, csr.offsets, sbl.sparse.load("grid:2").indices, orphan, csr:tostype("row_sparse"), sbl.zeros{0},
    sbl.zeros{2, 0},
    sbl.array{0 / 0, -1}, sbl.array({1 << 62}, {dtype = "i64"}), sbl.graph.load("grid:2"),
      sbl.tensor.load("zipf:2x2:2"),
    sbl.heap{bytes = 64}, sbl.results{}, sbl.class("A", "f32 x"), sbl.kernel{each = ";"}, closed(sbl.zeros{2}),
    closed(sbl.graph.load("grid:2")), closed(sbl.tensor.load("zipf:2x2:2")), closed(sbl.heap{bytes = 4096}), io.stdin}
end

local victims, pool = {}, {}
local function close_victims()
  for _, victim in ipairs(victims) do pcall(function() victim:close() end) end
  return true
end

local cyclic = {}
cyclic[1] = cyclic
local PLAIN = {true, false, 0, 1, 2, -1, 0.5, 0 / 0, math.huge, -math.huge, 1 << 31, 1 << 32, 2 ^ 53, math.maxinteger,
  math.mininteger, 1e300, "", "x", "a\0b", "%s%n", "-1", "1e99GiB", ("y"):rep(5000), "cpu", "f32", "csr", {}, {0},
    {{}}, {"x"},
  {x = 1}, {1, 2, 3}, cyclic, function() end, close_victims, coroutine.create(print)}

local function wrong_value()
  local draw = math.random(10)
  if draw == 1 then return nil end
  if draw == 2 then return {wrong_value(), wrong_value()} end
  local list = draw <= 4 and pool or PLAIN
  return list[math.random(#list)]
end

-- A copy with one thing changed, at any depth. `names` are the options that the table may have.
local function spoilt(value, names)
  if value == nil and names[1] then value = {} end
  if type(value) ~= "table" or getmetatable(value) or math.random(6) == 1 then return wrong_value() end
  local copy, keys = {}, table.move(names, 1, #names, 1, {})
  for key, item in pairs(value) do copy[key], keys[#keys + 1] = item, key end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  local key = keys[1] and keys[math.random(#keys)] or 1
  copy[key] = spoilt(copy[key], {})
  return copy
end

local calls, faults = 0, {}

local function try(name, work, arguments, count)
  calls = calls + 1
  if os.getenv("SBL_TEST_VERBOSE") then io.stderr:write(name, "\n") end
  victims = {}
  for i = 1, count do
    victims[#victims + 1] = type(arguments[i]) == "userdata" and arguments[i] ~= io.stdin and arguments[i] or nil
  end
  if math.random(4) == 1 then -- a finalizer then closes them, somewhere in the call
    local delay = math.random(12)
    local function chain() setmetatable({}, {__gc = function()
      delay = delay - 1
      if delay > 0 then chain() else close_victims() end
    end}) end
    chain()
    collectgarbage("generational", 1)
  end
  local _, ok, fault = native.timed_call(0.05, work, table.unpack(arguments, 1, count))
  collectgarbage("incremental")
  victims = {}
  sbl.threads(2)
  sbl.memory.limit("32MiB")
  local is_examples_own = tostring(fault):find("^%[string")
  if not (ok or is_examples_own or native.error_kind(fault)) then
    faults[("%s: %s"):format(name, tostring(fault):sub(1, 150))] = true
  end
end

local SKIPPED = {["sbl.options"] = "it exits on wrong usage", ["sbl.use_device"] = "its example picks a device"}
for _, name in ipairs(sbl.info().device:find("emulated") and {"matters", "conclude"} or {}) do
  SKIPPED["sbl.study." .. name] = "its example ranks by time, which the emulator refuses"
end

local function misuse(entry)
  local owner, key, is_method = reference.place_of(entry)
  local work, shift, arguments = owner[key], is_method and 1 or 0, nil
  owner[key] = function(...)
    arguments = table.pack(...)
    error(entry)
  end
  local _, outcome = pcall(load(entry.example))
  owner[key] = work
  assert(outcome == entry, outcome)
  local count = #entry.params + shift
  for _ = 1, count > 0 and math.random(2) or 0 do
    local position, names = math.random(count), {}
    local param = entry.params[position - shift]
    for _, field in ipairs(reference.all_fields(param and reference.table_class(param))) do
      names[#names + 1] = field.name ~= "isolate" and field.name or nil
    end
    arguments[position] = spoilt(arguments[position], names)
  end
  try(entry.name, function(...) return tostring((work(...))) end, arguments, count)
end

local OPERATORS = {"a + b", "a - b", "a * b", "a / b", "-a", "#a", "a[b]", "a.values[b]", "a.bytes", "tostring(a)"}
for _ = 1, tonumber(arg[1]) do
  for _, entry in ipairs(reference.functions_of("")) do
    pool = calls % 16 == 0 and objects() or pool
    if not SKIPPED[entry.name] then misuse(entry) end
  end
  for _, code in ipairs(OPERATORS) do
    local work = load("local a, b = ... return " .. code)
    try(code, function(...) return pcall(work, ...) end, {pool[math.random(#pool)], wrong_value()}, 2)
  end
end
report:write("\ncalls: ", calls, "\n")
for fault in pairs(faults) do report:write(fault, "\n") end
