-- An axis's title and unit, from its column's name.
local units = {}

local TIME = {{1, "s"}, {1e-3, "ms"}, {1e-6, "µs"}, {1e-9, "ns"}}
local SIZE = {{2 ^ 40, "TiB"}, {2 ^ 30, "GiB"}, {2 ^ 20, "MiB"}, {2 ^ 10, "KiB"}, {1, "bytes"}}
local BANDWIDTH = {{1e9, "GB/s"}, {1e6, "MB/s"}, {1, "bytes/s"}}
local EDGE_RATE = {{1e9, "billion edges/s"}, {1e6, "million edges/s"}, {1, "edges/s"}}

-- What may follow a quantity's name and leave its unit as it is, beside a number from `join`.
local STATISTICS = {lo = true, hi = true, min = true, max = true, mean = true, median = true, geomean = true,
  sum = true}
local RATIOS = {relative = true, normalized = true, normalised = true, ratio = true, per = true, log = true}

---The word that names what a column holds: `seconds` in setup_seconds_min, but not in relative_seconds.
---@param column string
---@return string?
local function head_word(column)
  local head
  for word in column:gmatch("[^_ ]+") do
    if RATIOS[word] then return nil end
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
---@param largest number the greatest magnitude on the axis
---@return string title
---@return number unit what the values are divided by
function units.of(column, largest)
  local title, scales = quantity(column)
  if not (title and scales) then return column, 1 end
  local chosen = scales[#scales]
  for i = #scales, 1, -1 do
    if largest >= scales[i][1] or largest == 0 then chosen = scales[i] end
  end
  return ("%s (%s)"):format(title:gsub("_", " "), chosen[2]), chosen[1]
end

return units
