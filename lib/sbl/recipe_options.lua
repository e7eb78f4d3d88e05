-- sbl.options: a script declares its options, and gets --help.
local check = require("sbl.check")
local lists = require("sbl.lists")
local numbers = require("sbl.numbers")

---@param value any
---@return string
local function default_text(value)
  if type(value) == "number" then return numbers.exact(value) end
  if type(value) ~= "table" then return tostring(value) end
  local texts = {}
  for i, item in ipairs(value) do texts[i] = default_text(item) end
  return table.concat(texts, ",")
end

---Reads text as a value of the same type as `default`. A list is written with commas, and one of numbers may hold
---ranges, as LO:HI or LO:HI:STEP.
---@param text string
---@param default any
---@return any value
---@return string? fault
local function convert(text, default)
  if type(default) == "string" then return text end
  if type(default) == "table" then
    local list = {}
    for item in (text .. ","):gmatch("%s*(.-)%s*,") do
      local bounds = {}
      for part in (item .. "\0"):gmatch(type(default[1]) == "number" and "(.-)[:%z]" or "(.-)%z") do
        local value, fault = convert(part, default[1] or "")
        if fault then return nil, fault end
        bounds[#bounds + 1] = value
      end
      local is_range, values = true, bounds
      if bounds[2] then is_range, values = pcall(lists.range, table.unpack(bounds)) end
      if not is_range or bounds[4] then return nil, ("'%s' is not a range, such as 32:992:32"):format(item) end
      for _, value in ipairs(values) do list[#list + 1] = math.type(default[1]) == "float" and value + 0.0 or value end
    end
    return list
  end
  local number = tonumber(text)
  if math.type(default) == "integer" then number = number and math.tointeger(number) end
  if number then return math.type(default) == "float" and number + 0.0 or number end
  return nil, ("'%s' is not a %snumber"):format(text, math.type(default) == "integer" and "whole " or "")
end

---@param declared {[1]: string}
---@return string
local function key_of(declared)
  return (declared[1]:match("%S*"):gsub("-", "_"))
end

---An option may be typed with underscores too, and a negative number may follow it as a word of its own.
---@param words string[]
---@return string[]
local function normalize(words)
  local normal = {}
  for _, word in ipairs(words) do
    local last = normal[#normal] or ""
    if word:find("^%-%.?%d") and (last:find("^%-%a$") or last:find("^%-%-[^=]+$")) then
      normal[#normal] = last .. (#last > 2 and "=" or "") .. word
    else
      normal[#normal + 1] = word:gsub("^%-%-[^=]+", function(name) return (name:gsub("_", "-")) end)
    end
  end
  return normal
end

---@param parser argparse.Parser
---@param declared {[1]: string, [2]: any, [3]: string}
local function add_option(parser, declared)
  if #check.list(declared, "an option's declaration") > 3 then
    check.fail("an option's declaration is {name, default, help}")
  end
  local spellings = {}
  for name in check.type(declared[1], "an option's name", "string"):gmatch("%S+") do
    spellings[#spellings + 1] = (#name == 1 and spellings[1] and "-" or "--") .. name:gsub("_", "-")
  end
  local flag, flags = spellings[1], table.concat(spellings, " ")
  local default, help = declared[2], check.type(declared[3], "an option's help", "string")
  if default == nil or default == true then
    check.fail("%s needs a default: a number, a string, a list, or false for a flag", flag)
  end
  if default == false then
    parser:flag(flags, help):target(key_of(declared))
    return
  end
  if default ~= "" then help = ("%s (default: %s)"):format(help, default_text(default)) end
  parser:option(flags, help):target(key_of(declared)):convert(function(text)
    local value, fault = convert(text, default)
    return value, fault and flag .. ": " .. fault
  end)
end

---Wrong usage ends the process with status 2, and --help with 0.
---@param declarations sbl.OptionDeclarations
---@return table<string, any>
return function(declarations)
  check.type(declarations, "the declarations", "table")
  local named = {}
  for key, value in pairs(declarations) do named[key] = math.type(key) ~= "integer" and value or nil end
  check.options(named, "sbl.options", {"description", "inputs"})
  check.options(declarations.inputs, "inputs", {"default", "help"})
  local parser = require("argparse")("sbl " .. arg[0], declarations.description)
  local inputs = declarations.inputs
  if inputs then
    local default = inputs.default and (" (default: %s)"):format(table.concat(inputs.default, " "))
    parser:argument("inputs", (inputs.help or "") .. (default or "")):args(default and "*" or "+")
  end
  for _, declared in ipairs(declarations) do add_option(parser, declared) end

  local ok, options = parser:pparse(normalize(arg))
  if not ok then
    local unknown = tostring(options):match("unknown option '%-%-([%w-]+)'") or "?"
    local is_hosts = (" out resume allow-edit device threads bind seed memory-limit shard quiet "):find(" " ..
      unknown .. " ", 1, true)
    if is_hosts then options = ("--%s is sbl's own, and goes before %s"):format(unknown, arg[0]) end
    io.stderr:write(("sbl: %s\n%s\n"):format(options, parser:get_usage()))
    os.exit(2, true)
  end
  ---@cast options table
  for _, declared in ipairs(declarations) do
    local name = key_of(declared)
    if options[name] == nil then options[name] = declared[2] end
  end
  if inputs and #options.inputs == 0 then options.inputs = inputs.default end
  return options
end
