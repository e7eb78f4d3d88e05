-- Wraps a script's source into all that a compiler needs. kernels/user/entry.h has the other half.
local display = require("sbl.display")
local source = require("sbl.user.source")

local unit = {}

---@class sbl.UnitPlan
---@field form "EACH"|"FUNCTION"|"METHOD"
---@field params sbl.Declaration[]
---@field defines table<string, string>
---@field before string? generated code that the script's needs
---@field header string? the script's helpers
---@field body string
---@field leading string[]? pairs of a parameter that comes before the script's own, and its value
---@field name string? of the function to call, if the body defines several

local GENERATED = '#line 1 "sbl/generated"'

---@param text string
---@return string
local function outermost(text)
  local code = ("\n" .. source.blank(text)):gsub("\\\n", "  "):gsub("\n%s*#[^\n]*", "\n")
  return (code:gsub("__launch_bounds__%s*%b()", ""):gsub("__attribute__%s*%b()", ""):gsub("%b{}", "{}"))
end

---The function that a whole source defines: its kernel, or else its last that is not static.
---@param plan sbl.UnitPlan
---@return string? name nil if the source is only a body
---@return string? signature
local function find_function(plan)
  local code, found, signature, best = outermost(plan.body), nil, nil, 0
  for before, name, list in code:gmatch("([^;{}]-)%f[%w_]void%s+([%w_]+)%s*(%b())%s*{}") do
    local rank = name == (plan.name or ""):match("^[%w_]*") and 4 or before:find("__global__") and 3 or
      before:find("static") and 1 or 2
    if rank == 3 and best == 3 and not plan.name then
      source.fail(plan.body, #plan.body, ("there are two kernels, %s and %s; choose with name"):format(found, name))
    end
    if rank >= best then found, signature, best = name, list, rank end
  end
  return found and plan.name or found, signature
end

---By name where the function's own names allow it, so that the order of `params` cannot mislead.
---@param plan sbl.UnitPlan
---@param signature string
---@param values string[]
---@return string[]
local function in_own_order(plan, signature, values)
  local by_name, ordered = {over = "sbl_over"}, {}
  for i, param in ipairs(plan.params) do by_name[param.name] = values[i] end
  for name in signature:gmatch("([%w_]+)[%s%[%]]*[,)]") do
    if not by_name[name] then return values end
    ordered[#ordered + 1] = by_name[name]
  end
  return ordered
end

---@class sbl.UnitParts
---@field locals string[]
---@field values string[]
---@field formals string[]
---@field sums string[]
---@field keeps string[]
---@field aliases string[]

---@param params sbl.Declaration[]
---@return sbl.UnitParts
local function parts_of(params)
  local parts = {locals = {}, values = {}, formals = {}, sums = {}, keeps = {}, aliases = {}}
  for i, param in ipairs(params) do
    local own, member = "sbl_" .. i, param.dtype:find("^f") and "real" or "integer"
    local type_text = (param.is_const and "const " or "") .. param.type .. (param.is_pointer and " *" or "")
    local from = ("(%s)args->values[%d].%s"):format(type_text, i - 1 - #parts.sums,
      param.is_pointer and "address" or member)
    parts.locals[i] = ("%s %s = %s;"):format(type_text, own, param.is_sum and "0" or from)
    parts.values[i] = param.is_sum and "&" .. own or own
    parts.formals[i] = ("%s %s%s"):format(type_text, param.is_sum and "*sbl_sum_" or "", param.name)
    if param.is_sum then
      table.insert(parts.keeps, ("sbl_keep_%s(args->sums + (row) * SBL_SUMS + %d, %s);"):format(member, #parts.sums,
        own))
      table.insert(parts.aliases, ("#define %s (*sbl_sum_%s)"):format(param.name, param.name))
      table.insert(parts.sums, own)
    end
  end
  return parts
end

---@param plan sbl.UnitPlan
---@param parts sbl.UnitParts
---@return string definition
---@return string call
local function wrap_body(plan, parts)
  local name, signature
  if plan.form == "FUNCTION" then name, signature = find_function(plan) end
  if name and signature then
    local code = plan.body:gsub("__launch_bounds__%s*%b()", function(text) return (text:gsub("[^\n]", " ")) end)
    return code:gsub("%f[%w_]__global__", "__device__ __forceinline__"),
      ("%s(%s)"):format(name, table.concat(in_own_order(plan, signature, parts.values), ", "))
  end
  local leading, formals, values = plan.leading or {}, {"const i64 over"}, {"sbl_over"}
  for i = 1, #leading, 2 do formals[#formals + 1], values[#values + 1] = leading[i], leading[i + 1] end
  table.move(parts.formals, 1, #parts.formals, #formals + 1, formals)
  table.move(parts.values, 1, #parts.values, #values + 1, values)
  local definition = ("%s void sbl_body(%s) {\n%s\n%s\n}"):format(plan.form == "FUNCTION" and "static" or "SBL_BODY",
    table.concat(formals, ", "), table.concat(parts.aliases, "\n"), plan.body)
  return definition, ("sbl_body(%s)"):format(table.concat(values, ", "))
end

---@param plan sbl.UnitPlan
---@return string
function unit.text(plan)
  local parts, lines = parts_of(plan.params), {}
  local function add(format, ...) lines[#lines + 1] = format:format(...) end
  local definition, call = wrap_body(plan, parts)
  local defined = display.sorted_keys(plan.defines)
  add("%s\n%s\n%s", plan.before or source.header("user/prelude.h"), GENERATED, "#define SBL_" .. plan.form)
  for _, name in ipairs(defined) do add("#define %s %s", name, plan.defines[name]) end
  add("%s\n%s\n%s\n%s", plan.header or "", GENERATED, definition, GENERATED)
  add("#define SBL_BOUNDS %s", source.blank(plan.body):match("__launch_bounds__%s*%b()") or "")
  add("#define SBL_SUMS %d", #parts.sums)
  add("#define SBL_DECLARE(args) i64 sbl_over = args->over; %s", table.concat(parts.locals, " "))
  add("#define SBL_CALL(item) %s", call)
  add("#define SBL_KEEP_SUMS(args, row) %s", table.concat(parts.keeps, " "))
  add("#define SBL_VECTORS %s",
    parts.sums[1] and ('_Pragma("omp simd reduction(+: %s)")'):format(table.concat(parts.sums, ", ")) or "")
  for _, param in ipairs(plan.params) do
    if param.is_sum then add("#undef %s", param.name) end
  end
  add("%s\n", source.header("user/entry.h"))
  return table.concat(lines, "\n")
end

return unit
