---@meta sbl.host
-- What the command line said, and the bundled recipes. runtime/state.c makes it.

---@class sbl.Host
---@field out string? the folder given with --out
---@field shard {index: integer, count: integer}? with --shard; `out` is then the shard's own folder
---@field reference table<string, string> the files of lib/api, by name
---@field quiet boolean
---@field resume boolean
---@field asks_for_emulator boolean
---@field allow_edit boolean
---@field is_worker boolean whether this process measures one isolated point for another
---@field is_catching_up boolean whether it is a worker that has yet to reach that point
---@field memory_limit integer? given with --memory-limit
---@field in_repl boolean?
---@field words string[] the whole command line
---@field snippets string[] the code given with -e
---@field script {name: string, file: string, source: string, arguments: string[], is_recipe: boolean}?
---@field seed integer
---@field has_seed boolean whether --seed was given
---@field recipes table<string, string> each recipe's source, by name
local host = {}

return host
