-- Reading a CSV file, as sbl wrote it or as a spreadsheet saved it again.
local native = require("sbl.native")

local csv = {
  FORMULA = "^'* *[=+%-@\t\r#%%]", -- text that would be run, or be a comment, and so gets one more apostrophe
}

local SEPARATORS = {",", ";", "\t"}
local FIRST_RECORDS = 12 -- enough to tell the separator and the header
local STATUSES = {oom = true, timeout = true, unsupported = true, error = true, unfinished = true}
local DECIMAL_COMMA = "^[+-]?%d+,%d+[eE]?[+-]?%d*$"
local WORDS = {["true"] = true, ["false"] = false, nan = 0 / 0, ["-nan"] = 0 / 0, inf = math.huge,
  ["+inf"] = math.huge, ["-inf"] = -math.huge}

---What a field with no quotes stands for. A name such as 007 or 0x10 stays text.
---@param text string
---@return string|number|boolean
function csv.value(text)
  if WORDS[text:lower()] ~= nil then return WORDS[text:lower()] end
  return text:find("^[+-]?[%d.]") and not text:find("^[+-]?0[%dxX]") and
    tonumber((text:gsub("^([+-]?%d*%.%d*)[dD]", "%1e"))) or text
end

---The first records. The rest are cut only if one is asked for, which few files need.
---@param text string
---@param separator string
---@param path string
---@return sbl.CsvRecord[] records
---@return fun(): sbl.CsvRecord[] all which raises an error at a bad quote
local function records_of(text, separator, path)
  local whole
  local function cut(limit)
    local records, fault = native.csv_records(text, separator, limit)
    if fault then native.raise("input", path .. ":" .. fault) end
    return records
  end
  local function all()
    whole = whole or cut(math.huge)
    return whole
  end
  return setmetatable(cut(FIRST_RECORDS), {__index = function(_, position) return all()[position] end}), all
end

---@param records sbl.CsvRecord[]
---@param first integer
---@param test fun(record: sbl.CsvRecord): any
---@return boolean whether a record from that position on passes the test
local function any_from(records, first, test)
  while records[first] and not test(records[first]) do first = first + 1 end
  return records[first] ~= nil
end

---@param record sbl.CsvRecord
---@return integer
local function filled(record)
  local count = 0
  for _, field in ipairs(record) do count = count + (field ~= "" and 1 or 0) end
  return count
end

