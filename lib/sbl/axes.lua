-- The points of a sweep.
local check = require("sbl.check")
local display = require("sbl.display")
local numbers = require("sbl.numbers")

local axes = {}

local RESERVED = {status = true, device = true, seconds = true, message = true}

---@param axis any
---@param taken table<string, boolean>
---@return string[] names
---@return integer length
local function check_axis(axis, taken)
  if type(axis) ~= "table" or next(axis) == nil or axis[1] ~= nil then
    check.fail("each axis is a table of named lists, as in axes = { {size = {1, 2, 4}} }")
  end
  local names = display.sorted_keys(axis)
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
    if #values ~= #axis[names[1]] then
      check.fail("%q and %q move together, but have %d and %d values", names[1], name,
        #axis[names[1]], #values)
    end
  end
  return names, #axis[names[1]]
end

---Every combination, the last axis fastest. Two lists in one axis move together.
---@param list table<string, any[]>[]
---@param has_inputs boolean
---@return table<string, any>[] points
---@return string[] names
function axes.points(list, has_inputs)
  if #display.sorted_keys(list) ~= #list then
    check.fail("axes is a list, so that it has an order: axes = { {a = {1, 2}}, {b = {3, 4}} }")
  end
  local points, all_names, taken = {{}}, {}, {input = has_inputs}
  for _, axis in ipairs(list) do
    local names, length = check_axis(axis, taken)
    table.move(names, 1, #names, #all_names + 1, all_names)
    local extended = {}
    for _, point in ipairs(points) do
      for i = 1, length do
        local next_point = {}
        for name, value in pairs(point) do next_point[name] = value end
        for _, name in ipairs(names) do next_point[name] = numbers.integer_if_whole(axis[name][i]) end
        extended[#extended + 1] = next_point
      end
    end
    points = extended
  end
  return points, all_names
end

return axes
