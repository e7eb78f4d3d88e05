-- What a Lua function does, and which variables it uses, read from its Lua 5.4 bytecode.
local native = require("sbl.native")

---@class sbl.Access of an upvalue, or of a field within it
---@field upvalue integer from 1
---@field path string[] the names that follow it, as in config.solver.damping
---@field is_write boolean?

---@class sbl.Bytecode
---@field checksum string which lines, comments and the names of locals do not change
---@field accesses sbl.Access[] also those of the functions inside it

local HEADER_BYTES = 32
local GETUPVAL, SETUPVAL, GETTABUP, GETFIELD, SETTABUP = 9, 10, 11, 14, 15
local INTEGER, FLOAT, SHORT_STRING, LONG_STRING = 3, 19, 4, 20

---@class sbl.Dump
---@field text string
---@field at integer
local Dump = {}
Dump.__index = Dump

---@param length integer
---@return string
function Dump:bytes(length)
  self.at = self.at + length
  return self.text:sub(self.at - length, self.at - 1)
end

---Seven bits a byte, and the last byte has its top bit set.
---@return integer
function Dump:size()
  local size = 0
  repeat
    local byte = self:bytes(1):byte()
    size = size << 7 | byte & 0x7f
  until byte >= 0x80
  return size
end

---@return string[] by number, from 0; a number's are its bytes
function Dump:constants()
  local constants = {}
  for number = 0, self:size() - 1 do
    local tag = self:bytes(1):byte()
    local is_string = tag == SHORT_STRING or tag == LONG_STRING
    constants[number] = self:bytes(is_string and self:size() - 1 or (tag == INTEGER or tag == FLOAT) and 8 or 0)
  end
  return constants
end

---@param code string
---@param constants string[]
---@param outer (integer|false)[] for each upvalue from 0, which of the outermost function's it is
---@param accesses sbl.Access[]
local function add_accesses(code, constants, outer, accesses)
  local reading, register -- the access whose value the last instruction left in a register
  for at = 1, #code, 4 do
    local word = string.unpack("I4", code, at)
    local operation, a, b, c = word & 0x7f, word >> 7 & 0xff, word >> 16 & 0xff, word >> 24
    local access
    if operation == GETFIELD and reading and a == register and b == register then
      table.insert(reading.path, constants[c])
    elseif operation == GETUPVAL or operation == GETTABUP then
      access = {upvalue = outer[b], path = {operation == GETTABUP and constants[c] or nil}}
      reading, register = access, a
    elseif operation == SETUPVAL then
      reading, access = nil, {upvalue = outer[b], path = {}, is_write = true}
    else
      reading, access = nil, operation == SETTABUP and {upvalue = outer[a], path = {constants[b]}, is_write = true}
    end
    if access and access.upvalue then accesses[#accesses + 1] = access end
  end
end

---@param parts string[] to which it adds all that the checksum covers
---@param accesses sbl.Access[]
---@param enclosing (integer|false)[]? nil for the outermost function
function Dump:prototype(parts, accesses, enclosing)
  for _ = 1, 3 do self:size() end -- no source, and the first and last lines
  local start = self.at
  self:bytes(3)
  local code = self:bytes(4 * self:size())
  local constants = self:constants()
  parts[#parts + 1] = self.text:sub(start, self.at - 1)
  local outer = {}
  for number = 0, self:size() - 1 do
    local is_local, index = self:bytes(3):byte(1, 2)
    outer[number] = not enclosing and number + 1 or is_local == 0 and enclosing and enclosing[index]
    parts[#parts + 1] = enclosing and string.char(is_local, index) -- the outermost's depend on the locals above it
  end
  add_accesses(code, constants, outer, accesses)
  for _ = 1, self:size() do self:prototype(parts, accesses, outer) end
  for _ = 1, 4 do self:size() end -- the debugging lists, which are empty
end

local known = setmetatable({}, {__mode = "k"}) ---@type table<function, sbl.Bytecode>

---@param work function written in Lua
---@return sbl.Bytecode
return function(work)
  if not known[work] then
    local parts, accesses = {}, {}
    setmetatable({text = string.dump(work, true), at = HEADER_BYTES + 1}, Dump):prototype(parts, accesses)
    known[work] = {checksum = native.text_checksum(table.concat(parts)), accesses = accesses}
  end
  return known[work]
end
