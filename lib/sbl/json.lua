-- JSON whose numbers read back exactly, and whose keys have an order. dkjson's own has neither.
local display = require("sbl.display")
local dkjson = require("dkjson")
local numbers = require("sbl.numbers")

local json = {}

local NOT_FINITE = {nan = '{"float":"nan"}', inf = "1e999", ["-inf"] = "-1e999"}

---@param text string
---@return string
local function quote(text)
  return text:find('[%c"\\\128-\255]') and dkjson.quotestring(text) or '"' .. text .. '"'
end

---@param value number
---@return string
local function encode_number(value)
  if math.type(value) == "integer" then return ("%d"):format(value) end
  local text = numbers.exact(value)
  return NOT_FINITE[text] or text:find("[.e]") and text or text .. ".0"
end

---@param fields table
---@param keys string[] those with no value are left out
---@return string members without the braces
function json.members(fields, keys)
  local items = {}
  for _, key in ipairs(keys) do
    if fields[key] ~= nil then items[#items + 1] = quote(tostring(key)) .. ":" .. json.encode(fields[key]) end
  end
  return table.concat(items, ",")
end

---@param value any
---@return string
function json.encode(value)
  local kind = type(value)
  if kind == "number" then return encode_number(value) end
  if kind == "boolean" then return tostring(value) end
  if kind == "nil" then return "null" end
  if kind ~= "table" then return quote(tostring(value)) end
  if value[1] == nil and next(value) ~= nil then
    return "{" .. json.members(value, display.sorted_keys(value)) .. "}"
  end
  local items = {}
  for i, item in ipairs(value) do items[i] = json.encode(item) end
  return "[" .. table.concat(items, ",") .. "]"
end

---@param value any
---@return any
local function restore_nan(value)
  if type(value) ~= "table" then return value end
  if value.float == "nan" and next(value, next(value)) == nil then return 0 / 0 end
  for key, item in pairs(value) do value[key] = restore_nan(item) end
  return value
end

---@param text string
---@param null any what stands for null, which is otherwise left out
---@return any value nil if the text is not JSON
---@return string? fault
function json.decode(text, null)
  local ok, value, position, fault = pcall(dkjson.decode, text, 1, null, nil, nil)
  if not ok then return nil, "it is nested too deeply" end
  if fault then return nil, fault end
  if text:find("%S", position) then return nil, "there is more text after the first value" end
  if text:find('"nan"', 1, true) then return restore_nan(value) end
  return value
end

return json
