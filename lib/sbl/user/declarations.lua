-- Lists of C declarations: a kernel's parameters, and a class's fields.
local check = require("sbl.check")

local declarations = {}

---@class sbl.Declaration
---@field name string
---@field type string as it was written
---@field dtype sbl.Dtype? nil for a class
---@field is_unsigned boolean
---@field is_const boolean
---@field is_pointer boolean
---@field class string? of a parameter that is a reference, or an array of them
---@field reduction "sum"|"min"|"max"|nil
---@field length integer? of a field that is an array

local DTYPES = {f32 = "f32", float = "f32", f64 = "f64", double = "f64", i32 = "i32", int = "i32", int32_t = "i32",
  u32 = "i32", unsigned = "i32", ["unsigned int"] = "i32", uint32_t = "i32", i64 = "i64", long = "i64",
  ["long long"] = "i64", int64_t = "i64", u64 = "i64", uint64_t = "i64", size_t = "i64", ["unsigned long"] = "i64",
  ["unsigned long long"] = "i64", u8 = "u8", uint8_t = "u8", ["unsigned char"] = "u8", bool = "u8"}
local QUALIFIERS = {const = true, sum = true, min = true, max = true}

declarations.TYPES = "f32, f64, i32, i64, u8, u32, u64 or bool"
declarations.is_class = {} ---@type table<string, boolean> the names that sbl.class has been given

---@param name any
---@param what string
---@return string
function declarations.check_name(name, what)
  if not check.type(name, what, "string"):find("^[%a_][%w_]*$") or name:lower():find("^sbl_") then
    check.fail("%s must be a C name that does not start with sbl_, not %q", what, name)
  end
  return name
end

---@param text string
---@param what string
---@param defines table<string, any>
---@return sbl.Declaration
local function parse_one(text, what, defines)
  local rest, length = text:match("^(.-)%s*%[(%d+)%]$")
  local before, name = (rest or text):match("^(.-[%s*])([%a_][%w_]*)$")
  local class = before and before:gsub("%f[%w_]const%f[^%w_]", ""):match("^%s*([%w_]+)%s*%*%s*%*%s*$")
  if not before or before:find("[^%w_%s*]") or before:find("%*.*%*") and not declarations.is_class[class] then
    check.fail('%s: %q is not a type and then a name, such as "f32 x"', what, text)
  end
  local words, has = {}, {}
  for word in before:match("^[^*]*"):gmatch("%S+") do
    if QUALIFIERS[word] then has[word] = true else words[#words + 1] = defines[word] or word end
  end
  local written = table.concat(words, " ")
  return {name = declarations.check_name(name, "a name in " .. what), type = written, dtype = DTYPES[written],
    is_unsigned = written:find("^u") ~= nil or written == "size_t" or written == "bool",
    is_const = has.const == true, reduction = has.sum and "sum" or has.min and "min" or has.max and "max" or nil,
    class = class and written, is_pointer = before:find("*", 1, true) ~= nil, length = length and tonumber(length)}
end

---@param text string
---@param what string
---@param defines table<string, any>? which may name types
---@return sbl.Declaration[]
function declarations.parse(text, what, defines)
  local list, is_taken = {}, {}
  for item in require("sbl.user.source").blank(check.type(text, what, "string")):gmatch("[^,;]+") do
    local declared = item:find("%S") and parse_one(item:match("^%s*(.-)%s*$"), what, defines or {})
    if declared then
      if is_taken[declared.name] then check.fail("%s has %s twice", what, declared.name) end
      list[#list + 1], is_taken[declared.name] = declared, true
    end
  end
  return list
end

return declarations
