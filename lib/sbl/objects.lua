-- The methods of arrays and graphs that are written in Lua.
local check = require("sbl.check")
local display = require("sbl.display")
local native = require("sbl.native")
local numbers = require("sbl.numbers")

---@class sbl.Array
local Array = native.array_methods
---@class sbl.Graph
local Graph = native.graph_methods

local SHOWN = 6

---@param count integer
---@param item fun(position: integer): string
---@return string
local function first_few(count, item)
  local texts = {}
  for i = 1, math.min(count, SHOWN) do texts[i] = item(i) end
  if count > SHOWN then texts[#texts + 1] = "..." end
  return "{" .. table.concat(texts, ", ") .. "}"
end

---@return string
function Array:summary()
  local shape = self.shape
  if self.stype ~= "dense" then
    return ("%s array %s %s on %s: %d entries (%.3g%%), %s"):format(self.stype, table.concat(shape, "x"), self.dtype,
      self.device, self.nnz, 100 * self.nnz / math.max(shape[1] * shape[2], 1), native.size_text(self.bytes))
  end
  local values = first_few(shape[1], function(i)
    if not shape[2] then return numbers.brief(self[i]) end
    return first_few(shape[2], function(j) return numbers.brief(self:get(i, j)) end)
  end)
  return ("array %s %s on %s: %s"):format(table.concat(shape, "x"), self.dtype, self.device, values)
end

---@param least number
---@param most number
---@return number[] edges
local function doubling_edges(least, most)
  if least < 0 then check.fail("log = true needs values that are not negative") end
  local first = 2 ^ math.floor(math.log(least, 2)) -- the logarithm may have been rounded up to a whole number
  local edges = least == 0 and {0, 1} or {numbers.integer_if_whole(first > least and first / 2 or first)}
  while edges[#edges] <= most do edges[#edges + 1] = numbers.integer_if_whole(edges[#edges] * 2.0) end
  return edges
end

---@param least number
---@param most number
---@param bins integer
---@return number[] edges
local function even_edges(least, most, bins)
  local edges, span = {}, most + 0.0 - least
  if math.type(least) == "integer" then -- whole widths, so that no bin covers more values than another
    local width = math.ceil((span + 1) / bins)
    for i = 0, math.ceil((span + 1) / width) do
      edges[i + 1] = numbers.integer_if_whole(least + 1.0 * i * width)
    end
    return edges
  end
  if span == 0 then return {least, most} end
  if span * bins == math.huge then check.fail("the values are too far apart for even bins") end
  for i = 0, bins do edges[i + 1] = i == bins and most or least + span * i / bins end
  return edges
end

---A row for each bin, which holds the values from `lo` up to but not including `hi`. The greatest
---value of a float array is in the last bin.
---@param options {bins: integer?, log: boolean?}?
---@return sbl.Results
function Array:histogram(options)
  check.options(options, "histogram", {"bins", "log"})
  options = options or {}
  local bins = check.integer(options.bins or 10, "bins", 1, 1000000)
  local log = check.optional(options.log, "log", "boolean")
  if log and options.bins then check.fail("log = true makes its own bins, one for each power of 2") end
  local least, most = self:min(), self:max()
  if not (numbers.is_finite(least) and numbers.is_finite(most)) then
    check.fail("a histogram needs finite values, but the array holds NaN or an infinity")
  end
  local edges = log and doubling_edges(least, most) or even_edges(least, most, bins)
  local counts <close> = native.count_bins(self, table.move(edges, 1, #edges - 1, 1, {}))
  local rows = {}
  for i = 1, #counts do rows[i] = {lo = edges[i], hi = edges[i + 1], count = counts[i]} end
  return require("sbl.results").new(rows, {"lo", "hi", "count"})
end

---@param options sbl.SpyOptions?
---@return string? path
function Array:spy(options)
  return require("sbl.figure.spy")(self, options)
end

---@return string
function Graph:summary()
  return ("graph of %d vertices and %d %sedges for %s, %s"):format(
    self.vertices, self.edges, self.weighted and "weighted " or "", self.device,
    native.size_text(self.bytes))
end

Array.describe = display.recording(Array.describe)
Array.coo = display.recording(Array.coo)
Graph.describe = display.recording(Graph.describe)
for _, name in ipairs({"pagerank", "bfs", "components", "sssp"}) do Graph[name] = display.recording(Graph[name]) end
check.receivers(Array, "array")
check.receivers(Graph, "graph")
