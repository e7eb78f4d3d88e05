-- JSON whose numbers read back exactly, and whose keys have an order. bindings/json_*.c has the grammar.
local collections = require("sbl.collections")
local dkjson = require("dkjson")
local files = require("sbl.files")
local native = require("sbl.native")
local numbers = require("sbl.numbers")

local json = {}

local NOT_FINITE = {nan = '{"float":"nan"}', inf = "1e999", ["-inf"] = "-1e999"}

---@param value any but a table or an integer
---@return string
local function encode_scalar(value)
  local kind = type(value)
  if kind == "boolean" then return tostring(value) end
  if kind == "nil" then return "null" end
  if kind ~= "number" then return dkjson.quotestring(tostring(value)) end
  local text = numbers.exact(value)
  return NOT_FINITE[text] or text:find("[.e]") and text or text .. ".0"
end

---@param fields table
---@param keys string[] those with no value are left out
---@return string members without the braces
function json.members(fields, keys)
  return native.encode_json(fields, keys, collections.sorted_keys, encode_scalar)
end

---@param value any
---@return string
function json.encode(value)
  return native.encode_json(value, nil, collections.sorted_keys, encode_scalar)
end

local UNPLACED_FAULTS = {deep = "it is nested too deeply", more = "there is more text after the first value",
  empty = "no valid JSON value (reached the end)"}

---@param text string
---@param fault string as native.decode_json gives it
---@param at integer
---@return string
local function describe(text, fault, at)
  local before = text:sub(1, at - 1)
  local cause = fault == "misplaced" and "misplaced text" or fault
  return UNPLACED_FAULTS[fault] or
    ("%s at line %d, column %d"):format(cause, files.line_at(text, at - 1), at - (before:match("^.*()[\r\n]") or 0))
end

---For what sbl wrote. The last of a repeated key counts, since hiding the secrets in two keys can make them equal.
---@param text string
---@return any value nil if the text is not JSON
---@return string? fault
function json.decode(text)
  local value, fault, at = native.decode_json(text)
  if fault then return nil, describe(text, fault, at --[[@as integer]]) end
  return value
end

---For a file that a person may have typed. A fault is an `input` error.
---@param text string
---@param path string
---@param null any what stands for null, which is otherwise left out
---@return any
function json.read(text, path, null)
  local value, fault, at, key = native.decode_json(text, null, true)
  ---@cast at integer
  if fault == "repeated" then
    native.raise("input", ("%s:%d: the object that starts here has the key %s twice")
      :format(path, files.line_at(text, at), native.show(key)))
  elseif fault == "misplaced" then
    native.raise("input", ("%s:%d: this is not JSON: %q is out of place; is a comma, a colon or a quote missing?")
      :format(path, files.line_at(text, at), text:match("^[^%c]?[^%c,]?[^%c,]?[^%c,]?[^%c,]?[^%c,]?", at)))
  end
  if fault then native.raise("input", ("%s: %s"):format(path, describe(text, fault, at))) end
  return value
end

return json
