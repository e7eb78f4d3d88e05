-- Notes the code and data that a script opens, so that a resumed run can tell whether they changed.
local used_files = {
  ---@type {name: string, path: string, is_code: boolean}[] those not yet in the journal
  pending = {},
  is_loader = setmetatable({}, {__mode = "k"}), ---@type table<function, boolean>
}

local seen = {} ---@type table<string, boolean>

---@param name any
---@param path any
---@param is_code boolean
function used_files.note(name, path, is_code)
  if type(path) ~= "string" or seen[name] then return end
  seen[name] = true
  table.insert(used_files.pending, {name = name, path = path, is_code = is_code})
end

---For a file whose checksum is recorded elsewhere.
---@param path string
function used_files.ignore(path)
  seen[path] = true
end

---@generic F: function
---@param open F takes a path first
---@return F which also takes a name to download
function used_files.watch_input(open)
  local function load(name, ...)
    local path = type(name) == "string" and name:find("^%a+:") and require("sbl.download").fetch(name) or name
    used_files.note(path ~= name and "the download of " .. name or name, path, false)
    return open(path, ...)
  end
  used_files.is_loader[load] = true
  return load
end

function used_files.watch_code()
  local EMBEDDED = 2 -- the searchers after this one look at files
  for i = EMBEDDED + 1, #package.searchers do
    local search = package.searchers[i]
    package.searchers[i] = function(name)
      local loader, path = search(name)
      used_files.note(name, path, true)
      return loader, path
    end
  end
  for _, name in ipairs({"dofile", "loadfile"}) do
    local run = _G[name]
    rawset(_G, name, function(...)
      used_files.note((...), (...), true)
      return run(...)
    end)
  end
end

return used_files
