-- sbl.class, and the methods of a heap that has such classes.
local check = require("sbl.check")
local compile = require("sbl.user.compile")
local declarations = require("sbl.user.declarations")
local display = require("sbl.display")
local kernel = require("sbl.user.kernel")
local native = require("sbl.native")
local parameters = require("sbl.user.parameters")
local source = require("sbl.user.source")
local translate = require("sbl.user.translate")
local unit = require("sbl.user.unit")

local classes = {}

---@class sbl.ClassDefinition
---@field name string
---@field fields sbl.Declaration[]
---@field by_name table<string, integer>
---@field sizes integer[]|{name: string} the fields' bytes, for sbl.native

---@class sbl.HeapClasses
---@field list sbl.ClassDefinition[]
---@field types string? their C source
---@field layout string? a checksum of it

local MOST_CLASSES, MOST_FIELDS, MOST_BYTES = 8, 16, 4096

local definitions = setmetatable({}, {__mode = "k"}) ---@type table<sbl.Class, sbl.ClassDefinition>
local of_heap = setmetatable({}, {__mode = "k"}) ---@type table<sbl.Heap, sbl.HeapClasses>
local of_text = {} ---@type table<string, sbl.KernelDefinition>

local metatable = {__name = "sbl.class"}

---@param class sbl.Class
---@return string
function metatable.__tostring(class)
  return ("class %s of %d bytes: %s"):format(class.name, class.bytes, table.concat(class.fields, ", "))
end

---@param class sbl.Class
---@return table what a fingerprint goes by
function metatable.__identity(class)
  return definitions[class]
end

