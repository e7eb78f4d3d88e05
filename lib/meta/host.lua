---@meta sbl.host
-- What the command line said, and the bundled recipes. runtime/state.c makes it.

---@class sbl.Host
---@field out string? the folder given with --out
---@field quiet boolean
---@field seed integer
---@field recipes table<string, string> each recipe's source, by name
local host = {}

return host
