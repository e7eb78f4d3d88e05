-- sbl.class, and the layout of a heap that has such classes.
local check = require("sbl.check")
local collections = require("sbl.collections")
local declarations = require("sbl.user.declarations")
local native = require("sbl.native")

local classes = {}

---@class sbl.ClassDefinition
---@field name string
---@field base sbl.ClassDefinition?
---@field is_abstract boolean?
---@field fields sbl.Declaration[] the inherited ones first
---@field by_name table<string, integer>
---@field sizes integer[] the fields' bytes

---A class as sbl.native takes it.
---@class sbl.ClassShape
---@field name string
---@field abstract boolean?
---@field [integer] {bytes: integer, targets: integer?}

---@class sbl.HeapLayout
---@field list sbl.ClassDefinition[]
---@field shapes sbl.ClassShape[]
---@field positions table<string, integer> by name
---@field families table<string, integer> by name: a bit for the class, unless it is abstract, and for each subclass
---@field is_debug boolean
---@field allocator sbl.Allocator
---@field arrays table<sbl.Array, string> those of heap:references, with their class
---@field columns table<sbl.Array, string> those of references, with their class
---@field types string? the C++ source of the classes
---@field key string? a checksum of it

local MOST_CLASSES, MOST_FIELDS, MOST_BYTES = 8, 24, 4096
local DTYPE_BYTES = {u8 = 1, f32 = 4, i32 = 4}

local definitions = setmetatable({}, {__mode = "k"}) ---@type table<sbl.Class, sbl.ClassDefinition>
local layouts = setmetatable({}, {__mode = "k"}) ---@type table<sbl.Heap, sbl.HeapLayout>

local metatable = {__name = "sbl.class"}

---@param class sbl.Class
---@return string
function metatable.__tostring(class)
  return ("class %s%s of %d bytes: %s"):format(class.name, class.base and " (" .. class.base.name .. ")" or "",
    class.bytes, table.concat(class.fields, ", "))
end

---@param class sbl.Class
---@return table what a fingerprint goes by
function metatable.__identity(class)
  return definitions[class]
end

