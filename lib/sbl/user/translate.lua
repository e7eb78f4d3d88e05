-- Turns a method's `object->field` and `for_all` into C. Every line keeps its number.
local native = require("sbl.native")
local source = require("sbl.user.source")

local translate = {}

local KEYWORDS = {["return"] = true, ["else"] = true, ["do"] = true, case = true, sizeof = true}

---The text, and the same with its comments and strings blanked, changed together.
---@class sbl.Draft
---@field text string
---@field code string

---@param draft sbl.Draft
---@param first integer
---@param last integer
---@param new string with no line ends
local function replace(draft, first, last, new)
  new = new .. ("\n"):rep(source.count_lines(draft.text:sub(first, last)))
  draft.text = draft.text:sub(1, first - 1) .. new .. draft.text:sub(last + 1)
  draft.code = draft.code:sub(1, first - 1) .. new .. draft.code:sub(last + 1)
end

---Where the operand that ends at `last` begins: a name, with any calls, subscripts and members.
---@param code string
---@param last integer
---@return integer
local function operand_start(code, last)
  local backwards, at = code:sub(1, last):reverse(), 1
  while true do
    local group = backwards:match("^%s*%b][()", at)
    local call = not group and backwards:match("^%s*%b)(()", at)
    if call then
      local name = backwards:match("^%s*([%w_]+)", call)
      if not name or KEYWORDS[name:reverse()] then return last - call + 2 end
    end
    at = group or call or backwards:match("^%s*[%w_]*()", at)
    if not (group or call) then
      local member = backwards:match("^%s*%.()", at) or backwards:match("^%s*>%-()", at)
      if not member then return last - at + 2 end
      at = member
    end
  end
end

