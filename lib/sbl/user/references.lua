-- A heap's objects as a script holds them: columns, arrays of references, and references as arguments.
local check = require("sbl.check")
local classes = require("sbl.user.classes")
local display = require("sbl.display")
local native = require("sbl.native")

local references = {}

---@param heap sbl.Heap
---@param class sbl.Class
---@param name string
---@return sbl.Array
function references.column(heap, class, name)
  local layout, definition = classes.find(heap, class)
  native.heap_layout(heap)
  local names = {"self"}
  for i, field in ipairs(definition.fields) do names[i + 1] = field.name end
  local number = definition.by_name[check.choice(name, "the field", names)] or 0
  local field = definition.fields[number] or {is_pointer = true, type = definition.name}
  local dtype = field.is_unsigned and field.dtype == "i32" and "i64" or field.dtype or "i64"
  local members, parts = layout.families[definition.name] | 1 << layout.positions[definition.name] - 1, {}
  for id = 0, #layout.list - 1 do
    if members >> id & 1 == 1 then parts[#parts + 1] = native.heap_column(heap, id, number - 1, dtype, field.length) end
  end
  local column = parts[2] and native.concat(parts) or parts[1]
  layout.columns[column] = field.is_pointer and field.type or nil
  return column
end

---@param heap sbl.Heap
---@param class sbl.Class
---@param count integer
---@return sbl.Array
function references.references(heap, class, count)
  local layout, definition = classes.find(heap, class)
  local array = native.zeros({check.integer(count, "the number of references", 0)}, {dtype = "i64",
    device = heap.device})
  layout.arrays[array] = definition.name
  return array
end

---@param layout sbl.HeapLayout?
---@return sbl.Array[] those of heap:references that are still open
function references.arrays(layout)
  local open = {}
  for array in pairs(layout and layout.arrays or {}) do
    if pcall(function() return #array end) then open[#open + 1] = array end
  end
  return open
end

---@param heap sbl.Heap
function references.clear(heap)
  native.heap_clear(heap, references.arrays(classes.layout_if_any(heap)))
end

---@param heap sbl.Heap
---@param class sbl.Class?
---@return sbl.DefragmentResult
function references.defragment(heap, class)
  local layout = classes.layout(heap)
  local family = 0xff
  if class ~= nil then family = layout.families[select(2, classes.find(heap, class)).name] end
  local seconds, moved = native.heap_defragment(heap, references.arrays(layout), family)
  return display.record{seconds = seconds, moved = moved}
end

---@param heap sbl.Heap
---@param value any
---@return string? the C type of a reference into this heap, or of an array from heap:references
function references.c_type(heap, value)
  local layout = classes.layout(heap)
  if layout.arrays[value] then return layout.arrays[value] .. " **" end
  -- `system` has no region, so there a smaller integer is more likely to be a number. An f64 holds it exactly.
  local may_be = math.type(value) == "integer" and (layout.allocator ~= "system" or value >= 1 << 53)
  local position = may_be and native.heap_class_of(heap, value)
  return position and layout.list[position].name .. " *" or nil
end

---@param heap sbl.Heap
---@param position integer
---@param reference integer
---@return boolean
local function is_alive(heap, position, reference)
  for _, own in ipairs(native.heap_column(heap, position - 1, -1, "i64"):totable()) do
    if own == reference then return true end
  end
  return false
end

---@param heap sbl.Heap
---@param param sbl.Declaration with a class
---@param value any
function references.check_argument(heap, param, value)
  local layout = classes.layout(heap)
  local family = layout.families[param.class]
  if not family then check.fail("%s refers to %s, which is not among this heap's classes", param.name, param.class) end
  if value == nil or value == 0 and not param.is_pointer then return end
  if param.is_pointer then
    local held = layout.arrays[value] or layout.columns[value]
    if held ~= param.class then
      check.fail("%s is declared %s **, and needs this heap's references(%s, n), not %s", param.name, param.class,
        param.class, held and "those to " .. held or native.show(value))
    end
    return
  end
  local position = math.type(value) == "integer" and native.heap_class_of(heap, value)
  if not position or family >> position - 1 & 1 == 0 then
    check.fail("%s is declared %s *, and needs 0 or a reference to one in this heap, not %s", param.name, param.class,
      position and "to class " .. layout.list[position].name or native.show(value))
  elseif layout.is_debug and not is_alive(heap, position, value) then
    native.raise("verify", ("%s is a dangling reference to a destroyed or moved %s"):format(param.name, param.class))
  end
end

return references
