-- sbl.kernel: a script's own code for the CPU and the GPU.
local check = require("sbl.check")
local compile = require("sbl.user.compile")
local declarations = require("sbl.user.declarations")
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
---@field programs table<string, sbl.Program> by device, and for a method by heap layout
---@field spanned table<string, boolean> the arrays that every item reads or writes at `i`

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
---@return table<string, boolean>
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
local function program_for(definition, device)
  local sources = definition.sources
  if not (sources[device] or sources.each) then
    native.raise("unsupported", ("this kernel has no %s or each form"):format(device))
  end
  definition.programs[device] = definition.programs[device] or compile(device, function()
    return unit.text{form = sources[device] and "FUNCTION" or "EACH", params = definition.params,
      defines = definition.defines, header = sources.header, body = sources[device] or sources.each,
      name = definition.name, leading = not sources[device] and {"const i64 i", "item"} or nil}
  end, definition.flags[device])
  return definition.programs[device]
end

---@param definition sbl.KernelDefinition
---@param arguments table<string, any>
---@param items integer
---@param what string
function kernel.check_lengths(definition, arguments, items, what)
  for _, param in ipairs(definition.params) do
    local array = param.is_pointer and definition.spanned[param.name] and arguments[param.name]
    if array and array.nnz < items then
      check.fail("%s is %d, but %s has only %d elements", what, items, param.name, array.nnz)
    end
  end
end

---@param definition sbl.KernelDefinition
---@param arguments table<string, any>
---@param device sbl.Device
local function check_launch(definition, arguments, device)
  local is_each, over = not definition.sources[device], arguments.over
  local useless = device == "cpu" and {"grid", "block", "shared", not is_each and "chunk" or nil} or {"chunk"}
  for _, name in ipairs(useless) do
    if arguments[name] ~= nil and not (name == "shared" and arguments[name] == 0) then
      native.raise("unsupported", ("%s has no effect on this kernel on %s"):format(name, device))
    end
  end
  if over == nil and is_each then check.fail("the kernel needs over, the number of items") end
  if over == nil and device == "cuda" and arguments.grid == nil then check.fail("the kernel needs grid or over") end
  if not is_each then return end
  if type(arguments.grid) == "table" or type(arguments.block) == "table" then
    check.fail("the each form's grid and block are numbers, since it has one index")
  end
  kernel.check_lengths(definition, arguments, check.integer(over, "over", 0), "over")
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
  arguments = check.optional(arguments, "a kernel's arguments", "table") or {}
  local chosen = arguments.device ~= nil and check.choice(arguments.device, "device", {"cpu", "cuda"}) or nil
  local call, device = parameters.bind(definition.params, arguments, parameters.OPTIONS, chosen)
  device = device or run_device()
  local program = program_for(definition, device)
  check_launch(definition, arguments, device)
  for _, name in ipairs(parameters.OPTIONS) do call[name] = arguments[name] end
  call.is_each = not definition.sources[device]
  return parameters.result(definition.params, native.run_kernel(program.code, call), program)
end

metatable.__call = exports.limit(call_kernel, "kernel(arguments)", 2)

---What a fingerprint goes by, in which the script's line numbers must not count.
---@param self sbl.Kernel
---@return table
function metatable.__identity(self)
  local definition, sources = definitions[self], {}
  for form, text in pairs(definition.sources) do sources[form] = ("\n" .. text):gsub("\n#line [^\n]*\n *", "\n") end
  return {sources, definition.params, definition.defines, definition.flags, definition.name}
end

---@param self sbl.Kernel
---@param key any
---@return integer?
function metatable.__index(self, key)
  if key ~= "registers" and key ~= "local_bytes" or run_device() == "cpu" then return nil end
  return program_for(definitions[self], "cuda")[key]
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
    if param.is_sum and (sources.cpu or sources.cuda) then check.fail("a sum is for the each form alone") end
    if param.is_sum then
      source.check_only_added_to(sources.each, source.blank(sources.each), param.name, 1, #sources.each)
    end
  end
  return {params = params, defines = defines, sources = sources, name = options.name, programs = {},
    flags = {cpu = options.cpu_flags, cuda = options.cuda_flags}, spanned = spanned_arrays(sources.each or "")}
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
