-- Cutting CSV text into records of fields.

---@class sbl.CsvRecord
---@field line integer
---@field quoted table<integer, boolean>
---@field [integer] string

local MOST_CAPTURES = 32 -- in a Lua pattern
local NONE_QUOTED = {}

---@param text string whose lines end in a newline or a carriage return
---@param position integer of the opening quote
---@return string? field
---@return integer after
local function quoted_field(text, position)
  local from = position + 1
  while true do
    local quote = text:find('"', from, true)
    if not quote then return nil, position end
    if text:sub(quote + 1, quote + 1) ~= '"' then
      return text:sub(position + 1, quote - 1):gsub('""', '"'), quote + 1
    end
    from = quote + 2
  end
end

---Most lines have no quotes, no comment and no spaces to trim, and need only be cut at the separators.
---@param line string with no quote and no white space but spaces and separators
---@param separator string
---@param pattern string? that captures the fields of a line as wide as the first ones, in one call
---@return sbl.CsvRecord? nil if the line needs more care
local function plain_record(line, separator, pattern)
  local find, sub = string.find, string.sub
  if find(line, "^[ #%%\t,;|]") or line == "" or line:byte(-1) == 32 or find(line, " " .. separator, 1, true) or
    find(line, separator .. " ", 1, true) then
    return nil
  end
  local record, count, from = {quoted = NONE_QUOTED, line = 0, line:match(pattern or "^$")}, 1, 1
  if record[1] then return record end
  local stop = find(line, separator, 1, true)
  while stop do
    record[count], count, from = sub(line, from, stop - 1), count + 1, stop + 1
    stop = find(line, separator, from, true)
  end
  record[count] = sub(line, from)
  return record
end

---Blank rows and comments are left out.
---@param text string ending in a newline
---@param separator string
---@param limit number of records
---@return sbl.CsvRecord[]
---@return string? fault as "LINE: cause"
return function(text, separator, limit)
  local records, position, line = {}, 1, 1
  local spaces, field_end = separator == "\t" and "^ *()" or "^[ \t]*()", "[" .. separator .. "\r\n]"
  local plain_run = separator == "\t" and '^[^\n-\r"]*()' or '^[^\t-\r"]*()'
  local pattern
  while position <= #text and #records < limit do
    local plain_end = text:match(plain_run, position)
    local after = text:match("^\r?\n()", plain_end)
    local plain = after and plain_record(text:sub(position, plain_end - 1), separator, pattern)
    if plain then
      plain.line, records[#records + 1], position, line = line, plain, after, line + 1
      if #records <= 8 and #plain <= MOST_CAPTURES then
        pattern = "^" .. ("([^" .. separator .. "]*)"):rep(#plain, separator) .. "$"
      end
    else
      local record, is_blank = {line = line, quoted = {}}, true
      local is_comment = text:find("^[ \t]*[#%%][#%%]*[ \r\n]", position) -- #N/A is a value
      repeat
        local start = text:match(spaces, position)
        local field, stop
        if not is_comment and text:sub(start, start) == '"' then
          field, stop = quoted_field(text, start)
          if not field then return records, line .. ": a quote is never closed" end
          stop, line = text:match(spaces, stop), line + select(2, field:gsub("\n", ""))
          if not text:find("^" .. field_end, stop) then return records, line .. ": text follows a closing quote" end
          record.quoted[#record + 1] = true
        else
          stop = text:find(is_comment and "[\r\n]" or field_end, start)
          field = text:sub(start, stop - 1):match("^.*%S") or ""
        end
        record[#record + 1], is_blank = field, is_blank and field == ""
        position = stop + (text:sub(stop, stop + 1) == "\r\n" and 2 or 1)
      until text:sub(stop, stop) ~= separator
      line = line + 1
      local is_kept = not is_comment and (not is_blank or (#record == 1 and record.quoted[1]))
      if is_kept then records[#records + 1] = record end
    end
  end
  return records
end
