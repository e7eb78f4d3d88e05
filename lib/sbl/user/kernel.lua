-- sbl.kernel: a script's own code for the CPU and the GPU.
local check = require("sbl.check")
local compile = require("sbl.user.compile")
local declarations = require("sbl.user.declarations")
local display = require("sbl.display")
local exports = require("sbl.exports")
local json = require("sbl.json")
local native = require("sbl.native")
local parameters = require("sbl.user.parameters")
local source = require("sbl.user.source")
local unit = require("sbl.user.unit")

local kernel = {}

---@class sbl.KernelDefinition
---@field params sbl.Declaration[]
---@field defines table<string, string>
---@field sources table<string, string> each, cpu, cuda and header, as far as they were given
---@field flags table<string, string> by device
---@field name string?
---@field signature userdata
---@field programs table<sbl.Device, sbl.Program> each is compiled when it is first asked for
---@field methods table<string, sbl.Program> by heap layout and class

local OPTIONS = {"params", "each", "cpu", "cuda", "header", "defines", "name", "cpu_flags", "cuda_flags"}

local definitions = setmetatable({}, {__mode = "k"}) ---@type table<sbl.Kernel, sbl.KernelDefinition>

---@param given table<string, any>?
---@param code string all the sources
---@return table<string, string>
local function read_defines(given, code)
  local defines = {}
  for name, value in pairs(check.optional(given, "defines", "table") or {}) do
    declarations.check_name(name, "a key of defines")
    local is_left_out = value == false and
      (code:find("#%s*ifn?def%s+" .. name .. "%f[^%w_]") or code:find("defined[%s(]+" .. name .. "%f[^%w_]"))
    if type(value) == "boolean" then value = value and 1 or 0 end
    if type(value) == "number" then value = json.encode(check.finite(value, name)) end
    if type(value) ~= "string" or value:find("[\r\n]") then
      check.fail("defines.%s must be a number, a boolean or one line of text, got %s", name, native.show(value))
    end
    defines[name] = not is_left_out and value or nil
  end
  return defines
end

---@param each string
---@return table<string, boolean> names of the arrays that every item reads or writes at `i`
local function spanned_arrays(each)
  local code, spanned = source.blank(each):gsub("#line[^\n]*", ""), {}
  for word in code:gmatch("[%a_][%w_]*") do
    if word == "if" or word == "for" or word == "while" or word == "switch" then return spanned end
  end
  if code:find("[?#]") or code:find("&&") or code:find("||") then return spanned end
  for name in code:gmatch("([%w_]+)%s*%[%s*i%s*%]") do spanned[name] = true end
  return spanned
end

---@param definition sbl.KernelDefinition
---@param device sbl.Device
---@return sbl.Program
local function compile_for(definition, device)
  local sources = definition.sources
  if not (sources[device] or sources.each) then
    native.raise("unsupported", ("this kernel has no %s or each form"):format(device))
  end
  for _, param in ipairs(definition.params) do
    if param.class then check.fail("%s refers to a class, so this kernel is for heap:each or heap:new", param.name) end
  end
  local program = compile(device, function()
    return unit.text{form = sources[device] and "FUNCTION" or "EACH", params = definition.params,
      defines = definition.defines, header = sources.header, body = sources[device] or sources.each,
      name = definition.name, leading = not sources[device] and {"const i64 i", "item"} or nil}
  end, definition.flags[device])
  definition.programs[device] = {code = program.code, registers = program.registers, local_bytes = program.local_bytes,
    setup_seconds = program.setup_seconds, is_each = not sources[device]}
  return definition.programs[device]
end

---@return sbl.Device
local function run_device()
  return native.device_label() == "cpu" and "cpu" or "cuda"
end

local metatable = {__name = "sbl.kernel"}

---@param self sbl.Kernel
---@param arguments table<string, any>?
---@return sbl.KernelResult
local function call_kernel(self, arguments)
  local definition = definitions[self]
  return display.record(native.run_kernel(definition.signature, definition.programs, arguments))
end

metatable.__call = exports.limit(call_kernel, "kernel(arguments)", 2)

---What a fingerprint goes by, in which the script's line numbers must not count.
---@param self sbl.Kernel
---@return table
function metatable.__identity(self)
  local definition, sources = definitions[self], {}
  for form, text in pairs(definition.sources) do sources[form] = source.without_line_marks("\n" .. text) end
  return {sources, definition.params, definition.defines, definition.flags, definition.name}
end

---@param self sbl.Kernel
---@param key any
---@return integer?
function metatable.__index(self, key)
  if key ~= "registers" and key ~= "local_bytes" or run_device() == "cpu" then return nil end
  return definitions[self].programs.cuda[key]
end

---@param self sbl.Kernel
---@return string
function metatable.__tostring(self)
  local definition, names, forms = definitions[self], {}, {}
  for i, param in ipairs(definition.params) do names[i] = param.name end
  for _, form in ipairs({"each", "cpu", "cuda"}) do forms[#forms + 1] = definition.sources[form] and form end
  return ("kernel(%s): %s"):format(table.concat(names, ", "), table.concat(forms, ", "))
end

---@param options sbl.KernelOptions
---@param caller sbl.Caller
---@return sbl.KernelDefinition
function kernel.define(options, caller)
  check.options(check.type(options, "the options of sbl.kernel", "table"), "sbl.kernel", OPTIONS)
  check.optional_fields(options, "string", {"params", "name", "cpu_flags", "cuda_flags"})
  local sources, code = {}, ""
  for _, form in ipairs({"each", "cpu", "cuda", "header"}) do
    if options[form] ~= nil then sources[form] = source.read(options[form], form, caller) end
    code = code .. (sources[form] or "") .. "\n"
  end
  if not (sources.each or sources.cpu or sources.cuda) then check.fail("sbl.kernel needs each, cpu or cuda") end
  if options.name and not (sources.cpu or sources.cuda) then check.fail("name has no effect on the each form") end
  local defines = read_defines(options.defines, code)
  local params = parameters.parse(options.params or "", defines)
  for _, param in ipairs(params) do
    if param.reduction and (sources.cpu or sources.cuda) then
      check.fail("a %s is for the each form alone", param.reduction)
    elseif param.reduction == "sum" then
      local used = source.blank(sources.each):gsub("for_all%s*%b()", function(head) return (head:gsub("%S", " ")) end)
      source.check_only_added_to(sources.each, used, param.name, 1, #sources.each)
    end
  end
  local definition = {params = params, defines = defines, sources = sources, name = options.name, methods = {},
    flags = {cpu = options.cpu_flags, cuda = options.cuda_flags},
    signature = native.signature(params, spanned_arrays(sources.each or ""))}
  definition.programs = setmetatable({}, {__index = function(_, device) return compile_for(definition, device) end})
  return definition
end

---@param options sbl.KernelOptions
---@return sbl.Kernel
function kernel.new(options)
  local made = setmetatable({}, metatable)
  definitions[made] = native.untimed_call(kernel.define, options, source.caller())
  return made
end

---@param value any
---@return sbl.KernelDefinition?
function kernel.definition(value)
  return definitions[value]
end

return kernel
