-- The points of a sweep.
local check = require("sbl.check")
local collections = require("sbl.collections")
local numbers = require("sbl.numbers")

local axes = {}

local MAX_DEPTH = 8
local RESERVED = {status = true, device = true, seconds = true, message = true, ["repeat"] = true}

---@param axis any
---@param taken table<string, boolean>
---@return string[] names
---@return integer length
local function check_axis(axis, taken)
  if type(axis) ~= "table" or next(axis) == nil or axis[1] ~= nil then
    check.fail("each axis is a table of named lists, as in axes = { {size = {1, 2, 4}} }")
  end
  local names = collections.sorted_keys(axis)
  for _, name in ipairs(names) do
    check.type(name, "an axis's name", "string")
    if taken[name] or RESERVED[name] then
      check.fail("an axis cannot be called %q, since another column has that name", name)
    end
    taken[name] = true
    local values = axis[name]
    if type(values) ~= "table" or #values == 0 then
      check.fail("the axis %q must be a list with one value at least", name)
    end
    if not collections.is_list(values) then
      check.fail("the axis %q must be a plain list, with no nil and no named entry", name)
    end
    if #values ~= #axis[names[1]] then
      check.fail("%q and %q move together, but have %d and %d values", names[1], name,
        #axis[names[1]], #values)
    end
  end
  return names, #axis[names[1]]
end

---@param value any
---@param name_of fun(object: any): string for what cannot be looked into, such as a function or a kernel
---@param depth integer
---@return string
local function describe(value, name_of, depth)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) == "number" then return numbers.exact(value) end
  if type(value) == "boolean" then return tostring(value) end
  if type(value) ~= "table" or depth > MAX_DEPTH or getmetatable(value) and next(value) == nil then
    return name_of(value)
  end
  local items = {}
  for i, key in ipairs(collections.sorted_keys(value)) do
    local name = type(key) == "string" and key or describe(key, name_of, depth + 1)
    items[i] = (key == i and "" or name .. " = ") .. describe(value[key], name_of, depth + 1)
  end
  return "{" .. table.concat(items, ", ") .. "}"
end

---@param value any
---@param name_of fun(object: any): string
---@return string|number|boolean
function axes.label_with(value, name_of)
  if type(value) == "string" or type(value) == "boolean" then return value end
  if type(value) == "number" then return numbers.integer_if_whole(value) end
  return describe(value, name_of, 1)
end

---What stands for a value in a table that is read from the journal. A function or an object goes by
---its position in its list.
---@param value any
---@param position integer
---@return string|number|boolean
function axes.label(value, position)
  return axes.label_with(value, function(object) return type(object) .. " " .. position end)
end

---The same in the journals that have no fingerprints, where every kernel is {}.
---@param value any
---@param position integer
---@return string|number|boolean
function axes.first_release_label(value, position)
  return axes.label_with(value, function(object)
    return type(object) == "table" and next(object) == nil and "{}" or type(object) .. " " .. position
  end)
end

---@param list table<string, any[]>[]
---@param convert fun(value: any, position: integer): any
---@return table<string, any[]>[]
local function map(list, convert)
  local converted = {}
  for i, axis in ipairs(list) do
    converted[i] = {}
    for name, values in pairs(axis) do
      converted[i][name] = {}
      for position = 1, #values do converted[i][name][position] = convert(values[position], position) end
    end
  end
  return converted
end

---@param options {axes: table[]?, inputs: any[]?}
---@param convert fun(value: any, position: integer): any
---@return {axes: table[], inputs: any[]?}
function axes.map(options, convert)
  return {axes = map(options.axes or {}, convert), inputs = map({{input = options.inputs}}, convert)[1].input}
end

---The axes and inputs as the journal has them, with a fingerprint in place of each value that JSON cannot hold.
---@param call sbl.Call
---@param options {axes: table[]?, inputs: any[]?}
---@return table definition with labels for those in `shown`, if there are any
function axes.definition(call, options)
  local has_objects = false
  local definition = axes.map(options, function(value)
    if type(value) == "string" or type(value) == "number" or type(value) == "boolean" then return value end
    has_objects = true
    return type(value) .. " " .. call:identify(value)
  end) --[[@as table]]
  definition.shown = has_objects and axes.map(options, axes.label) or nil
  return definition
end

---Checks the axes.
---@param list table<string, any[]>[]
---@param has_inputs boolean
---@return string[] names
---@return number points how many there are
function axes.check(list, has_inputs)
  if not collections.is_list(list) then
    check.fail("axes is a list, so that it has an order: axes = { {a = {1, 2}}, {b = {3, 4}} }")
  end
  local all_names, taken, count = {}, {input = has_inputs}, 1.0
  for _, axis in ipairs(list) do
    local names, length = check_axis(axis, taken)
    table.move(names, 1, #names, #all_names + 1, all_names)
    count = count * length
  end
  return all_names, numbers.integer_if_whole(count)
end

---One of all the combinations, of which the last axis moves fastest. Two lists in one axis move together.
---@param list table<string, any[]>[]
---@param number integer from 1
---@param input any
---@return table<string, any>
function axes.point(list, number, input)
  local point, rest = {input = input}, number - 1
  for i = #list, 1, -1 do
    local length = 1
    for name, values in next, list[i] do
      length = #values
      point[name] = values[rest % length + 1]
    end
    rest = rest // length
  end
  return point
end

return axes
