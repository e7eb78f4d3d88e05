-- The REPL's history. Each line is added as it is typed, so several at once lose none.
local cache = require("sbl.cache")
local native = require("sbl.native")

local history = {}

local KEPT_LINES = 1000

---@return string? path nil where there is no private place for it
local function find_file()
  local home = cache.setting("HOME")
  local state = cache.setting("XDG_STATE_HOME") or home and home .. "/.local/state"
  local is_made, is_private = pcall(native.make_private_folder, state and state .. "/sbl")
  return is_made and is_private and state .. "/sbl/history" or nil
end

local path = find_file()

---@return string[]
function history.earlier()
  local lines = {}
  local file <close> = path and io.open(path)
  for line in (file and file:read("a") or ""):gmatch("[^\n]+") do lines[#lines + 1] = line end
  return table.move(lines, math.max(#lines - KEPT_LINES + 1, 1), #lines, 1, {})
end

---@param line string
function history.keep(line)
  local file <close> = path and io.open(path, "a")
  if file then file:write(line, "\n") end
end

return history
