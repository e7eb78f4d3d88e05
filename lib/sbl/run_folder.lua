-- The folder that holds a run's files.
local check = require("sbl.check")
local host = require("sbl.host")
local native = require("sbl.native")

local run_folder = {
  name = "session", -- of the script, once there is one
}

local folder ---@type string?

---@return string
local function make_new_folder()
  local stem = ("results/%s-%s"):format(run_folder.name, os.date("%Y%m%d-%H%M%S"))
  local path, attempt = stem, 1
  while not native.make_folder(path) do
    attempt = attempt + 1
    path = stem .. "-" .. attempt
  end
  return path
end

---@param path string
---@return string
local function claim(path)
  native.make_folder(path)
  if native.file_kind(path .. "/run.json") then
    native.raise("io", ("%s holds an earlier run; give --out another folder"):format(path))
  end
  native.write_file(path .. "/run.json", require("dkjson").encode({info = native.info()}) .. "\n")
  if not host.quiet then io.stderr:write("sbl: this run's files are in ", path, "\n") end
  return path
end

---A path in the run's folder, which the first call makes.
---@param name string? without it, the folder itself
---@return string
function run_folder.path(name)
  check.optional(name, "the file's name", "string")
  if name and (name:find("^/") or ("/" .. name .. "/"):find("/../", 1, true)) then
    check.fail("sbl.out gives paths inside the run's folder, and %q is outside it", name)
  end
  folder = folder or claim(host.out or make_new_folder())
  local inner = name and name:match("^(.+)/")
  if inner then native.make_folder(folder .. "/" .. inner) end
  return name and folder .. "/" .. name or folder
end

return run_folder
