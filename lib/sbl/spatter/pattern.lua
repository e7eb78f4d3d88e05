-- Spatter's patterns: their grammar, and the transforms of their offsets.
local check = require("sbl.check")
local native = require("sbl.native")

local pattern = {}

local MOST_OFFSETS, LIMIT, PAGE_ELEMENTS = 1 << 24, 2 ^ 53, 512

---@class sbl.PatternReader
---@field text string
---@field fields string[] those after the form's name
---@field seed integer?
local Reader = {}
Reader.__index = Reader

---@param format string
---@param ... any
function Reader:fail(format, ...)
  check.fail("bad pattern %s: %s", native.show(self.text), format:format(...))
end

---@param word string
---@param what string
---@param least integer
---@return integer
function Reader:number(word, what, least)
  local value = tonumber(word:match("^%s*(%d+)%s*$") or "")
  if not value then self:fail("%s must be a whole number that is not negative, got %s", what, native.show(word)) end
  if value >= LIMIT then self:fail("%s would overflow; the limit is 2^53", what) end
  if value < least then self:fail("%s must be at least %d", what, least) end
  return value --[[@as integer]]
end

---@param words string separated by commas
---@param what string
---@return integer[]
function Reader:numbers(words, what)
  local list = {}
  for word in (words .. ","):gmatch("([^,]*),") do list[#list + 1] = self:number(word, what, 0) end
  return list
end

---@param length number
---@param reach number the greatest offset, or more; a float, which cannot wrap
function Reader:check_size(length, reach)
  if length > MOST_OFFSETS then self:fail("it has more than the limit of 2^24 offsets") end
  if reach >= LIMIT then self:fail("its offsets would overflow; the limit is 2^53") end
end

---@class sbl.PatternForm
---@field usage string
---@field least integer fields
---@field most integer
---@field expand fun(reader: sbl.PatternReader): integer[], integer?

---@type table<string, sbl.PatternForm>
local FORMS = {}

FORMS.UNIFORM = {usage = "UNIFORM:n:stride[:delta or NR]", least = 2, most = 3, expand = function(reader)
  local n, stride = reader:number(reader.fields[1], "n", 1), reader:number(reader.fields[2], "the stride", 0)
  reader:check_size(n, 1.0 * n * stride)
  local offsets, delta = {}, reader.fields[3]
  for j = 1, n do offsets[j] = (j - 1) * stride end
  return offsets, delta and (delta:upper():find("^%s*NR%s*$") and n * stride or reader:number(delta, "the delta", 0))
end}

FORMS.MS1 = {usage = "MS1:n:positions:gaps", least = 3, most = 3, expand = function(reader)
  local n = reader:number(reader.fields[1], "n", 1)
  local positions, gaps = reader:numbers(reader.fields[2], "a position"), reader:numbers(reader.fields[3], "a gap")
  if #gaps ~= 1 and #gaps ~= #positions then reader:fail("it needs one gap, or one for each position") end
  local gap_at, reach = {}, 1.0 * n
  for k, position in ipairs(positions) do
    if position >= n or gap_at[position] then reader:fail("position %d is repeated, or not below n", position) end
    gap_at[position] = gaps[k] or gaps[1]
    reach = reach + gap_at[position]
  end
  if gap_at[0] == 0 then reader:fail("a gap of 0 at position 0 gives the offset -1") end
  reader:check_size(n, reach)
  local offsets = {}
  for j = 1, n do offsets[j] = (offsets[j - 1] or -1) + (gap_at[j - 1] or 1) end
  return offsets
end}

FORMS.LAPLACIAN = {usage = "LAPLACIAN:dimensions:order:size", least = 3, most = 3, expand = function(reader)
  local dimensions, order = reader:number(reader.fields[1], "the dimensions", 1),
    reader:number(reader.fields[2], "the order", 1)
  local size = reader:number(reader.fields[3], "the size", 1)
  reader:check_size(2.0 * dimensions * order + 1, 2.0 * order * size ^ (dimensions - 1))
  local arms, stride = {[0] = 0}, 1
  for _ = 1, dimensions do
    for distance = 1, order do arms[#arms + 1] = distance * stride end
    stride = stride * size
  end
  local offsets = {}
  for k = -#arms, #arms do offsets[#offsets + 1] = arms[#arms] + (k < 0 and -arms[-k] or arms[k]) end
  return offsets, 1
end}

FORMS.RANDOM = {usage = "RANDOM:n:range", least = 2, most = 2, expand = function(reader)
  local n, range = reader:number(reader.fields[1], "n", 1), reader:number(reader.fields[2], "the range", 1)
  reader:check_size(n, 0)
  local drawn <close> = native.random({n}, {dtype = "i64", below = range, seed = reader.seed, device = "cpu"})
  return drawn:totable()
end}

---@param list table
---@return integer[]
local function copy_offsets(list)
  local offsets = {}
  for _ in pairs(list) do
    local j = #offsets + 1
    offsets[j] = check.integer(list[j], ("offset %d of the pattern"):format(j), 0, (1 << 53) - 1)
  end
  if #offsets == 0 or #offsets > MOST_OFFSETS then check.fail("a pattern has from 1 to 2^24 offsets") end
  return offsets
end

---@param given string|integer[]|integer
---@param seed integer?
---@return integer[] offsets
---@return integer? delta if the pattern has its own
function pattern.expand(given, seed)
  if type(given) == "table" then return copy_offsets(given) end
  if type(given) == "number" then return copy_offsets({given}) end
  local reader = setmetatable({text = check.type(given, "a pattern that is not a list", "string"), fields = {},
    seed = seed}, Reader)
  local name, rest = reader.text:match("^%s*(%a%w*)%s*(:.*)$")
  if not name then
    if reader.text:find("^%s*%a") then reader:fail("a form's name is followed by numbers, as in UNIFORM:8:1") end
    return copy_offsets(reader:numbers(reader.text:match("^%s*%[(.*)%]%s*$") or reader.text, "an offset"))
  end
  local form = FORMS[name:upper()]
  if not form then reader:fail("the forms are UNIFORM, MS1, LAPLACIAN and RANDOM") end
  for field in rest:gmatch(":([^:]*)") do table.insert(reader.fields, field) end
  if #reader.fields < form.least or #reader.fields > form.most then reader:fail("the form is %s", form.usage) end
  return form.expand(reader)
end

---@param offsets integer[] which it changes
---@param config {pattern_size: integer?, boundary: integer?, compress: boolean?} a size or boundary of 0 is none
---@return integer[]
function pattern.transform(offsets, config)
  local size = check.integer(config.pattern_size or 0, "pattern_size", 0, #offsets)
  local boundary = check.integer(config.boundary or 0, "boundary", 0)
  local compress, pages, page_count = check.optional(config.compress, "compress", "boolean"), {}, 0
  for j = #offsets, size > 0 and size + 1 or math.maxinteger, -1 do offsets[j] = nil end
  for j, offset in ipairs(offsets) do
    if boundary > 0 then offset = offset % boundary end
    local page = offset // PAGE_ELEMENTS
    if compress and not pages[page] then pages[page], page_count = page_count, page_count + 1 end
    offsets[j] = compress and pages[page] * PAGE_ELEMENTS + offset % PAGE_ELEMENTS or offset
  end
  return offsets
end

return pattern
