-- Checks of the arguments of library functions. Each failure raises an `argument` error.
local native = require("sbl.native")
local numbers = require("sbl.numbers")

local check = {
  options = native.check_options,
  choice = native.check_choice,
  integer = native.check_integer,
  list = native.check_list,
}

---@param format string
---@param ... any
function check.fail(format, ...)
  native.raise("argument", format:format(...))
end

---@generic T
---@param value T
---@param what string
---@param expected type
---@return T
function check.type(value, what, expected)
  if type(value) ~= expected then
    check.fail("%s must be a %s, got %s", what, expected, native.show(value))
  end
  return value
end

---@generic T
---@param value T?
---@param what string
---@param expected type
---@return T?
function check.optional(value, what, expected)
  if value ~= nil then check.type(value, what, expected) end
  return value
end

---@param value any
---@param what string
---@return number
function check.finite(value, what)
  if not numbers.is_finite(value) then check.fail("%s must be a finite number, got %s", what, native.show(value)) end
  return value
end

---@param value any a number, or a size such as "4MiB"
---@param what string
---@return number which is an integer if it is whole
function check.number_or_size(value, what)
  return type(value) == "string" and native.bytes(value) or numbers.integer_if_whole(check.finite(value, what))
end

---@param value any
---@param class string such as "heap"
---@return boolean
function check.is_a(value, class)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and metatable.__name == "sbl." .. class
end

---@param value any
---@param what string
function check.optional_positive(value, what)
  if value ~= nil and check.finite(value, what) <= 0 then check.fail("%s must be above 0, got %s", what, value) end
end

---@param options table
---@param expected type
---@param names string[] of the options that must be of this type, if they are given
function check.optional_fields(options, expected, names)
  for _, name in ipairs(names) do check.optional(options[name], name, expected) end
end

---Makes those methods that are written in Lua check their object, as those in C do.
---@param methods table<string, any>
---@param class string
function check.receivers(methods, class)
  for name, method in pairs(methods) do
    if type(method) == "function" and not name:find("^__") and debug.getinfo(method, "S").what == "Lua" then
      methods[name] = function(self, ...)
        if not check.is_a(self, class) then
          check.fail("expected an sbl %s, got %s (a method is called with a colon, as in x:%s())", class,
            native.show(self), name)
        end
        return method(self, ...)
      end
    end
  end
end

return check
