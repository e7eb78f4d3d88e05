-- From source to a loaded program, through the cache.
local cache = require("sbl.cache")
local collections = require("sbl.collections")
local dependencies = require("sbl.user.dependencies")
local files = require("sbl.files")
local host = require("sbl.host")
local native = require("sbl.native")
local processes = require("sbl.processes")
local source = require("sbl.user.source")
local used_files = require("sbl.run.used_files")

---@class sbl.Program
---@field code userdata
---@field registers integer?
---@field local_bytes integer?
---@field setup_seconds number
---@field is_each boolean?
---@field looped integer? of a method: a bit for each class that it loops over

---@class sbl.Compiler
---@field identity string
---@field words string[]
---@field list_files fun(words: string[], text: string): string[]?
---@field compile fun(words: string[], text: string): string?, string the image or nil, and the messages

local CPU_FLAGS = "-O3 -fopenmp -fPIC -shared -fno-math-errno -fno-trapping-math -ffp-contract=fast " ..
  "-pipe -Wl,-Bsymbolic" -- or a function called step would be the C library's
local C_FLAGS = "-std=gnu11 -Werror=implicit-function-declaration -Werror=incompatible-pointer-types " ..
  "-Werror=int-conversion -Werror=implicit-int"
local CPP_FLAGS = "-std=gnu++17 -nostdinc++ -fno-exceptions -fno-rtti -fno-threadsafe-statics -Wno-narrowing " ..
  "-ftrack-macro-expansion=0"
local VECTOR_FLAGS = {avx2 = "-mavx2 -mfma -mbmi2", avx512 = "-mavx2 -mfma -mbmi2 -mavx512f -mavx512vl"}
local CHECKSUM_LENGTH = 16

---@param text string
---@return string[]
local function split(text)
  local words = {}
  for word in text:gmatch("%S+") do words[#words + 1] = word end
  return words
end

---@param words string[]
---@param text string
---@param language string
---@return string? image
---@return string messages
local function compile_for_cpu(words, text, language)
  local _ <close>, output = native.draft_file(cache.folder("kernels") .. "/draft")
  local command = collections.concatenated(words, {"-x", language, "-", "-o", output, "-lm"})
  local status, messages = processes.run(command, text)
  if messages:find("cc1plus.*No such file") then
    messages = "there is no compiler for a method, which needs C++: install g++, or name one in CC"
  end
  return status == 0 and files.read(output) or nil, messages
end

local finders = {}

---@param language "c"|"c++"
---@return sbl.Compiler
function finders.cpu(language)
  local command = cache.setting("CC") or "cc"
  local status, version = processes.run(split(command .. " -v"))
  if not status then
    native.raise("compile", ("there is no compiler for the CPU: cannot run %s (%s); install gcc, or name one in CC")
      :format(command, version))
  end
  local dialect = language == "c" and C_FLAGS .. " -Werror=discarded-qualifiers" or CPP_FLAGS
  if version:find("clang") then dialect = dialect:gsub("%S+$", "") end -- the last of each is gcc's own
  return {identity = version,
    words = split(("%s %s %s %s"):format(command, CPU_FLAGS, dialect, VECTOR_FLAGS[native.info().simd] or "")),
    list_files = function(words, text) return dependencies.of_c(words, text, language) end,
    compile = function(words, text) return compile_for_cpu(words, text, language) end}
end

---@return sbl.Compiler
function finders.cuda()
  local generation, identity = native.gpu_target()
  return {identity = identity, words = {"-std=c++17", "-default-device", "-w", "-arch=sm_" .. generation},
    list_files = dependencies.of_cuda, compile = function(words, text)
      local image, messages = native.compile_for_gpu(text, words)
      return image, (messages:gsub("%((%d+)%): ", ":%1: "))
    end}
end

local compilers = {} ---@type table<string, sbl.Compiler>
local loaded = {} ---@type table<string, sbl.Program> by key
local files_read = {} ---@type table<string, string[]> by the checksum of the source and the flags
local system_checksums = {} ---@type table<string, string> by path

---@param paths string[]
---@return string
local function checksums_of(paths)
  local checksums = {}
  for i, path in ipairs(paths) do
    local is_system = path:find("^/usr/include/") or path:find("^/usr/lib[%w]*/")
    checksums[i] = system_checksums[path] or files.checksum(path) or "gone"
    system_checksums[path] = is_system and checksums[i]
    used_files.note{name = path, path = path, code = true, hidden = true, system = is_system and true,
      is_foreign = true}
  end
  return table.concat(checksums)
end

---A file ends with its own checksum, since loading a damaged one would crash.
---@param path string
---@return string?
local function cached_image(path)
  local image = native.file_kind(path) == "file" and files.read(path) or ""
  local is_whole = native.text_checksum(image:sub(1, -CHECKSUM_LENGTH - 1)) == image:sub(-CHECKSUM_LENGTH)
  return is_whole and image or nil
end

---@param device sbl.Device
---@param text string
---@param flags string
---@param language "c"|"c++" on the CPU
---@return sbl.Program
local function compile(device, text, flags, language)
  local started = native.clock()
  local compiler = compilers[device .. language] or finders[device](language)
  compilers[device .. language] = compiler
  local words = collections.concatenated(compiler.words, split(flags))
  local processor = flags:find("native") and native.info().processor or ""
  local request = native.text_checksum(table.concat({compiler.identity, table.concat(words, " "), processor,
    source.without_line_marks(text)}, "\0"))
  local key = files_read[request] and native.text_checksum(request .. checksums_of(files_read[request]))
  if loaded[key] then return loaded[key] end
  files_read[request] = compiler.list_files(words, text)
  key = native.text_checksum(request .. (files_read[request] and checksums_of(files_read[request]) or
    native.clock() .. os.time())) -- what cannot be checked is never reused
  local path = ("%s/%s.%s"):format(cache.folder("kernels"), key, device == "cpu" and "so" or "cubin")
  local image = cached_image(path)
  if not image then
    local made, messages = compiler.compile(words, text)
    if not made then native.raise("compile", "the kernel does not compile:\n" .. messages:gsub("%s+$", "")) end
    image = made .. native.text_checksum(made --[[@as string]])
    native.write_file(path, image)
  end
  local code, registers, local_bytes = native.load_program(device, device == "cpu" and path or image)
  loaded[key] = {code = code, registers = registers, local_bytes = local_bytes,
    setup_seconds = native.clock() - started}
  return loaded[key]
end

---No sample counts the time that this takes.
---@param device sbl.Device
---@param write fun(): string the source
---@param flags string?
---@param language "c++"? in place of C on the CPU
---@return sbl.Program
return function(device, write, flags, language)
  local _ <close> = host.is_worker and require("sbl.run.isolation").pause() or nil
  return native.untimed_call(function() return compile(device, write(), flags or "", language or "c") end)
end