---@param name string
---@param fields string
---@return sbl.Class
function classes.declare(name, fields)
  declarations.check_name(name, "a class's name")
  local definition = {name = name, fields = declarations.parse(fields, name), by_name = {}, sizes = {name = name}}
  local class = setmetatable({name = name, fields = {}, bytes = 0}, metatable)
  for i, field in ipairs(definition.fields) do
    if (field.dtype ~= nil) == field.is_pointer or field.is_const or field.reduction or field.name == "self" then
      check.fail("%s: the field %s must be %s, or a pointer to a class", name, field.name, declarations.TYPES)
    end
    local length = check.integer(field.length or 1, "the length of " .. field.name, 1, MOST_BYTES)
    definition.by_name[field.name], class.fields[i] = i, field.name
    definition.sizes[i] = length * ((field.dtype or "i64"):find("64") and 8 or 4)
    class.bytes = class.bytes + definition.sizes[i]
  end
  if #class.fields == 0 or #class.fields > MOST_FIELDS or class.bytes > MOST_BYTES then
    check.fail("a class has from 1 to %d fields and at most %d bytes; %s has %d and %d", MOST_FIELDS, MOST_BYTES, name,
      #class.fields, class.bytes)
  end
  definitions[class] = definition
  return class
end

---@param options sbl.HeapOptions
---@return sbl.Heap
function classes.new_heap(options)
  local list, sizes, has = {}, {}, {}
  if definitions[options.classes] or not check.type(options.classes, "classes", "table")[1] or
    #options.classes > MOST_CLASSES then
    check.fail("classes is a list of 1 to %d, as in classes = {Particle}", MOST_CLASSES)
  end
  for i, class in ipairs(check.list(options.classes, "classes")) do
    list[i] = definitions[class] or check.fail("classes holds %s, which sbl.class did not make", native.show(class))
    if has[list[i].name] then check.fail("classes has %s twice", list[i].name) end
    sizes[i], has[list[i].name] = list[i].sizes, true
  end
  for _, class in ipairs(list) do
    for _, field in ipairs(class.fields) do
      if field.is_pointer and not has[field.type] then
        check.fail("%s's field %s refers to %s, which is not among classes", class.name, field.name, field.type)
      end
    end
  end
  local heap = native.heap(options, sizes)
  of_heap[heap] = {list = list}
  return heap
end

---@param heap sbl.Heap
---@param class sbl.Class
---@return sbl.HeapClasses
---@return integer position of the class
local function find_class(heap, class)
  local kept = of_heap[heap]
  if not kept then check.fail("this needs a heap that was made with classes, and a colon, as in heap:each(...)") end
  if not definitions[class] then check.fail("expected a class from sbl.class, got %s", native.show(class)) end
  local position
  for i, known in ipairs(kept.list) do position = known == definitions[class] and i or position end
  if not position then check.fail("%s is not among this heap's classes", definitions[class].name) end
  if not kept.types then
    kept.types = translate.classes(kept.list, native.heap_layout(heap), heap.device)
    kept.layout = native.text_checksum(kept.types .. heap.allocator .. heap.device)
  end
  return kept, position
end

---@param method sbl.Method
---@param arguments table<string, any>
---@return sbl.KernelDefinition
local function definition_of(method, arguments)
  local definition = kernel.definition(method)
  if definition then return definition.sources.each and definition or check.fail("a method needs the each form") end
  if type(method) ~= "string" then check.fail("a method is C source or an sbl.kernel, got %s", native.show(method)) end
  local params, caller = parameters.suiting(arguments), source.caller()
  local key = ("%s\0%s\0%s"):format(caller.file, params, method)
  of_text[key] = of_text[key] or native.untimed_call(kernel.define, {params = params, each = method}, caller)
  return of_text[key]
end

---@param heap sbl.Heap
---@param position integer the class's
---@param definition sbl.KernelDefinition
---@param is_do_all boolean
---@return sbl.Program
local function compile_method(heap, position, definition, is_do_all)
  local kept, device, looped = of_heap[heap], heap.device, 0
  local name, sources = kept.list[position].name, definition.sources
  local program = compile(device, function()
    local body
    body, looped = translate.method(sources.each, kept.list, device, definition.defines)
    local destroys = source.blank(sources.each):find("destroy%s*%(%s*self%s*%)")
    if destroys and looped >> position - 1 & 1 == 1 then
      source.fail(sources.each, destroys, "other threads' for_all reads this object, so mark it and destroy it later")
    end
    local leading = {"sbl_heap_user *sbl_user", "sbl_user", "const sbl_method_args *sbl_args", "sbl_args",
      name .. " *const self", is_do_all and ("(%s *)sbl_whole_ref(&sbl_args->pass.heap, item)"):format(name) or
      ("sbl_make_%s(sbl_user, sbl_args)"):format(name), not is_do_all and "const i64 i" or nil, not is_do_all and
        "item" or nil}
    local module = heap.allocator == "system" and "#define SBL_SYSTEM_MODULE" or ""
    return unit.text{form = "METHOD", params = definition.params, defines = definition.defines, leading = leading,
      before = table.concat({module, source.header("user/objects.h"), kept.types}, "\n"),
      body = (is_do_all and "" or "if (!self) return;\n") .. body,
      header = sources.header and (translate.helpers(sources.header, kept.list, device, definition.defines))}
  end, definition.flags[device])
  return {code = program.code, setup_seconds = program.setup_seconds, looped = looped}
end

---@param heap sbl.Heap
---@param class sbl.Class
---@param count integer? for a constructor
---@param method sbl.Method
---@param arguments table<string, any>?
---@return sbl.KernelResult
local function run(heap, class, count, method, arguments)
  local kept, position = find_class(heap, class)
  arguments = check.optional(arguments, "a method's arguments", "table") or {}
  local definition = definition_of(method, arguments)
  local key = ("%s %d %s"):format(kept.layout, position, not count)
  local program = definition.methods[key] or compile_method(heap, position, definition, not count)
  definition.methods[key] = program
  return display.record(native.run_method(definition.signature, program, arguments, heap, position - 1, count))
end

---@param heap sbl.Heap
---@param class sbl.Class
---@param count integer
---@param constructor sbl.Method?
---@param arguments table<string, any>?
---@return sbl.KernelResult
function classes.new(heap, class, count, constructor, arguments)
  if constructor == nil and arguments ~= nil then check.fail("there are arguments, but no constructor to take them") end
  return run(heap, class, check.integer(count, "the number of objects", 0), constructor or "", arguments)
end

---@param heap sbl.Heap
---@param class sbl.Class
---@param method sbl.Method
---@param arguments table<string, any>?
---@return sbl.KernelResult
function classes.each(heap, class, method, arguments)
  return run(heap, class, nil, method, arguments)
end

---@param heap sbl.Heap
---@param class sbl.Class
---@param name string
---@return sbl.Array
function classes.column(heap, class, name)
  local kept, position = find_class(heap, class)
  local definition, names = kept.list[position], {"self"}
  for i, field in ipairs(definition.fields) do names[i + 1] = field.name end
  local number = definition.by_name[check.choice(name, "the field", names)] or 0
  local field = definition.fields[number] or {}
  return native.heap_column(heap, position - 1, number - 1, field.is_unsigned and "i64" or field.dtype or "i64",
    field.length)
end

return classes
