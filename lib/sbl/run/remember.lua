-- sbl.remember: what a function gave when the run began. A choice that depends on the machine then replays anywhere.
local Call = require("sbl.run.call")
local check = require("sbl.check")
local collections = require("sbl.collections")
local host = require("sbl.host")
local json = require("sbl.json")
local native = require("sbl.native")
local secrets = require("sbl.secrets")

local MAX_DEPTH = 100

---JSON's keys are strings, so a table with others becomes {entries = {{key, value}, ...}}.
---@param value any
---@param depth integer
---@return any
local function pack(value, depth)
  if type(value) == "number" or type(value) == "string" or type(value) == "boolean" then return value end
  if type(value) ~= "table" or depth > MAX_DEPTH then
    check.fail("sbl.remember keeps numbers, strings, booleans and tables of them, not %s",
      depth > MAX_DEPTH and "a table that holds itself" or native.show(value))
  end
  local keys, packed, entries, is_list, is_object = collections.sorted_keys(value), {}, {}, true, true
  for i, key in ipairs(keys) do
    is_list, is_object = is_list and key == i, is_object and type(key) == "string" and key ~= "entries" and
      key ~= "float"
    packed[key] = pack(value[key], depth + 1)
    entries[i] = {pack(key, depth + 1), packed[key]}
  end
  return (is_list or is_object) and packed or {entries = entries}
end

---@param value any
---@return any
local function restore(value)
  if type(value) ~= "table" then return value end
  local restored = {}
  for _, entry in ipairs(value.entries or {}) do restored[restore(entry[1])] = restore(entry[2]) end
  for key, item in pairs(value.entries and {} or value) do restored[key] = restore(item) end
  return restored
end

---@generic T
---@param name string
---@param compute fun(): T
---@return T
return function(name, compute)
  check.type(name, "the name", "string")
  check.type(compute, "what computes the value", "function")
  local call <close> = Call.begin("value", name)
  call:define({packed = true}, {compute}, {host.memory_limit})
  local packed = call.recorded.result
  if packed ~= nil and not call.recorded.definition.packed then return packed end
  if packed == nil then
    call:check_can_add()
    call:reseed(0, 1, "")
    local value, reason = Call.skippable(compute)
    if value == nil then check.fail("the function of sbl.remember(%q) returned %s", name, reason or "nothing") end
    packed = pack(value, 1)
  elseif secrets.were_hidden(json.encode(packed)) then
    native.raise("input", ("%s cannot be replayed, since the journal hides the password or query of its URL; " ..
      "make the URL outside sbl.remember"):format(call.name))
  end
  call:finish(packed)
  return restore(packed)
end
