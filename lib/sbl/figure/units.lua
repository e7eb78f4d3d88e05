-- An axis's title and unit, from its column's name.
local units = {}

local TIME = {{1, "s"}, {1e-3, "ms"}, {1e-6, "µs"}, {1e-9, "ns"}}
local SIZE = {{2 ^ 40, "TiB"}, {2 ^ 30, "GiB"}, {2 ^ 20, "MiB"}, {2 ^ 10, "KiB"}, {1, "bytes"}}
local BANDWIDTH = {{1e9, "GB/s"}, {1e6, "MB/s"}, {1, "bytes/s"}}
local EDGE_RATE = {{1e9, "billion edges/s"}, {1e6, "million edges/s"}, {1, "edges/s"}}

---@param column string
---@return string? title
---@return {[1]: number, [2]: string}[]? scales the largest first
local function quantity(column)
  if column:find("seconds") then return column:gsub("seconds", "time"), TIME end
  if column:find("bandwidth") then return column, BANDWIDTH end
  if column:find("bytes$") then return column:gsub("bytes$", "size"), SIZE end
  if column == "edges_per_second" then return "throughput", EDGE_RATE end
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
