-- Writes a C++ proxy class for each class of a heap, as DynaSOAr has. kernels/user/objects.h has the other half.
--
-- A field is a member function that gives a true reference. An empty member with a conversion operator would need no
-- rewriting, but `c ? self->x : 0` would then be an int, and printf would be given the member itself.
local proxies = {}

---@class sbl.FieldPlace
---@field start integer
---@field stride integer

---An expression for a number that may depend on the class of the object `ref`.
---@param layout sbl.HeapLayout
---@param family integer
---@param number_of fun(position: integer): integer
---@return string
local function by_class(layout, family, number_of)
  local text, usual = nil, nil
  for position in ipairs(layout.list) do
    local number = family >> position - 1 & 1 == 1 and number_of(position)
    if number and not usual then
      text, usual = tostring(number), number
    elseif number and number ~= usual then
      text = ("sbl_ref_class(ref) == %d ? %d : %s"):format(position - 1, number, text)
    end
  end
  return text or "0"
end

---@param layout sbl.HeapLayout
---@param places sbl.FieldPlace[][]
---@param family integer
---@param field_of fun(position: integer): integer
---@return string
local function address(layout, places, family, field_of)
  return ("sbl_field_of(ref, %s, %s)"):format(
    by_class(layout, family, function(position) return places[position][field_of(position)].start end),
    by_class(layout, family, function(position) return places[position][field_of(position)].stride end))
end

---A subclass has its inherited fields again, since it knows better where they are.
---@param layout sbl.HeapLayout
---@param places sbl.FieldPlace[][]
---@param position integer
---@return string
local function write_class(layout, places, position)
  local class = layout.list[position]
  local family, members, slot, zeroes = layout.families[class.name], {}, {}, {}
  for f, field in ipairs(class.fields) do
    local own = ("sbl_type_%d"):format(f)
    local place = address(layout, places, family, function() return f end)
    local stride = by_class(layout, family, function(other) return places[other][f].stride end)
    -- gcc uses vectors over whole objects only if it does not know how far apart they are.
    local step = layout.allocator == "soa" and stride or "sbl_stride"
    local head = ("SBL_MEMBER %s &field_%s() const {"):format(own, field.name)
    members[f] = ("typedef %s %s%s%s;\n%s sbl_ref ref = (sbl_ref)this; sbl_check<%s>(ref); return *(%s *)%s; }"):format(
      field.type, field.is_pointer and "*" or "", own, field.length and "[" .. field.length .. "]" or "", head,
      class.name, own, place)
    slot[f] = ("%s sbl_ref ref = sbl_first; sbl_check<%s>(ref + sbl_nth); return *(%s *)(%s + sbl_nth * (%s)); }")
      :format(head, class.name, own, place, step)
    local exact = ("*(%s *)sbl_field_of(ref, %d, %d)"):format(own, places[position][f].start,
      places[position][f].stride)
    zeroes[f] = field.length and ("for (auto &part : %s) part = {};"):format(exact) or exact .. " = {};"
  end
  return table.concat({
    ("struct %s : %s {"):format(class.name, class.base and class.base.name or "sbl_object"),
    ("static constexpr unsigned sbl_id = %d, sbl_family = %d;"):format(position - 1, family),
    table.concat(members, "\n"),
    "struct sbl_slot : sbl_run_slot {", table.concat(slot, "\n"), "};",
    "static SBL_MEMBER void sbl_clear(sbl_ref ref) {", table.concat(zeroes, "\n"),
    layout.is_debug and "*sbl_death_mark(ref) = 0;" or "", "}};"}, "\n")
end

---@param layout sbl.HeapLayout
---@param numbers integer[] each field's start and stride, class after class
---@return string
function proxies.write(layout, numbers)
  local lines, places, at, is_written = {'#line 1 "sbl/classes"'}, {}, 1, {}
  for position, class in ipairs(layout.list) do
    places[position], lines[#lines + 1] = {}, ("struct %s;"):format(class.name)
    for f = 1, #layout.shapes[position] do
      places[position][f], at = {start = numbers[at], stride = numbers[at + 1]}, at + 2
    end
  end
  if layout.is_debug then
    lines[#lines + 1] = ("SBL_HOT_CODE u32 *sbl_death_mark(sbl_ref ref) { return (u32 *)%s; }"):format(
      address(layout, places, ~0, function(position) return #places[position] end))
  end
  local function write_after_base(class)
    if not class or is_written[class] then return end
    is_written[class] = true
    write_after_base(class.base)
    lines[#lines + 1] = write_class(layout, places, layout.positions[class.name])
  end
  for _, class in ipairs(layout.list) do write_after_base(class) end
  return table.concat(lines, "\n")
end

return proxies