---@param name string
---@param fields string
---@param options sbl.ClassOptions?
---@return sbl.Class
function classes.declare(name, fields, options)
  declarations.check_name(name, "a class's name")
  options = check.optional(options, "the options of sbl.class", "table") or {}
  check.options(options, "sbl.class", {"base", "abstract"})
  local base = definitions[options.base]
  if options.base ~= nil and not base then check.fail("base must be a class, got %s", native.show(options.base)) end
  local all = collections.concatenated(base and base.fields or {}, declarations.parse(fields, name))
  local definition = {name = name, base = base, fields = all, by_name = {}, sizes = {},
    is_abstract = check.optional(options.abstract, "abstract", "boolean")}
  local class = setmetatable({name = name, base = options.base, fields = {}, bytes = 0}, metatable)
  for i, field in ipairs(all) do
    local is_value = field.dtype ~= nil or field.type == "rng"
    if is_value == field.is_pointer or field.class or field.is_const or field.reduction or field.name == "self" then
      check.fail("%s: the field %s must be %s, an rng, or a pointer to a class", name, field.name, declarations.TYPES)
    end
    if definition.by_name[field.name] then check.fail("%s already inherits the field %s", name, field.name) end
    local length = check.integer(field.length or 1, "the length of " .. field.name, 1, MOST_BYTES)
    definition.by_name[field.name], class.fields[i] = i, field.name
    definition.sizes[i] = length * (DTYPE_BYTES[field.dtype] or 8)
    class.bytes = class.bytes + definition.sizes[i]
  end
  if #class.fields == 0 or #class.fields > MOST_FIELDS or class.bytes > MOST_BYTES then
    check.fail("a class has from 1 to %d fields and at most %d bytes; %s has %d and %d", MOST_FIELDS, MOST_BYTES, name,
      #class.fields, class.bytes)
  end
  definitions[class], declarations.is_class[name] = definition, true
  return class
end

---@param layout sbl.HeapLayout
local function find_families(layout)
  for position, class in ipairs(layout.list) do
    if class.base and layout.list[layout.positions[class.base.name]] ~= class.base then
      check.fail("%s's base %s is not among classes", class.name, class.base.name)
    end
    local ancestor = class ---@type sbl.ClassDefinition?
    while ancestor do
      layout.families[ancestor.name] = (layout.families[ancestor.name] or 0) |
        (class.is_abstract and 0 or 1 << position - 1)
      ancestor = ancestor.base
    end
  end
end

---@param layout sbl.HeapLayout
---@param class sbl.ClassDefinition
---@return sbl.ClassShape
local function shape_of(layout, class)
  local shape = {name = class.name, abstract = class.is_abstract}
  for i, field in ipairs(class.fields) do
    if field.is_pointer and not layout.families[field.type] then
      check.fail("%s's field %s refers to %s, which is not among classes", class.name, field.name, field.type)
    end
    shape[i] = {bytes = class.sizes[i], targets = field.is_pointer and layout.families[field.type] or nil}
  end
  if layout.is_debug then shape[#shape + 1] = {bytes = 4} end -- the mark that `destroy` sets
  return shape
end

---@param given sbl.Class[]
---@param is_debug boolean
---@return sbl.HeapLayout
local function lay_out(given, is_debug)
  if definitions[given] or not check.type(given, "classes", "table")[1] or #given > MOST_CLASSES then
    check.fail("classes is a list of 1 to %d, as in classes = {Particle}", MOST_CLASSES)
  end
  local layout = {list = {}, shapes = {}, positions = {}, families = {}, is_debug = is_debug,
    arrays = setmetatable({}, {__mode = "k"}), columns = setmetatable({}, {__mode = "k"})}
  for i, class in ipairs(check.list(given, "classes")) do
    local known = definitions[class] or check.fail("classes holds %s, which sbl.class did not make", native.show(class))
    if layout.positions[known.name] then check.fail("classes has %s twice", known.name) end
    layout.list[i], layout.positions[known.name] = known, i
  end
  find_families(layout)
  for i, class in ipairs(layout.list) do layout.shapes[i] = shape_of(layout, class) end
  return layout
end

---@param options sbl.HeapOptions
---@return sbl.Heap
function classes.new_heap(options)
  local layout = lay_out(options.classes, options.debug == true)
  local heap = native.heap(options, layout.shapes)
  layouts[heap], layout.allocator = layout, heap.allocator
  return heap
end

---Lays a heap without classes out for these, until the result is closed. That leaves it empty.
---@param heap sbl.Heap
---@param given sbl.Class[]
---@param is_debug boolean
---@return table loan
function classes.borrow(heap, given, is_debug)
  if layouts[heap] then check.fail("a workload needs a heap without classes, which it lays out for its own") end
  local layout = lay_out(given, is_debug)
  native.heap_adopt(heap, layout.shapes)
  layouts[heap], layout.allocator = layout, heap.allocator
  return setmetatable({}, {__close = function()
    layouts[heap] = nil
    native.heap_clear(heap, {})
    native.heap_adopt(heap)
  end})
end

---@param heap sbl.Heap
---@return sbl.HeapLayout?
function classes.layout_if_any(heap)
  return layouts[heap]
end

---@param heap sbl.Heap
---@return sbl.HeapLayout
function classes.layout(heap)
  if not layouts[heap] then check.fail("this needs a heap that was made with classes") end
  return layouts[heap]
end

---@param heap sbl.Heap
---@param class sbl.Class
---@return sbl.HeapLayout
---@return sbl.ClassDefinition
function classes.find(heap, class)
  local layout, definition = classes.layout(heap), definitions[class]
  if not definition then check.fail("expected a class from sbl.class, got %s", native.show(class)) end
  if layout.list[layout.positions[definition.name]] ~= definition then
    check.fail("%s is not among this heap's classes", definition.name)
  end
  return layout, definition
end

return classes
