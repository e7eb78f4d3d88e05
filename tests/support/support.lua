-- What the specs share.
local assert = require("luassert")

local support = {}

support.build = os.getenv("SBL_TEST_BUILD")
support.root = debug.getinfo(1, "S").source:match("^@(.*)/tests/support/")
support.device = sbl.zeros(1).device
support.data = os.getenv("SBL_TEST_DATA")
support.is_emulated = sbl.info().device:find("emulated") ~= nil

function support.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

local root, made = nil, 0
support.cleaner = setmetatable({}, {__gc = function()
  if root then os.execute("rm -rf " .. support.quote(root)) end
end})
debug.getregistry().test_cleaner = support.cleaner -- busted unloads modules between files

-- A new, empty folder, removed when the spec ends.
function support.folder()
  if not root then
    local pipe <close> = io.popen("mktemp -d")
    root = pipe:read("l")
  end
  made = made + 1
  require("sbl.native").make_folder(root .. "/" .. made)
  return root .. "/" .. made
end

function support.write(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

function support.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

function support.file(name, text)
  return support.write(support.folder() .. "/" .. name, text)
end

-- Runs a shell command, in which $SBL is the program, and gives {status, out, err, folder}.
function support.shell(command, folder)
  folder = folder or support.folder()
  local err = support.folder() .. "/err"
  local pipe = io.popen(("cd %s && SBL=%s && { %s\n} 2>%s"):format(
    support.quote(folder), support.quote(support.build .. "/sbl"), command, support.quote(err)))
  local out = pipe:read("a")
  local _, how, code = pipe:close()
  return {status = how == "signal" and 128 + code or code, out = out, err = support.read(err), folder = folder}
end

-- Runs sbl with these arguments.
function support.sbl(...)
  local words = {...}
  for i, word in ipairs(words) do words[i] = support.quote(word) end
  return support.shell('"$SBL" ' .. table.concat(words, " "))
end

function support.contains(text, wanted)
  assert(tostring(text):find(wanted, 1, true), ("expected %q in %q"):format(wanted, tostring(text)))
end

-- Asserts that work(...) raises an error of this kind whose message holds `wanted`.
function support.raises(kind, wanted, work, ...)
  local ok, err = pcall(work, ...)
  assert(not ok, "expected an error of kind " .. kind)
  assert(type(err) == "table" and err.kind == kind, ("expected kind %s, got: %s"):format(kind, err))
  support.contains(err.message, wanted)
  return err
end

-- The rows of a table in the test data, by column name.
function support.expected(name)
  local rows, columns = {}, nil
  for line in io.lines(support.data .. "/expected/" .. name) do
    if not line:find("^#") then
      local row = {}
      for cell in line:gmatch("[^\t]+") do row[#row + 1] = tonumber(cell) or cell end
      for i, column in ipairs(columns or {}) do row[column] = row[i] end
      if columns then rows[#rows + 1] = row else columns = row end
    end
  end
  return rows
end

function support.refuses_as_listed(loader, load)
  local count = 0
  for _, row in ipairs(support.expected("refused.tsv")) do
    if row.loader == loader then
      count = count + 1
      support.raises("input", row.file .. (row.line == "-" and ":" or (":%d:"):format(row.line)), load,
        support.data .. "/" .. row.file)
    end
  end
  assert.is_true(count > 0)
end

return support
