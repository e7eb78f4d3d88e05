-- The user's private cache. Code is loaded from it, so nobody else may be able to add to it.
local native = require("sbl.native")

local cache = {}

---@param name string
---@return string? value nil if it is empty
function cache.setting(name)
  local value = os.getenv(name)
  return value ~= "" and value or nil
end

---@param part string
---@return string path of that folder, which is made if need be
function cache.folder(part)
  local home = cache.setting("HOME")
  local base = cache.setting("XDG_CACHE_HOME") or home and home .. "/.cache"
  local root = cache.setting("SBL_CACHE") or base and base .. "/sbl"
  if not root then native.raise("io", "HOME is not set, so name a folder for sbl's cache in SBL_CACHE") end
  local path = root .. "/" .. part
  local is_made, is_private = pcall(native.make_private_folder, path)
  if not (is_made and is_private) then
    native.raise("io", ("%s; SBL_CACHE names another folder for sbl's cache")
      :format(is_made and ("others can write to %s"):format(path) or is_private))
  end
  return path
end

return cache