---A title above the header fills one field at most. So does the header of one column beside an unnamed index.
---@param records sbl.CsvRecord[]
---@return integer position
local function find_header(records)
  for position = 1, math.min(#records, 6) do
    local record = records[position]
    if filled(record) > 1 or #record == 2 and record[1] == "" then return position end
  end
  return 1
end

---The one that splits the first lines into the most columns, and all of them alike.
---@param text string
---@return string
local function find_separator(text)
  local best, best_score = ",", 0
  for _, separator in ipairs(SEPARATORS) do
    local records = native.csv_records(text, separator, FIRST_RECORDS)
    local header = find_header(records)
    local width = records[header] and #records[header] or 0
    local is_even = true
    for position = header, #records do is_even = is_even and #records[position] == width end
    local score = width > 1 and width + (is_even and 1e6 or 0) - header * 1e3 + 1e4 or 0
    if score > best_score then best, best_score = separator, score end
  end
  return best
end

---Quotes mark text, unless the file has them on every field.
---@param records sbl.CsvRecord[]
---@param first integer
---@return boolean
local function quotes_everything(records, first)
  return not any_from(records, first, function(record)
    for i, field in ipairs(record) do
      if field ~= "" and not record.quoted[i] then return true end
    end
  end)
end

---@param field string
---@param separator string
---@param uses_decimal_comma boolean
---@return boolean
local function has_thousands_mark(field, separator, uses_decimal_comma)
  local mark, rest = field:match("^[+-]?[1-9]%d?%d?([^%w:/+-]+)%d%d%d([^%w]?.*)$")
  if not mark or rest:find("^%w") or rest:find("%a") then return false end
  if rest ~= "" then return true end
  if mark == "." then return uses_decimal_comma end
  return mark ~= "," or separator ~= ";"
end

---Among numbers, such text would be refused as a number in another country's form. So it gets an apostrophe too.
---@param text string
---@param has_points boolean whether other numbers of the table show that its decimal mark is a point
---@return boolean
function csv.resembles_number(text, has_points)
  return has_thousands_mark(text, ",", false) or not has_points and text:find(DECIMAL_COMMA) ~= nil
end

---@param text string
---@return boolean whether a leading apostrophe before it is one that sbl has added
function csv.is_guarded(text)
  return text:find(csv.FORMULA) ~= nil or csv.resembles_number(text:match("^'*(.*)$"), false)
end

---@param text string
---@return string
local function without_guard(text)
  return text:find("^'") and csv.is_guarded(text) and text:sub(2) or text
end

---@param records sbl.CsvRecord[]
---@param first integer the header's position
---@param quotes_mark_text boolean
---@return integer? line
---@return string? fault with what would pass for the header
local function check_header(records, first, quotes_mark_text)
  local function kind_of(record, i) -- of a field with no quotes
    return (record[i] or "") ~= "" and not (record.quoted[i] and quotes_mark_text) and type(csv.value(record[i]))
  end
  local function count(record, kind)
    local found = 0
    for i = 1, #record do found = found + (kind_of(record, i) == kind and 1 or 0) end
    return found
  end
  local header, second, third = records[first], records[first + 1], records[first + 2]
  if count(header, "number") == #header then
    return header.line, "numbers stand where the header should; add one, or for decimal commas save with semicolons"
  end
  if not third or #second < 2 or count(second, "string") < #second then return nil end
  for _, field in ipairs(second) do
    if field:find(DECIMAL_COMMA) then return nil end
  end
  for i, field in ipairs(second) do
    local is_numeric = not STATUSES[field] and
      not any_from(records, first + 2, function(record) return kind_of(record, i) ~= "number" end)
    if is_numeric then return second.line, "this looks like the header; start a title above it with # and a space" end
  end
end

---@param records sbl.CsvRecord[]
---@param first integer the header's position
---@param dialect {separator: string, uses_decimal_comma: boolean, quotes_mark_text: boolean}
---@param fail fun(line: integer, format: string, ...: any)
---@return fun(field: string, i: integer, is_quoted: boolean, line: integer): any value_of a field in column i
local function field_reader(records, first, dialect, fail)
  local header, is_numeric, has_points = records[first], {}, nil
  local function holds_numbers(i)
    if is_numeric[i] == nil then
      is_numeric[i] = any_from(records, first + 1, function(record)
        return not record.quoted[i] and (record[i] or ""):find("^[+-]?%d[%d.,eE+-]*$")
      end)
    end
    return is_numeric[i]
  end
  local function has_point(record)
    for i, field in ipairs(record) do
      if not record.quoted[i] and field:find("^[+-]?%d+%.%d[%deE+-]*$") then return true end
    end
  end
  local function shows_points()
    if has_points == nil then has_points = any_from(records, first + 1, has_point) end
    return has_points
  end
  return function(field, i, is_quoted, line)
    local is_text = is_quoted and dialect.quotes_mark_text
    local is_row_number = i == 1 and field:find("^%d+$") -- pandas and R leave that column unnamed
    if (header[i] or "") == "" and field ~= "" and not is_row_number then
      fail(line, "field %d holds %q, but the header names no such column", i, field)
    end
    if has_thousands_mark(field, dialect.separator, dialect.uses_decimal_comma) and holds_numbers(i) then
      fail(line, "%s may have a thousands mark; save the numbers without those", field)
    end
    if dialect.separator == "," and field:find(DECIMAL_COMMA) and holds_numbers(i) and not shows_points() then
      fail(line, "%s has a decimal comma; save the numbers with points, or the file with semicolons", field)
    end
    if not is_text and dialect.separator ~= "," and field:find(DECIMAL_COMMA) then field = field:gsub(",", ".") end
    if (header[i] or "") == "" or (field == "" and not is_text) then return nil end
    local value = is_text and field or csv.value(field)
    if (value == math.huge or value == -math.huge) and field:find("%d") then
      fail(line, "%s is too large for a 64-bit float", field)
    end
    return type(value) == "string" and without_guard(value) or value
  end
end

---@param text string
---@param path string for messages
---@return sbl.Row[] rows
---@return string[] columns
function csv.parse(text, path)
  local declared = text:match('^"?sep=([,;\t|])"?[\r\n]')
  text = (declared and "# " or "") .. text .. "\n"
  local separator = declared or find_separator(text)
  local records, all_records = records_of(text, separator, path)
  local function fail(line, format, ...)
    all_records() -- a bad quote anywhere is the likelier cause
    native.raise("input", ("%s:%d: " .. format):format(path, line, ...))
  end
  if not records[1] then fail(1, "the file has no header and no rows") end

  local first = find_header(records)
  local header, columns, is_taken, width = records[first], {}, {}, 0
  for i, field in ipairs(header) do
    local name = without_guard(field)
    if is_taken[name] then fail(header.line, "two columns are called %q", name) end
    header[i] = name
    if name ~= "" then columns[#columns + 1], is_taken[name], width = name, true, i end
  end
  if #header == 1 and header[1]:find("%S[ |]+%S") and records[first + 1] and records[first + 1][1]:find("[ |]%d") then
    fail(header.line, "the fields must be separated by commas, semicolons or tabs")
  end
  local quotes_mark_text = not quotes_everything(records, first)
  local line, header_fault = check_header(records, first, quotes_mark_text)
  if line then fail(line, "%s", header_fault) end
  -- With semicolons, 1.024 is a thousand unless another number shows that the point is a decimal one.
  local shows_points = separator == ";" and
    text:gsub("%f[%d.][1-9]%d?%d?%.%d%d%d%f[%D]", ""):find("%d%.%d") and not text:find("%d,%d")
  local dialect = {quotes_mark_text = quotes_mark_text, separator = separator,
    uses_decimal_comma = separator == ";" and not shows_points}
  local rows, fault = native.csv_rows(text, separator, first, header, width, not dialect.uses_decimal_comma,
    field_reader(records, first, dialect, fail),
    function(at, count) fail(at, "the row has %d fields, but the header has %d", count, width) end)
  if fault then native.raise("input", path .. ":" .. fault) end
  return rows, columns
end

return csv
