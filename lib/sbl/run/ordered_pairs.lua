-- What `pairs` gives a script for a table with string keys. runtime/ordered_pairs.h says why.
--
-- A loop that takes one key and leaves would sort a large table for each key. So the next loop on the same line goes
-- on with the same list, and meets any keys that were added after the rest.
local ordered_pairs = {}

local LARGE = 256 -- keys

---@class sbl.KeyList
---@field line integer
---@field keys any[]
---@field position_of table<any, integer>
---@field first integer those before it have been cleared

local unfinished = setmetatable({}, {__mode = "k"}) ---@type table<table, sbl.KeyList>

---Numbers come first, then strings, then the keys that have no order.
---@param list sbl.KeyList
---@param fields table
local function add_new_keys(list, fields)
  local numbers, strings, others, keys, position_of = {}, {}, {}, list.keys, list.position_of
  for key in next, fields do
    local kind = type(key) == "number" and numbers or type(key) == "string" and strings or others
    if (position_of[key] or 0) < list.first then kind[#kind + 1] = key end
  end
  table.sort(numbers)
  table.sort(strings)
  for _, kind in ipairs({numbers, strings, others}) do
    for _, key in ipairs(kind) do keys[#keys + 1], position_of[key] = key, #keys + 1 end
  end
end

---@param fields table
---@param line integer the script's
---@return fun(_: table, key: any): any, any step as `next` does, it passes over fields that were since cleared
---@return table fields
function ordered_pairs.iterate(fields, line)
  local list, is_whole = unfinished[fields], false
  if not list or list.line ~= line then
    list, is_whole = {line = line, keys = {}, position_of = {}, first = 1}, true
    add_new_keys(list, fields)
    unfinished[fields] = #list.keys > LARGE and list or nil
  end
  local keys = list.keys
  return function(_, previous)
    local position = previous == nil and list.first or (list.position_of[previous] or #keys) + 1
    while position <= #keys or not is_whole do
      if position > #keys then
        add_new_keys(list, fields)
        is_whole = true
      else
        local value = rawget(fields, keys[position])
        if value ~= nil then return keys[position], value end
        if position == list.first then list.first = position + 1 end
        position = position + 1
      end
    end
    unfinished[fields] = nil
  end, fields
end

return ordered_pairs
