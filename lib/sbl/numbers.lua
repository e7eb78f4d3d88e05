-- Numbers as text, whatever the locale.
local numbers = {}

---@param value number
---@return string?
local function special(value)
  if value ~= value then return "nan" end
  if value == math.huge then return "inf" end
  if value == -math.huge then return "-inf" end
  local whole = math.tointeger(value)
  if whole and (math.type(value) == "integer" or math.abs(value) < 2 ^ 53) then
    return ("%d"):format(whole)
  end
end

---Text that reads back as exactly this number, and is short where it can be.
---@param value number
---@return string
function numbers.exact(value)
  local text = special(value)
  if text then return text end
  text = ("%.15g"):format(value)
  if tonumber(text) ~= value then text = ("%.16g"):format(value) end
  if tonumber(text) ~= value then text = ("%.17g"):format(value) end
  return (text:gsub(",", "."))
end

---Four digits, for reading. Whole numbers are given in full.
---@param value number
---@return string
function numbers.brief(value)
  return special(value) or (("%.4g"):format(value):gsub(",", "."))
end

---@param value any
---@return boolean
function numbers.is_finite(value)
  return type(value) == "number" and value - value == 0
end

---`2^10` is a float in Lua, but scripts mean the integer.
---@generic T
---@param value T
---@return T
function numbers.integer_if_whole(value)
  return math.type(value) == "float" and math.tointeger(value) or value
end

---@param value number
---@return number
function numbers.float(value)
  return value + 0.0
end

return numbers
