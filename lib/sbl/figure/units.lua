-- An axis's title and unit, from its column's name.
local units = {}

local TIME = {{1, "s"}, {1e-3, "ms"}, {1e-6, "µs"}, {1e-9, "ns"}}
local SIZE = {{2 ^ 40, "TiB"}, {2 ^ 30, "GiB"}, {2 ^ 20, "MiB"}, {2 ^ 10, "KiB"}, {1, "bytes"}}
local BANDWIDTH = {{1e9, "GB/s"}, {1e6, "MB/s"}, {1, "bytes/s"}}
local EDGE_RATE = {{1e9, "billion edges/s"}, {1e6, "million edges/s"}, {1, "edges/s"}}

-- What may follow a quantity's name and leave its unit as it is, beside a number from `join`.
local STATISTICS = {lo = true, hi = true, min = true, max = true, mean = true, median = true, geomean = true,
  sum = true}
local NORMALISED = {relative = true, normalized = true, normalised = true, ratio = true, speedup = true,
  slowdown = true}
local UNIT_WORDS = {}
for word in ("s ms us µs μs ns minutes h hours b bits cycles log million millions billion billions"):gmatch("%S+") do
  UNIT_WORDS[word] = true
end

units.NAMES = {}
for _, scales in ipairs({TIME, SIZE, BANDWIDTH, EDGE_RATE}) do
  for _, scale in ipairs(scales) do table.insert(units.NAMES, scale[2]) end
end

---The word that names what a column holds: `seconds` in setup_seconds_min, but not in relative_seconds.
---@param column string
---@return string?
local function head_word(column)
  local head
  for word in column:gmatch("[^_ ]+") do
    if NORMALISED[word] or word == "per" or word == "log" then return nil end
    if not STATISTICS[word] and not word:find("^%d+$") then head = word end
  end
  return head
end

---@param column string
---@return string? title
---@return {[1]: number, [2]: string}[]? scales the largest first
local function quantity(column)
  local name = column:gsub("edges_per_second", "edge-rate")
  local head = head_word(name)
  if head == "seconds" then return name:gsub("seconds", "time"), TIME end
  if head == "bandwidth" then return name, BANDWIDTH end
  if head == "bytes" then return name:gsub("bytes", "size"), SIZE end
  if head == "edge-rate" then return name:gsub("edge%-rate", "throughput"), EDGE_RATE end
end

---@param column string
---@return boolean whether its values have been divided by a baseline, so that those of any input can be compared
function units.is_normalised(column)
  for word in column:gmatch("[^_ ]+") do
    if NORMALISED[word] then return true end
  end
  return false
end

---Any bracket or slash may hold a unit that is not known here, and so may a closing "in WORD".
---@param label string
---@return boolean
local function names_unit(label)
  if not label:find("%S") or label:find("[(%[/%%]") or label:find(" in %S+$") then return true end
  for word in label:lower():gsub("speed.up", "speedup"):gmatch("[%a'\128-\255]+") do
    if UNIT_WORDS[word] or NORMALISED[word] or word:find("sec[ond]*s?$") or word:find("bytes?$") or
      word:find("^[kmgt]i?b[ps]*$") or word:find("^[kmg]?teps$") then
      return true
    end
  end
  return false
end

---@param column string
---@param largest number the greatest magnitude on the axis
---@param wanted table<string, boolean>? units to use if they fit the column
---@return string? name nil if the column has no known unit
---@return number unit what the values are divided by
function units.choose(column, largest, wanted)
  local _, scales = quantity(column)
  if not scales then return nil, 1 end
  local chosen = scales[#scales]
  for i = #scales, 1, -1 do
    if wanted and wanted[scales[i][2]] then return scales[i][2], scales[i][1] end
    if largest >= scales[i][1] or largest == 0 then chosen = scales[i] end
  end
  return chosen[2], chosen[1]
end

---@param column string
---@return string what it holds, with no unit
function units.noun(column)
  local title = quantity(column)
  return title and (title:gsub("_", " ")) or column
end

---Under a label that names its own unit, the values are left as they are.
---@param column string
---@param largest number the greatest magnitude on the axis
---@param label string? the user's own
---@return string title
---@return number unit what the values are divided by
function units.of(column, largest, label)
  local name, unit = units.choose(column, largest)
  if not name or label and names_unit(label) then return label or column, 1 end
  return ("%s (%s)"):format(label or units.noun(column), name), unit
end

return units
