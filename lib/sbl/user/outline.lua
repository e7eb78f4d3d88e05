-- The functions that a whole source defines, and the call of the right one.
local source = require("sbl.user.source")

local outline = {}

---@class sbl.CFunction
---@field name string as it is called
---@field prefix string what stands before its name
---@field signature string

local STATEMENTS = {["if"] = true, ["for"] = true, ["while"] = true, switch = true}

---Keeps one branch of each #if: the right one where `defines` settles it, and otherwise the first.
---@param text string
---@param defines table<string, string>
---@return string code with no comments, strings or directives
local function one_branch(text, defines)
  local lines, open, skipped = {}, {}, 0
  for line in (source.blank(text):gsub("\\\n", "  ") .. "\n"):gmatch("(.-)\n") do
    local directive, condition = line:match("^%s*#%s*(%a+)%s*(.-)%s*$")
    local top = open[#open]
    if directive and directive:find("^if") then
      top = {}
      open[#open + 1] = top
    end
    if top and directive and (directive:find("^if") or directive:find("^el") or directive == "endif") then
      local holds = (defines[condition] or condition) ~= "0"
      if directive:find("def$") then holds = (defines[condition] ~= nil) == (directive == "ifdef") end
      local skips = directive ~= "endif" and (top.is_done or not holds)
      skipped = skipped + (skips and 1 or 0) - (top.skips and 1 or 0)
      top.skips, top.is_done = skips, top.is_done or not skips
      if directive == "endif" then open[#open] = nil end
    end
    lines[#lines + 1] = not directive and skipped == 0 and line or nil
  end
  return table.concat(lines, "\n")
end

---A compiler would blame whatever follows the source.
---@param text string
---@param defines table<string, string>
function outline.check_braces(text, defines)
  local left = one_branch(text, defines):gsub("%b{}", "")
  if left:find("{") and not left:find("}") and not source.blank(text):find("#%s*define[^\n]*[{}\\]") then
    source.fail(text, #text, "a { is never closed")
  end
end

---Its kernel, or else its last function that is not static, or the one that is named.
---@param text string
---@param defines table<string, string>
---@param wanted string?
---@return sbl.CFunction? found nil if the source is only a body
function outline.find(text, defines, wanted)
  local code = one_branch(text, defines):gsub("__launch_bounds__%s*%b()", ""):gsub("__attribute__%s*%b()", "")
  code = code:gsub("extern%s*{", ";"):gsub("namespace[%s%w_]*{", ";"):gsub("%b{}", "{}")
  local bare, found, best = wanted and wanted:gsub("<.*", ""):match("[%w_]*$"), nil, 0
  for piece in code:gmatch("([^;{}]*){}") do
    local prefix, name, signature = piece:match("^(.-[%w_*>][%s*]+)([%a_][%w_]*)%s*(%b())%s*$")
    if name and not STATEMENTS[name] then
      local is_helper = prefix:find("static") or prefix:find("inline") or prefix:find("__device__")
      local rank = name == bare and 4 or prefix:find("__global__") and 3 or is_helper and 1 or 2
      if found and rank == 3 and best == 3 and not wanted and name ~= found.name then
        source.fail(text, #text, ("there are two kernels, %s and %s; choose with name"):format(found.name, name))
      end
      if rank >= best then found, best = {name = wanted or name, prefix = prefix, signature = signature}, rank end
    end
  end
  if not wanted or best == 4 then return found end
  if not text:find("%f[%w_]" .. bare .. "%f[^%w_]") then source.fail(text, #text, "there is no function " .. wanted) end
  return {name = wanted, prefix = "", signature = "(?)"} -- a macro defines it
end

---@param text string
---@param found sbl.CFunction?
---@return string its __launch_bounds__, with a template's arguments in place
function outline.bounds(text, found)
  local code, values = source.blank(text), {}
  local place = found and code:find("%f[%w_]" .. found.name:gsub("<.*", ""):match("[%w_]*$") .. "%s*%b()%s*{")
  local bounds = place and code:sub(1, place):match("(__launch_bounds__%s*%b())[^;{}]*$")
  if not (found and bounds) then return "" end
  local next_value = (found.name:match("<(.*)>") or ""):gmatch("[^,]+")
  for name in (found.prefix:match("template%s*(%b<>)") or ""):gmatch("([%w_]+)%s*[,>]") do
    values[name] = next_value()
  end
  return (bounds:gsub("[%a_][%w_]*", values):gsub("\n", " "))
end

---By name where the function's own names allow it, so that the order of `params` cannot mislead.
---@param text string
---@param found sbl.CFunction
---@param params sbl.Declaration[]
---@param values string[] by parameter
---@return string
function outline.call(text, found, params, values)
  local own, position_of, is_by_name = {}, {over = 0}, found.signature ~= "(?)"
  for i, param in ipairs(params) do position_of[param.name] = i end
  for type_text, name in found.signature:gsub("%[%s*%]", ""):gmatch("([^(,]-)([%w_]+)%s*[,)]") do
    own[#own + 1] = name ~= "void" and {type = type_text, name = name} or nil
    is_by_name = is_by_name and (position_of[name] ~= nil or name == "void")
  end
  local arguments = {}
  for i = 1, is_by_name and #own or #params do
    local position = is_by_name and position_of[own[i].name] or i
    local param, type_text = params[position], own[i] and own[i].type or ""
    local is_whole = type_text:find("%f[%w]int") or type_text:find("long") or type_text:find("unsigned") or
      type_text:find("%f[%w][iu]%d%d")
    if param and is_whole and param.dtype:find("^f") then
      source.fail(text, #text, ("params has %s as %s, but %s takes an integer"):format(param.name, param.type,
        found.name))
    end
    -- long and long long are the same size, and yet C will not take a pointer to one for the other.
    local is_twin = param and param.is_pointer and param.dtype == "i64" and type_text:find("long%s+long.*%*")
    arguments[i] = (is_twin and ("(%s%slong long *)"):format(param.is_const and "const " or "",
      type_text:find("unsigned") and "unsigned " or "") or "") .. (values[position] or "sbl_over")
  end
  return ("%s(%s)"):format(found.name, table.concat(arguments, ", "))
end

return outline
