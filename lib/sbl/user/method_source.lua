-- Checks a method's source, and spells its fields as the proxy classes have them. The compiler works out every scope
-- and type.
local native = require("sbl.native")
local source = require("sbl.user.source")

local method_source = {}

local OTHER_ALLOCATORS = {malloc = true, calloc = true, realloc = true, aligned_alloc = true, posix_memalign = true,
  memalign = true, valloc = true, strdup = true, __builtin_malloc = true, __builtin_calloc = true}
local BEFORE_AN_OPERAND = {["return"] = true, ["else"] = true, ["do"] = true}

---@param text string with line marks
---@param defines table<string, string>
local function refuse_other_allocators(text, defines)
  for at, word, after in source.blank(text):gmatch("()([%a_][%w_]*)()") do
    local name = (defines[word] or word):match("[%w_]+")
    if OTHER_ALLOCATORS[name] or name == "new" and text:find("^ +[%a_]", after) then
      source.fail(text, at --[[@as integer]], name .. " would bypass the heap and its size; use make(Class)")
    end
    if name:find("^mem[cms]") and text:find("^%s*%(%s*self%s*,", after) then
      source.fail(text, at --[[@as integer]], "self is a reference, and not an address; set or copy each field")
    end
  end
end

---@param text string with line marks
---@param layout sbl.HeapLayout
---@param defines table<string, string>
---@return integer looped a bit for each class that a for_all goes over
function method_source.check(text, layout, defines)
  refuse_other_allocators(text, defines)
  local code, looped = source.blank(text), 0
  local dotted = code:find("%f[%w_]self%s*%.")
  if dotted then source.fail(text, dotted, "a field is written self->name") end
  for found in code:gmatch("()%f[%w_]for_all%f[^%w_]") do
    local at, words = found --[[@as integer]], {}
    local list, opening, after = code:match("^for_all%s*(%b())%s*()%b{}()", at)
    for word in (list or ""):gmatch("[^%s(),]+") do words[#words + 1] = word end
    if not words[2] then source.fail(text, at, "write for_all(Class, other) { ... }") end
    local family = layout.families[defines[words[1]] or words[1]]
    if not family then source.fail(text, at, "the heap has no class " .. words[1]) end
    if code:sub(opening, after):find("destroy%s*%(%s*" .. words[2] .. "%s*%)") then
      source.fail(text, at, "other threads read the objects of a for_all, so mark them and destroy them later")
    end
    for i = 3, #words do source.check_only_added_to(text, code, words[i], opening, after - 1) end
    looped = looped | family
  end
  return looped
end

---`->x` becomes `->field_x()`, a cast to a class is checked, and a for_all's variable is offered its place in the run.
---Every line keeps its number.
---@param text string with line marks
---@param layout sbl.HeapLayout
---@param defines table<string, string> which may name fields
---@return string
function method_source.spell(text, layout, defines)
  local code, fields, is_field, edits = source.blank(text), {}, {}, {}
  for _, class in ipairs(layout.list) do
    for _, field in ipairs(class.fields) do fields[#fields + 1], is_field[field.name] = field.name, true end
  end
  for arrow, first, word, after in code:gmatch("()%->%s*()([%a_][%w_]*)()") do
    local name = defines[word] or word
    if is_field[name] then
      edits[#edits + 1] = {first, after, "field_" .. name .. "()"}
    elseif code:sub(math.max(arrow - 5, 1), arrow - 1):find("%f[%w_]self$") then
      local nearest = native.nearest(name, fields)
      source.fail(text, first, ("there is no field %s%s"):format(name, nearest and "; did you mean " .. nearest .. "?"
        or ""))
    end
  end
  local is_quickened = {}
  for name, opening in code:gmatch("%f[%w_]for_all%s*%([^,]*,%s*([%w_]+)[^)]*%)%s*()") do
    local after = code:match("^%b{}()", opening) or 0
    for first, last, word in code:sub(1, after):gmatch("()%f[%w_]" .. name .. "()%s*%->%s*([%w_]+)", opening) do
      local is_member = code:sub(math.max(first - 16, 1), first - 1):gsub("%->", "."):find("%.%s*$")
      if is_field[defines[word] or word] and not is_member and not is_quickened[first] then
        edits[#edits + 1], is_quickened[first] = {first, last, ("sbl_in_run(%s, sbl_walk_%s)"):format(name, name)}, true
      end
    end
  end
  for first, inside, after in code:gmatch("()%(([%w_%s]+)%*%s*%)()") do
    local name = inside:gsub("%f[%w_]const%f[^%w_]", ""):match("^%s*([%w_]+)%s*$")
    local before = code:sub(math.max(first - 16, 1), first - 1):match("([%a_][%w_]*)[ \t]*$")
    if layout.families[name] and (not before or BEFORE_AN_OPERAND[before]) and code:find("^%s*[%w_(*]", after) then
      edits[#edits + 1] = {after, after, ("(sbl_c_cast<%s>)"):format(name)}
    end
  end
  table.sort(edits, function(a, b) return a[1] > b[1] or a[1] == b[1] and a[2] > b[2] end)
  for _, edit in ipairs(edits) do text = text:sub(1, edit[1] - 1) .. edit[3] .. text:sub(edit[2]) end
  return text
end

return method_source
