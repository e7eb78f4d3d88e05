-- results:best and results:ties.
local check = require("sbl.check")
local collections = require("sbl.collections")
local grouping = require("sbl.analysis.grouping")
local native = require("sbl.native")
local results = require("sbl.results")
local sample = require("sbl.measure.sample")
local statistics = require("sbl.statistics")

local ranking = {}

---@param rows sbl.Row[]
---@param column string
---@return integer
local function count_values(rows, column)
  return #grouping.partition(rows, {column})
end

---For a table that no sweep made: the first columns that take the same values on every input, and that between
---them tell its rows apart.
---@param source sbl.Results
---@param column string which is ranked
---@param inputs sbl.Row[][]
---@return string[]
local function guess_setting(source, column, inputs)
  local setting, distinct = {}, #inputs
  for _, name in ipairs(source.columns) do
    local is_shared, values = name:sub(1, #column) ~= column and name ~= "status", count_values(source, name)
    for _, rows in ipairs(inputs) do is_shared = is_shared and count_values(rows, name) == values end
    local with_it = is_shared and #grouping.partition(source, collections.union({"input", name}, setting)) or 0
    if with_it > distinct then setting[#setting + 1], distinct = name, with_it end
  end
  if distinct < #source then
    check.fail('the rows are of several inputs; name the columns of a setting with by, or pass within = "input"')
  end
  return setting
end

---A sweep's axes stand between `input` and `status`, in a saved table too.
---@param source sbl.Results
---@param column string which was measured, so a table that has it before `status` is no sweep's
---@return string[]?
function ranking.axis_columns(source, column)
  local keys, names = results.keys(source), {}
  for _, name in ipairs(keys or source.columns[1] == "input" and source.columns or {}) do
    if name == column and not keys then return nil end
    if name == "status" and not keys then return names[1] and names end
    names[#names + 1] = name ~= "input" and name ~= "repeat" and name or nil
  end
  return keys and names
end

---An input counts once, however many rows it has.
---@param inputs sbl.Row[][]
---@param column string
---@param mean_of fun(values: number[]): number
---@return number? nil unless every row has a number
local function mean_over(inputs, column, mean_of)
  local means = {}
  for i, rows in ipairs(inputs) do
    local values = native.numbers_in(rows, column)
    if not values then return nil end
    means[i] = mean_of(values)
  end
  local mean = mean_of(means) -- NaN for the geometric mean of a negative bound
  return mean == mean and mean or nil
end

---A row for each setting that has a value on every input. Geometric means rank the settings as their ratios to any
---baseline would, so that no input counts for more by being larger.
---@param rows sbl.Results with the input and the setting in each
---@param column string
---@param setting string[]
---@return sbl.Results
local function over_inputs(rows, column, setting)
  local counted = rows:filter(function(row) return results.is_ok(row) and results.is_number(row[column]) end)
  local inputs, means = count_values(rows, "input"), {}
  local mean_of = statistics.fair_mean(assert(native.numbers_in(counted, column)))
  for _, group in ipairs(grouping.partition(counted, setting)) do
    local mean, by_input = {status = "ok", inputs = inputs}, grouping.partition(group, {"input"})
    for _, name in ipairs(setting) do mean[name] = group[1][name] end
    for _, ending in ipairs({"", "_lo", "_hi"}) do
      mean[column .. ending] = mean_over(by_input, column .. ending, mean_of)
    end
    grouping.keep_doubts(mean, group)
    means[#means + 1] = #by_input == inputs and mean or nil
  end
  if counted[1] and not means[1] then
    check.fail('no setting has a number in %q on every input; filter out those that failed, or pass ' ..
      'within = "input" for each input\'s best', column)
  end
  return results.new(means, collections.union(setting, {"status", column, column .. "_lo", column .. "_hi", "inputs"},
    results.fields_of(means)))
end

---@param source sbl.Results
---@param column string
---@param options sbl.BestOptions
---@param rows sbl.Row[] some of the source's
---@return sbl.Results? settings nil unless the rows have settings, and several inputs
local function settings_of(source, column, options, rows)
  local by = options.by and results.check_columns(source, options.by, "by")
  local setting, full = by or ranking.axis_columns(source, column), {}
  if not results.keys(source) and count_values(rows, "input") < 2 then return nil end
  for i, row in ipairs(rows) do -- a column that `select` has dropped still counts
    full[i] = collections.merged(results.point_of(source, row), row)
  end
  local inputs = grouping.partition(full, {"input"})
  if #inputs < 2 then return nil end
  local table_of_full = results.new(full, source.columns)
  setting = setting or guess_setting(table_of_full, column, inputs)
  return setting[1] and over_inputs(table_of_full, column, setting)
end

---A run that stopped short of its answer is not quicker than one that reached it.
---@param rows sbl.Row[]
---@param column string
---@return sbl.Row[]
function ranking.prefer_converged(rows, column)
  if column ~= "seconds" and column ~= "relative" then return rows end
  local kept, has_converged = {}, false
  for _, row in ipairs(rows) do
    kept[#kept + 1] = row.converged ~= false and row or nil
    has_converged = has_converged or row.converged == true and results.is_ok(row)
  end
  return has_converged and kept or rows
end

---@param source sbl.Results
---@param column string
function ranking.check_column(source, column)
  check.choice(column, "the column", source.columns)
  for _, rows in ipairs(column == "seconds" and grouping.partition(source, {"device"}) or {}) do
    if sample.is_emulated(rows[1]) then check.fail('%s; use a count, such as "sectors"', sample.EMULATED_TIMES) end
  end
end

---@param source sbl.Results
---@param column string
---@param options sbl.BestOptions?
---@param call string
---@param choose fun(candidates: sbl.Row[], best: sbl.Row): sbl.Row[]
---@return sbl.Results
local function rank(source, column, options, call, choose)
  ranking.check_column(source, column)
  check.options(options, call, {"max", "within", "by"})
  options = options or {}
  local greatest = check.optional(options.max, "max", "boolean")
  local within = results.check_columns(source, options.within or {}, "within")
  local chosen, columns = {}, nil
  for _, group in ipairs(grouping.partition(source, within)) do
    local settings = settings_of(source, column, options, group)
    local candidates = ranking.prefer_converged(settings or group, column)
    local best = grouping.extreme_row(candidates, column, greatest)
    for _, row in ipairs(best and choose(candidates, best) or {}) do
      for _, name in ipairs(within) do row[name] = group[1][name] end
      chosen[#chosen + 1] = row
    end
    columns = settings and collections.union(within, settings.columns) or columns
  end
  if not chosen[1] then check.fail("no ok row has a number in the column %q", column) end
  return results.copy(source, chosen, columns)
end

---@param source sbl.Results
---@param column string
---@param options sbl.BestOptions?
---@return sbl.Row|sbl.Results
function ranking.best(source, column, options)
  local found = rank(source, column, options, "best", function(_, best) return {best} end)
  return options and options.within and found or found[1]
end

---@param row sbl.Row
---@param column string
---@return number lo
---@return number hi both infinite if nothing is known of the row's noise
local function interval_of(row, column)
  local lo, hi = row[column .. "_lo"], row[column .. "_hi"]
  if statistics.IS_COUNT[column] and not lo then return row[column] or 0, row[column] or 0 end
  local is_sound = results.is_number(lo) and results.is_number(hi) and
    (not results.is_number(row.confidence) or row.confidence >= statistics.LEAST_CONFIDENCE)
  return is_sound and lo or -math.huge, is_sound and hi or math.huge
end

---@param source sbl.Results
---@param column string
---@param options sbl.BestOptions?
---@return sbl.Results
function ranking.ties(source, column, options)
  return rank(source, column, options, "ties", function(candidates, best)
    local tied, best_lo, best_hi = {}, interval_of(best, column)
    for _, row in ipairs(candidates) do
      local lo, hi = interval_of(row, column)
      local overlaps = results.is_ok(row) and results.is_number(row[column]) and lo <= best_hi and hi >= best_lo
      tied[#tied + 1] = overlaps and row or nil
    end
    return tied
  end)
end

return ranking
