-- The files that a compiler reads beside the source that it is given.
local collections = require("sbl.collections")
local files = require("sbl.files")
local native = require("sbl.native")
local processes = require("sbl.processes")
local source = require("sbl.user.source")

local dependencies = {}

---@param words string[]
---@param flags string[] spellings of one flag, whose value may be joined to it or be the next word
---@return string[] values
local function values_of(words, flags)
  local values = {}
  for i, word in ipairs(words) do
    for _, flag in ipairs(flags) do
      local rest = word:sub(1, #flag) == flag and word:sub(#flag + 1):gsub("^=", "")
      values[#values + 1] = rest == "" and words[i + 1] or rest or nil
    end
  end
  return values
end

---The preprocessor lists the headers. To those are added the files, and the libraries under -L, that the flags name.
---@param words string[]
---@param text string
---@param language string
---@return string[]? paths nil if they cannot be told
function dependencies.of_c(words, text, language)
  local command = collections.concatenated(words, {"-w", "-M", "-MT", "rule", "-x", language, "-"})
  local status, _, rules = processes.run(command, text)
  if status ~= 0 then return nil end
  local named, paths = {}, {}
  for word in rules:gsub("\\\n", " "):gsub("\\ ", "\0"):gmatch("%S+") do
    named[#named + 1] = word:gsub("%z", " "):gsub("\\#", "#"):gsub("%$%$", "$")
  end
  for i = 2, #words do named[#named + 1] = words[i]:gsub("^@", "") end
  for _, folder in ipairs(values_of(words, {"-L"})) do
    for _, library in ipairs(values_of(words, {"-l"})) do
      for _, form in ipairs({"%s/lib%s.a", "%s/lib%s.so"}) do named[#named + 1] = form:format(folder, library) end
    end
  end
  for _, path in ipairs(named) do paths[#paths + 1] = native.file_kind(path) == "file" and path or nil end
  return paths
end

---NVRTC lists nothing, so this follows every #include to every file that it could mean.
---@param words string[]
---@param text string
---@return string[]? paths nil if a macro names one
function dependencies.of_cuda(words, text)
  local folders, paths, is_listed, is_known = values_of(words, {"-I", "--include-path"}), {}, {}, true
  local scan
  local function follow(name, beside)
    for _, folder in ipairs({beside, ".", table.unpack(folders)}) do
      local path = name:find("^/") and name or folder .. "/" .. name
      local code = native.file_kind(path) == "file" and files.read(path)
      if code and not is_listed[path] then paths[#paths + 1], is_listed[path] = path, true end
      if code and not is_listed[code] then
        is_listed[code] = true
        scan(code, path:match("^(.*)/"))
      end
    end
  end
  function scan(code, beside)
    for at in source.blank(code):gmatch("#%s*include()") do
      local name = code:match('^%s*["<]([^">\n]+)', at)
      if name then follow(name, beside) else is_known = false end
    end
  end
  for _, name in ipairs(values_of(words, {"-include", "--pre-include"})) do follow(name, ".") end
  scan(text, ".")
  return is_known and paths or nil
end

return dependencies
