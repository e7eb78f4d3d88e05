---@meta dkjson
-- The part of lua-dkjson that the library uses.

---@class dkjson
---@field encode fun(value: any, state: table?): string
local dkjson = {}

return dkjson
