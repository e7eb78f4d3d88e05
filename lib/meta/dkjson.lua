---@meta dkjson
-- The part of lua-dkjson that the library uses.

---@class dkjson
---@field quotestring fun(text: string): string
---@field decode fun(text: string, position: integer?, null: any, object: table?, array: table?): any, integer, string?
local dkjson = {}

return dkjson
