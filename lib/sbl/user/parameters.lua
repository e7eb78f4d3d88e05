-- A kernel's parameters, and the check of a call's arguments against them.
local check = require("sbl.check")
local declarations = require("sbl.user.declarations")
local display = require("sbl.display")
local native = require("sbl.native")

local parameters = {OPTIONS = {"over", "grid", "block", "shared", "chunk", "device"}}

local MOST = 64
local TAKEN = {i = true, self = true}
local RESULTS = {seconds = true, setup_seconds = true, enumerate_seconds = true, status = true}
for _, name in ipairs(parameters.OPTIONS) do TAKEN[name] = true end

---@param text string
---@param defines table<string, any>
---@return sbl.Declaration[]
function parameters.parse(text, defines)
  local list = declarations.parse(text, "params", defines)
  if #list > MOST then check.fail("a kernel has at most %d parameters", MOST) end
  for _, param in ipairs(list) do
    local name = param.name
    if TAKEN[name] or param.is_sum and RESULTS[name] then
      check.fail("params: sbl has its own use for the name %s; choose another", name)
    elseif not param.dtype or param.length then
      check.fail("params: %s must be %s, or a pointer to one", name, declarations.TYPES)
    elseif param.is_sum and (param.is_pointer or param.is_const or not param.dtype:find("64")) then
      check.fail('params: a sum is written "sum f64 %s" or "sum i64 %s"', name, name)
    end
  end
  return list
end

---@param value any
---@return boolean
local function is_array(value)
  local metatable = type(value) == "userdata" and getmetatable(value)
  return metatable and metatable.__name == "sbl.array" or false
end

---The parameters that these arguments suggest. A number is an f64, so that 1 and 1.5 divide alike.
---@param arguments table<string, any>
---@return string
function parameters.suiting(arguments)
  local items = {}
  for i, name in ipairs(display.sorted_keys(arguments)) do
    local value = arguments[declarations.check_name(name, "an argument's name")]
    items[i] = is_array(value) and ("%s%s *%s"):format(value.read_only and "const " or "", value.dtype, name) or
      "f64 " .. name
  end
  return table.concat(items, ", ")
end

---@param param sbl.Declaration
---@param array any
local function check_array(param, array)
  local declared = ("%s is declared %s%s *"):format(param.name, param.is_const and "const " or "", param.type)
  if not is_array(array) then check.fail("%s, and needs an array, not %s", declared, native.show(array)) end
  if array.stype ~= "dense" then
    check.fail("%s, and needs a dense array, not %s: pass its offsets, indices or values", declared, array.stype)
  elseif array.dtype ~= param.dtype then
    check.fail("%s, but the array holds %s", declared, array.dtype)
  elseif array.read_only and not param.is_const then
    check.fail("%s, but the array is read-only: declare it const", declared)
  end
end

---@param param sbl.Declaration
---@param value any
---@return number
local function scalar(param, value)
  local name = param.name
  if param.dtype == "i64" then return check.integer(value, name, param.is_unsigned and 0 or nil) end
  if param.dtype == "i32" then
    local least = param.is_unsigned and 0 or -(1 << 31)
    return check.integer(value, name, least, least + (1 << 32) - 1)
  end
  local size = math.abs(check.type(value, name, "number") + 0.0)
  if param.dtype == "f32" and size > 0x1.fffffep127 and size < math.huge then
    check.fail("%s is an f32, which cannot hold %s", name, value)
  end
  return value + 0.0
end

---@param list sbl.Declaration[]
---@param arguments table<string, any>
---@param options string[] what else the call may name
---@param device sbl.Device? if it is fixed
---@return table call for sbl.native
---@return sbl.Device? device unless nothing tells
function parameters.bind(list, arguments, options, device)
  local names, call, owner = table.move(options, 1, #options, 1, {}), {values = {}, sums = {}}, "the call"
  for _, param in ipairs(list) do names[#names + 1] = not param.is_sum and param.name or nil end
  check.options(arguments, "the kernel", names)
  for _, param in ipairs(list) do
    local value = arguments[param.name]
    if param.is_sum then
      table.insert(call.sums, param.dtype == "i64" and 0 or 0.0)
    elseif value == nil then
      check.fail("the kernel needs %s", param.name)
    elseif param.is_pointer then
      check_array(param, value)
      if device and value.device ~= device then
        check.fail("%s is on %s, but %s is on %s; a:to(device) copies an array", param.name, value.device, owner,
          device)
      end
      if not device then device, owner = value.device, param.name end
    end
    if not param.is_sum then table.insert(call.values, param.is_pointer and value or scalar(param, value)) end
  end
  return call, device
end

---@param list sbl.Declaration[]
---@param outcome table from sbl.native, with the sums in order
---@param program sbl.Program
---@return sbl.KernelResult
function parameters.result(list, outcome, program)
  for _, param in ipairs(list) do
    if param.is_sum then outcome[param.name] = table.remove(outcome, 1) end
  end
  outcome.setup_seconds = program.setup_seconds
  return display.record(outcome)
end

return parameters
