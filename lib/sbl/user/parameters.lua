-- A kernel's parameters. bindings/signature.c checks a call's arguments against them.
local check = require("sbl.check")
local collections = require("sbl.collections")
local declarations = require("sbl.user.declarations")

local parameters = {}

local MOST = 64
local TAKEN = {i = true, self = true, over = true, grid = true, block = true, shared = true, chunk = true,
  device = true}
local RESULTS = {seconds = true, setup_seconds = true, enumerate_seconds = true, status = true}

---@param text string
---@param defines table<string, any>
---@return sbl.Declaration[]
function parameters.parse(text, defines)
  local list = declarations.parse(text, "params", defines)
  if #list > MOST then check.fail("a kernel has at most %d parameters", MOST) end
  for _, param in ipairs(list) do
    local name = param.name
    if param.is_pointer and not param.dtype and declarations.is_class[param.type] then -- it travels as an i64
      param.is_pointer, param.class = param.class ~= nil, param.type
      param.type, param.dtype = param.type .. " *", "i64"
    end
    if TAKEN[name] or param.reduction and RESULTS[name] then
      check.fail("params: sbl has its own use for the name %s; choose another", name)
    elseif not param.dtype or param.length then
      check.fail("params: %s must be %s, or a pointer to one or to a declared class", name, declarations.TYPES)
    elseif param.reduction and (param.is_pointer or param.class or param.is_const or not param.dtype:find("64") or
      param.is_unsigned and param.reduction ~= "sum") then
      check.fail('params: a %s is written "%s f64 %s" or "%s i64 %s"', param.reduction, param.reduction, name,
        param.reduction, name)
    end
  end
  return list
end

---The parameters that these arguments suggest. A number is an f64, so that 1 and 1.5 divide alike, unless that
---would round it.
---@param arguments table<string, any>
---@param reference_type fun(value: any): string? the C type of a reference, or of an array of them
---@return string
function parameters.suiting(arguments, reference_type)
  local items = {}
  for i, name in ipairs(collections.sorted_keys(arguments)) do
    local value = arguments[declarations.check_name(name, "an argument's name")]
    local is_wide = math.type(value) == "integer" and value + 0.0 ~= value
    items[i] = (reference_type(value) or is_wide and "i64 " or
      check.is_a(value, "array") and ("%s%s *"):format(value.read_only and "const " or "", value.dtype) or
        "f64 ") .. name
  end
  return table.concat(items, ", ")
end

return parameters
