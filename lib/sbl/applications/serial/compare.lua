-- Holds a heap's objects against a serial program's.
local native = require("sbl.native")

local compare = {}

---@param is_right any
---@param format string
---@param ... any
function compare.expect(is_right, format, ...)
  if not is_right then native.raise("verify", "the result is wrong: " .. format:format(...)) end
end

---Each of `wanted` must be in the heap exactly once, with the same fields, and the class must have no other object.
---@param heap sbl.Heap
---@param class sbl.Class
---@param key string the field that names an object
---@param wanted table<integer, table> by that key
---@param tolerances table<string, number> by field
function compare.objects(heap, class, key, wanted, tolerances)
  local keys, is_seen = heap:column(class, key):totable(), {}
  for _, name in ipairs(keys) do
    compare.expect(wanted[name] and not is_seen[name], "the %s with %s %d is one too many", class.name, key, name)
    is_seen[name] = true
  end
  for name in pairs(wanted) do compare.expect(is_seen[name], "the %s with %s %d is missing", class.name, key, name) end
  for field, tolerance in pairs(tolerances) do
    for k, value in ipairs(heap:column(class, field):totable()) do
      local right = wanted[keys[k]][field]
      compare.expect(math.abs(value - right) <= tolerance, "the %s with %s %d has %s %s, and a serial run gives %s",
        class.name, key, keys[k], field, value, right)
    end
  end
end

return compare
