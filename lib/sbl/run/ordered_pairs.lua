-- What `pairs` gives a script for a table with string keys. runtime/ordered_pairs.h says why.
local ordered_pairs = {}

---Numbers come first, then strings, then the keys that have no order.
---@param fields table
---@return fun(_: table, key: any): any, any step as `next` does, it passes over fields that were since cleared
---@return table fields
function ordered_pairs.iterate(fields)
  local keys, strings, others, position_of = {}, {}, {}, {}
  for key in next, fields do
    local list = type(key) == "number" and keys or type(key) == "string" and strings or others
    list[#list + 1] = key
  end
  table.sort(keys)
  table.sort(strings)
  for _, list in ipairs({strings, others}) do table.move(list, 1, #list, #keys + 1, keys) end
  for position = 1, #keys do position_of[keys[position]] = position end
  return function(_, previous)
    for position = (position_of[previous] or 0) + 1, #keys do
      local value = rawget(fields, keys[position])
      if value ~= nil then return keys[position], value end
    end
  end, fields
end

return ordered_pairs
