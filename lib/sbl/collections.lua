-- Lists, sets and the keys of tables.
local collections = {}

---@param a any
---@param b any
---@return boolean
function collections.key_before(a, b)
  if type(a) == "number" and type(b) == "number" then return a < b end
  if type(a) ~= type(b) then return type(a) < type(b) end
  return tostring(a) < tostring(b)
end

---@param fields table
---@return any[]
function collections.sorted_keys(fields)
  local keys, count, are_names = {nil, nil, nil, nil}, 0, true -- with room for a few, which saves three rehashes
  for key in pairs(fields) do
    count = count + 1
    keys[count], are_names = key, are_names and type(key) == "string"
  end
  table.sort(keys, not are_names and collections.key_before or nil)
  return keys
end

---@param ... string[]
---@return string[] names in order, each once
function collections.union(...)
  local names, is_listed = {}, {}
  for _, list in ipairs({...}) do
    for _, name in ipairs(list) do
      if not is_listed[name] then names[#names + 1], is_listed[name] = name, true end
    end
  end
  return names
end

---@generic T
---@param ... T[]
---@return T[] list a new one, with the items of each in turn
function collections.concatenated(...)
  local all = {}
  for _, list in ipairs({...}) do table.move(list, 1, #list, #all + 1, all) end
  return all
end

---@param list any[]
---@return table<any, boolean>
function collections.set_of(list)
  local set = {}
  for _, name in ipairs(list) do set[name] = true end
  return set
end

---@param fields table
---@return boolean whether its keys are 1 to n, and no others
function collections.is_list(fields)
  local count = 0
  for _ in pairs(fields) do
    count = count + 1
    if fields[count] == nil then return false end
  end
  return true
end

---A table with the fields of each in turn, so that a later one's value wins.
---@param ... table
---@return table
function collections.merged(...)
  local all = {}
  for _, fields in ipairs({...}) do
    for key, value in pairs(fields) do all[key] = value end
  end
  return all
end

return collections
