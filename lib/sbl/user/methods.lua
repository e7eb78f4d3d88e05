-- heap:new and heap:each.
local check = require("sbl.check")
local classes = require("sbl.user.classes")
local compile = require("sbl.user.compile")
local display = require("sbl.display")
local kernel = require("sbl.user.kernel")
local method_source = require("sbl.user.method_source")
local native = require("sbl.native")
local parameters = require("sbl.user.parameters")
local proxies = require("sbl.user.proxies")
local references = require("sbl.user.references")
local source = require("sbl.user.source")
local unit = require("sbl.user.unit")

local methods = {}

local of_text = {} ---@type table<string, sbl.KernelDefinition>

-- Names that C leaves free.
local RENAMED = "#define new sbl_new\n#define delete sbl_delete\n#define this sbl_this"
-- Names of sbl's that give way to a script's own function or type, and the text around such a definition.
local YIELDING = {"cast", "fence", "rng", "rng_seed", "rng_next", "rng_unit", "rng_below"}
local DEFINITIONS = {{"[%w*]%s*%f[%w_]", "%s*%b()%s*{"}, {"struct%s+", "%s*{"}, {"}%s*", "%s*;"},
  {"typedef[%w_%s]+%s", "%s*;"}}

---@param heap sbl.Heap
---@param method sbl.Method
---@param arguments table<string, any>
---@return sbl.KernelDefinition
local function definition_of(heap, method, arguments)
  local definition = kernel.definition(method)
  if definition then return definition.sources.each and definition or check.fail("a method needs the each form") end
  if type(method) ~= "string" then check.fail("a method is C source or an sbl.kernel, got %s", native.show(method)) end
  local params = parameters.suiting(arguments, function(value) return references.c_type(heap, value) end)
  local caller = source.caller()
  local key = ("%s\0%s\0%s"):format(caller.file, params, method)
  of_text[key] = of_text[key] or native.untimed_call(kernel.define, {params = params, each = method}, caller)
  return of_text[key]
end

---@param layout sbl.HeapLayout
---@param header string the script's helpers, blanked
---@return string all that comes before the script's source
local function preamble(layout, header)
  local is_ambient = layout.is_debug or header:find("make") or header:find("destroy") or header:find("for_all")
  local lines = {layout.allocator == "system" and "#define SBL_SYSTEM_MODULE" or "",
    layout.is_debug and "#define SBL_DEBUG" or "", is_ambient and "#define SBL_AMBIENT" or "",
    source.header("user/objects.h"), layout.types, RENAMED}
  for _, name in ipairs(YIELDING) do
    for _, shape in ipairs(DEFINITIONS) do
      if header:find(shape[1] .. name .. shape[2]) then
        lines[#lines + 1] = ("#undef %s\n#define %s sbl_own_%s"):format(name, name, name)
      end
    end
  end
  return table.concat(lines, "\n")
end

---@param heap sbl.Heap
---@param name string the class's
---@param definition sbl.KernelDefinition
---@param is_do_all boolean
---@return sbl.Program
local function compile_method(heap, name, definition, is_do_all)
  local layout, sources, defines, looped = classes.layout(heap), definition.sources, definition.defines, 0
  local program = compile(heap.device, function()
    local header = sources.header or ""
    looped = method_source.check(sources.each, layout, defines) | method_source.check(header, layout, defines)
    local destroys = source.blank(sources.each):find("destroy%s*%(%s*self%s*%)")
    if destroys and looped & layout.families[name] ~= 0 then
      source.fail(sources.each, destroys, "other threads' for_all reads this object, so mark it and destroy it later")
    end
    local own = is_do_all and "(%s *)sbl_whole_ref(&sbl_entered.args->pass.heap, item)" or "sbl_make<%s>(sbl_entered)"
    local leading = {"const sbl_context sbl_here", "sbl_entered", name .. " *const self", own:format(name)}
    if not is_do_all then leading[5], leading[6] = "const i64 i", "item" end
    return unit.text{form = "METHOD", params = definition.params, defines = defines, leading = leading,
      before = preamble(layout, source.blank(header)), body = method_source.spell(sources.each, layout, defines),
      header = sources.header and method_source.spell(header, layout, defines)}
  end, definition.flags[heap.device], "c++")
  return {code = program.code, setup_seconds = program.setup_seconds, looped = looped}
end

---@param heap sbl.Heap
---@param class sbl.Class
---@param count integer? for a constructor
---@param method sbl.Method
---@param arguments table<string, any>?
---@return sbl.KernelResult
local function run(heap, class, count, method, arguments)
  local layout, own = classes.find(heap, class)
  if count and own.is_abstract then check.fail("%s is abstract, so only its subclasses have objects", own.name) end
  if not layout.types then
    layout.types = proxies.write(layout, native.heap_layout(heap))
    layout.key = native.text_checksum(layout.types .. heap.allocator .. heap.device)
  end
  arguments = check.optional(arguments, "a method's arguments", "table") or {}
  local definition = definition_of(heap, method, arguments)
  for _, param in ipairs(definition.params) do
    if param.class then references.check_argument(heap, param, arguments[param.name]) end
  end
  local key = ("%s %s %s"):format(layout.key, own.name, not count)
  local program = definition.methods[key] or compile_method(heap, own.name, definition, not count)
  definition.methods[key] = program
  local _ <close> = layout.is_debug and setmetatable({}, {__close = function()
    native.heap_reap(heap, references.arrays(layout))
  end}) or nil
  return display.record(native.run_method(definition.signature, program, arguments, heap, layout.families[own.name],
    count))
end

---@param heap sbl.Heap
---@param class sbl.Class
---@param count integer
---@param constructor sbl.Method?
---@param arguments table<string, any>?
---@return sbl.KernelResult
function methods.new(heap, class, count, constructor, arguments)
  if constructor == nil and arguments ~= nil then check.fail("there are arguments, but no constructor to take them") end
  return run(heap, class, check.integer(count, "the number of objects", 0), constructor or "", arguments)
end

---@param heap sbl.Heap
---@param class sbl.Class
---@param method sbl.Method
---@param arguments table<string, any>?
---@return sbl.KernelResult
function methods.each(heap, class, method, arguments)
  return run(heap, class, nil, method, arguments)
end

return methods