---A run's objects are reached by their number in it, and a sum has a lane for each. Both let the
---CPU's compiler use vectors.
---@param draft sbl.Draft
---@param at integer
---@param classes sbl.ClassDefinition[]
---@param device sbl.Device
---@return integer class_id from 0
local function translate_loop(draft, at, classes, device)
  local list, opening, after = draft.code:match("^for_all%s*(%b())%s*()%b{}()", at)
  local words = {}
  for word in (list or ""):gmatch("[^%s(),]+") do words[#words + 1] = word end
  if not words[2] then source.fail(draft.text, at, "write for_all(Class, other) { ... }") end
  local class_id
  for i, class in ipairs(classes) do class_id = class.name == words[1] and i - 1 or class_id end
  if not class_id then source.fail(draft.text, at, "the heap has no class " .. words[1]) end
  local name, block = words[2], {text = draft.text:sub(opening, after - 1), code = draft.code:sub(opening, after - 1)}
  if block.code:find("destroy%s*%(%s*" .. name .. "%s*%)") then
    source.fail(draft.text, at, "other threads read the objects of a for_all, so mark them and destroy them later")
  end
  if words[3] and block.code:find("%f[%w_]return%f[^%w_]") then
    source.fail(draft.text, at, "a for_all with sums is left by break, not by return")
  end
  for i = 3, #words do source.check_only_added_to(draft.text, draft.code, words[i], opening, after - 1) end
  local function change(pattern, write)
    local first, last, found = block.code:find(pattern)
    while first do
      local new = not block.code:find("^[.>]", first - 1) and write(found) or block.code:sub(first, last)
      replace(block, first, last --[[@as integer]], new)
      first, last, found = block.code:find(pattern, first + #new)
    end
  end
  change("%f[%w_]" .. name .. "%s*%->%s*([%w_]+)", function(field)
    return classes[class_id + 1].by_name[field] and
      ("(*sbl_at_%s((%s *)sbl_run_%s.first, sbl_nth_%s, sbl_stride_%s))"):format(field, words[1], name, name, name)
  end)
  local lanes, totals = {}, {}
  for i = 3, device == "cpu" and #words or 0 do
    local lane = ("sbl_lanes_%s_%d"):format(name, i)
    change("%f[%w_]" .. words[i] .. "%f[^%w_]", function() return ("%s[sbl_nth_%s]"):format(lane, name) end)
    lanes[#lanes + 1] = ("__typeof__(%s) %s[64] = {0};"):format(words[i], lane)
    totals[#totals + 1] = ("for (int sbl_k = 0; sbl_k < 64; sbl_k++) %s += %s[sbl_k];"):format(words[i], lane)
  end
  draft.text = draft.text:sub(1, opening - 1) .. block.text .. draft.text:sub(after)
  draft.code = draft.code:sub(1, opening - 1) .. block.code .. draft.code:sub(after)
  replace(draft, opening + #block.text, opening + #block.text - 1, "}" .. table.concat(totals) .. "}")
  replace(draft, at, opening - 1, ("{%s SBL_FOR_ALL(%s, %d, %s) "):format(table.concat(lanes), words[1], class_id,
    name))
  return class_id --[[@as integer]]
end

---A full heap ends the method there. NVRTC has no way to return from within an expression.
---@param draft sbl.Draft
---@param at integer
local function translate_make(draft, at)
  local class, last = draft.code:match("^make%s*%(%s*([%w_]+)%s*%)%s*();", at)
  local equals = draft.code:sub(1, at - 1):match("()=%s*$")
  local start = equals and operand_start(draft.code, equals - 1) or at
  local before = ";" .. draft.code:sub(1, start - 1):gsub("#[^\n]*", "")
  local call = ("sbl_make_%s(sbl_user, sbl_args)"):format(class)
  if class and equals and before:gsub("const%s*$", ""):find("[%w_]%s*%*%s*$") then
    replace(draft, at, last, ("%s; if (!%s) return;"):format(call, draft.code:sub(start, equals - 1):match("[%w_]+")))
  elseif class and (before:find("[;{}):]%s*$") or before:find("else%s*$") or before:find("%f[%w_]do%s*$")) then
    replace(draft, at, last, "sbl_made; }")
    replace(draft, start, start - 1, ("{ %s *sbl_made = %s; if (!sbl_made) return; "):format(class, call))
  else
    source.fail(draft.text, at, "make(Class) must stand alone on the right of a statement's =")
  end
end

---Whether this operand is a name that is declared as one of the classes' objects.
---@param code string
---@param first integer
---@param last integer
---@param classes sbl.ClassDefinition[]
---@return boolean
local function is_object(code, first, last, classes)
  local name = code:sub(first, last):match("^%s*([%w_]+)%s*$")
  for _, class in ipairs(name and classes or {}) do
    if code:find(("%%f[%%w_]%s[%%s*,%%d]+%s%%f[^%%w_]"):format(class.name, name)) then return true end
  end
  return false
end

---@param text string with line marks
---@param classes sbl.ClassDefinition[]
---@param device sbl.Device
---@param defines table<string, string> which may name fields
---@return string
---@return integer looped a bit for each class that it loops over
function translate.method(text, classes, device, defines)
  local draft, looped, fields, is_field = {text = text, code = source.blank(text)}, 0, {}, {}
  for _, class in ipairs(classes) do
    for _, field in ipairs(class.fields) do fields[#fields + 1], is_field[field.name] = field.name, true end
  end
  local dotted = draft.code:find("%f[%w_]self%s*%.")
  if dotted then source.fail(text, dotted, "a field is written self->name") end
  for at in function() return (draft.code:find("%f[%w_]for_all%f[^%w_]")) end do
    looped = looped | 1 << translate_loop(draft, at, classes, device)
  end
  for at in function() return (draft.code:find("%f[%w_]make%s*%(")) end do translate_make(draft, at) end
  local first, last, name = draft.code:find("%->%s*([%a_][%w_]*)")
  while first do
    local start = operand_start(draft.code, first - 1)
    name = defines[name] or name
    if is_field[name] then
      replace(draft, first, last --[[@as integer]], ", 0, 0))")
      replace(draft, start, start - 1, ("(*sbl_at_%s("):format(name))
    elseif draft.code:sub(start, first - 1) == "self" or is_object(draft.code, start, first - 1, classes) then
      local nearest = native.nearest(name, fields)
      source.fail(draft.text, first, ("there is no field %s%s"):format(name, nearest and "; did you mean " ..
        nearest .. "?" or ""))
    end
    first, last, name = draft.code:find("%->%s*([%a_][%w_]*)", first + 1)
  end
  return draft.text, looped
end

---@param text string
---@param classes sbl.ClassDefinition[]
---@param device sbl.Device
---@param defines table<string, string>
---@return string
function translate.helpers(text, classes, device, defines)
  for at, name in source.blank(text):gmatch("()([%w_]+)%s*%(") do
    if name == "make" or name == "destroy" or name == "for_all" then
      source.fail(text, at --[[@as integer]], name .. " belongs in the method itself, not in a helper")
    end
  end
  return (translate.method(text, classes, device, defines))
end

---The C types of the classes, their fields' places, and how each is made.
---@param classes sbl.ClassDefinition[]
---@param places integer[] each field's start and stride
---@param device sbl.Device
---@return string
function translate.classes(classes, places, device)
  local lines, owners, order, next_place = {}, {}, {}, 1
  local function add(format, ...) lines[#lines + 1] = format:format(...) end
  for _, class in ipairs(classes) do add("typedef struct sbl_class_%s %s;", class.name, class.name) end
  for c, class in ipairs(classes) do
    local zeroes = {}
    for f, field in ipairs(class.fields) do
      local own = ("sbl_field_%d_%d"):format(c, f)
      local accessor = device == "cpu" and own or "sbl_at_" .. field.name -- C++ overloads it
      add("typedef %s %s%s_type%s;", field.type, field.is_pointer and "*" or "", own,
        field.length and "[" .. field.length .. "]" or "")
      -- gcc uses vectors over whole objects only if it does not know how far apart they are.
      local step = places[next_place + 1] == class.sizes[f] and class.sizes[f] or "stride"
      add("SBL_HOT_CODE %s_type *%s(const %s *object, u64 later, u64 stride) {", own, accessor, class.name)
      add("  return (%s_type *)(sbl_field_of(object, %d, %d) + later * %s);\n}", own, places[next_place],
        places[next_place + 1], step)
      next_place = next_place + 2
      zeroes[f] = field.length and ("for (int k = 0; k < %d; k++) (*%s(object, 0, 0))[k] = 0;"):format(field.length,
        accessor) or
        ("*%s(object, 0, 0) = 0;"):format(accessor)
      if not owners[field.name] then order[#order + 1] = field.name end
      owners[field.name] = ("%s, %s *: %s, const %s *: %s"):format(owners[field.name] or "", class.name, own,
        class.name, own)
    end
    add("SBL_HOT_CODE %s *sbl_make_%s(sbl_heap_user *user, const sbl_method_args *args) {", class.name, class.name)
    add("  %s *object = (%s *)sbl_make_object(user, args, %d);\n  if (object) {%s}\n  return object;\n}", class.name,
      class.name, c - 1,
      table.concat(zeroes, " "))
  end
  for _, name in ipairs(device == "cpu" and order or {}) do
    add("#define sbl_at_%s(object, ...) _Generic((object)%s)(object, __VA_ARGS__)", name, owners[name])
  end
  return table.concat(lines, "\n")
end

return translate
