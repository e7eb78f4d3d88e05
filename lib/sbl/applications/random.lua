-- A method's `rng`, in Lua: for inputs that are made on the host, and for the serial programs.
local GOLDEN = 0x9e3779b97f4a7c15

---@class sbl.Generator
---@field state integer
local Generator = {}
Generator.__index = Generator

---@param x integer
---@return integer
local function mix(x)
  x = (x ~ x >> 30) * 0xbf58476d1ce4e5b9
  x = (x ~ x >> 27) * 0x94d049bb133111eb
  return x ~ x >> 31
end

---@return integer
function Generator:next()
  self.state = self.state + GOLDEN
  return mix(self.state)
end

---@return number
function Generator:unit()
  return (self:next() >> 11) * 0x1p-53
end

---@param limit integer
---@return integer
function Generator:below(limit)
  return (self:next() >> 32) * limit >> 32
end

---@param seed integer
---@param stream integer
---@return sbl.Generator
return function(seed, stream)
  return setmetatable({state = mix(mix(seed + 1) + (stream + 1) * GOLDEN)}, Generator)
end
