-- results:effects: what each value of each axis costs, beside that axis's best.
--
-- A value is set only against rows that agree with it in all else, which make a block. So a failed or missing row
-- cannot favour it. The fit is of log(value) = effect + block by least squares, which in a full table gives the
-- geometric means.
local check = require("sbl.check")
local collections = require("sbl.collections")
local grouping = require("sbl.analysis.grouping")
local ranking = require("sbl.analysis.ranking")
local results = require("sbl.results")
local statistics = require("sbl.statistics")

local RISK = 0.05 -- that any value within the tolerance is put off its axis's plateau
local INTERACTION = 0.1 -- the usual size of a residual, as a logarithm
local LEAST_FREEDOM, MOST_SWEEPS = 3, 500

---@class sbl.Level one value of an axis
---@field row sbl.Row
---@field cells {log: number, block: {offset: number}, row: sbl.Row}[]
---@field effect number
---@field variance number? of the effect
---@field freedom number? of the variance

---@param rows sbl.Row[]
---@param column string
---@param axis string
---@param others string[] the columns that make a block
---@return sbl.Level[] levels
---@return table[] blocks
local function arrange(rows, column, axis, others)
  local levels, level_of, blocks, usable = {}, {}, {}, {}
  local groups, is_numeric = grouping.partition(rows, {axis}), true
  for _, members in ipairs(groups) do is_numeric = is_numeric and results.is_number(members[1][axis]) end
  if is_numeric then table.sort(groups, function(a, b) return a[1][axis] < b[1][axis] end) end
  for i, members in ipairs(groups) do
    levels[i] = {row = {axis = axis, value = members[1][axis], failed = #members}, cells = {}, effect = 0}
    for _, row in ipairs(members) do
      level_of[row] = levels[i]
      levels[i].row.status = levels[i].row.status or not results.is_ok(row) and row.status or nil
    end
  end
  for _, row in ipairs(ranking.prefer_converged(rows, column)) do
    if results.is_ok(row) and results.is_number(row[column]) then
      if row[column] <= 0 then check.fail("effects are ratios, but the column %q holds %s", column, row[column]) end
      usable[#usable + 1], level_of[row].row.failed = row, level_of[row].row.failed - 1
    end
  end
  local has_rivals = #grouping.partition(usable, {axis}) > 1
  for _, members in ipairs(grouping.partition(usable, others)) do
    local block, is_mixed = {offset = 0, cells = {}}, not has_rivals
    for _, row in ipairs(members) do is_mixed = is_mixed or level_of[row] ~= level_of[members[1]] end
    for i, row in ipairs(is_mixed and members or {}) do
      block.cells[i] = {log = math.log(row[column]), block = block, level = level_of[row], row = row}
      table.insert(level_of[row].cells, block.cells[i])
    end
    blocks[#blocks + 1] = is_mixed and block or nil
  end
  return levels, blocks
end

---Values that no chain of blocks joins to the commonest one cannot be set against it.
---@param levels sbl.Level[]
---@return sbl.Level[]
local function joined(levels)
  local first = levels[1]
  for _, level in ipairs(levels) do first = #level.cells > #first.cells and level or first end
  local found, is_seen = {first.cells[1] and first}, {[first] = true}
  for _, level in ipairs(found) do
    for _, own in ipairs(level.cells) do
      for _, cell in ipairs(not is_seen[own.block] and own.block.cells or {}) do
        found[#found + 1], is_seen[cell.level] = not is_seen[cell.level] and cell.level or nil, true
      end
      is_seen[own.block] = true
    end
  end
  return found
end

---@param levels sbl.Level[]
---@param blocks table[]
local function fit(levels, blocks)
  for _ = 1, MOST_SWEEPS do
    local change = 0
    for _, block in ipairs(blocks) do
      local total = 0
      for _, cell in ipairs(block.cells) do total = total + cell.log - cell.level.effect end
      block.offset = total / #block.cells
    end
    for _, level in ipairs(levels) do
      local total = 0
      for _, cell in ipairs(level.cells) do total = total + cell.log - cell.block.offset end
      change, level.effect = math.max(change, math.abs(total / #level.cells - level.effect)), total / #level.cells
    end
    if change < 1e-12 then return end
  end
end

---The noise that the rows' own intervals show. The degrees of freedom are Welch's.
---@param level sbl.Level
---@param column string
---@return boolean is_known
local function noise_from_intervals(level, column)
  local total, spread = 0, 0
  for _, cell in ipairs(level.cells) do
    local lo, hi, confidence = cell.row[column .. "_lo"], cell.row[column .. "_hi"], cell.row.confidence or 0.95
    if statistics.IS_COUNT[column] and not lo then lo, hi, confidence = 1, 1, 0.95 end
    if not (results.is_number(lo) and results.is_number(hi) and lo > 0) then return false end
    local variance = (math.log(hi / lo) / 2 / statistics.normal_quantile((1 - confidence) / 2)) ^ 2
    local freedom = math.max(math.floor(-math.log(1 - confidence, 2) + 0.5), (cell.row.samples or 0) / 3)
    total, spread = total + variance, spread + variance ^ 2 / freedom
    level.freedom = (level.freedom or 0) + freedom
  end
  level.variance, level.freedom = total / (#level.cells) ^ 2, total > 0 and total ^ 2 / spread or level.freedom
  return true
end

---@param levels sbl.Level[]
---@param blocks integer
---@return number squares of what the fit leaves over
---@return integer freedom
local function residuals(levels, blocks)
  local squares, freedom = 0, 1 - #levels - blocks
  for _, level in ipairs(levels) do
    for _, cell in ipairs(level.cells) do squares = squares + (cell.log - level.effect - cell.block.offset) ^ 2 end
    freedom = freedom + #level.cells
  end
  return squares, freedom
end

---Whether the axis does very different things in different blocks, well beyond the rows' noise.
---@param levels sbl.Level[]
---@param blocks integer
---@return boolean
local function interacts(levels, blocks)
  local noise, squares, freedom = 0, residuals(levels, blocks)
  for _, level in ipairs(levels) do noise = noise + level.variance * #level.cells / #levels end
  return freedom > 0 and squares / freedom > 4 * noise + INTERACTION ^ 2
end

---Without intervals, all that the fit leaves over counts as noise.
---@param levels sbl.Level[]
---@param blocks integer
local function noise_from_residuals(levels, blocks)
  local squares, freedom = residuals(levels, blocks)
  for _, level in ipairs(levels) do
    level.variance, level.freedom = freedom > 0 and squares / freedom / #level.cells or nil, freedom / 2
  end
end

---@param level sbl.Level
---@param best sbl.Level
---@param tail number
---@return number? margin of the difference of their effects
local function margin_between(level, best, tail)
  if not (level.variance and best.variance) then return nil end
  local variance = level.variance + best.variance
  local freedom = variance == 0 and level.freedom + best.freedom or
    variance ^ 2 / (level.variance ^ 2 / level.freedom + best.variance ^ 2 / best.freedom)
  if freedom < LEAST_FREEDOM - 1e-9 then return nil end
  return statistics.student_quantile(tail, freedom) * math.sqrt(variance)
end

---@param rows sbl.Row[]
---@param settings {column: string, tolerance: number, sign: integer}
---@param axis string
---@param others string[]
---@param found sbl.Row[] which gains a row for each value
local function add_axis(rows, settings, axis, others, found)
  local all, blocks = arrange(rows, settings.column, axis, others)
  local levels, has_intervals = joined(all), true
  fit(levels, blocks)
  local best = levels[1]
  for _, level in ipairs(levels) do
    has_intervals = noise_from_intervals(level, settings.column) and has_intervals
    best = settings.sign * (level.effect - best.effect) < 0 and level or best
  end
  local depends = has_intervals and interacts(levels, #blocks) or nil
  if not has_intervals then noise_from_residuals(levels, #blocks) end
  for _, level in ipairs(levels) do
    local row, difference = level.row, level.effect - best.effect
    -- Any pair might have come out as the best and this one.
    local margin = margin_between(level, best, RISK / math.max(#levels * (#levels - 1), 2))
    if level == best then margin = margin and 0 end
    row.status, row.relative, row.interacts = "ok", math.exp(difference), depends
    row.relative_lo = margin and math.exp(difference - margin)
    row.relative_hi = margin and math.exp(difference + margin)
    row.plateau = not margin or settings.sign * difference - margin <= math.log(1 + settings.tolerance)
    for _, cell in ipairs(level.cells) do row.disturbed = row.disturbed or cell.row.disturbed end
  end
  for _, level in ipairs(all) do
    level.row.status, level.row.plateau = level.row.status or "unmatched", level.row.plateau or false
    found[#found + 1] = level.row
  end
end

---@param source sbl.Results
---@param options sbl.EffectsOptions?
---@return sbl.Results
return function(source, options)
  check.options(options, "effects", {"column", "axes", "within", "tolerance", "max"})
  options = options or {}
  local settings = {column = options.column or "seconds", tolerance = check.finite(options.tolerance or 0.05,
    "tolerance"), sign = check.optional(options.max, "max", "boolean") and -1 or 1}
  ranking.check_column(source, settings.column)
  if settings.tolerance < 0 then check.fail("tolerance must not be below 0, got %s", settings.tolerance) end
  local known = ranking.axis_columns(source, settings.column) or {}
  local axes = results.check_columns(source, options.axes or known, "axes")
  if not axes[1] then check.fail("these rows are not a sweep's with axes; name the columns that vary, with axes") end
  local all_keys = collections.union(options.within and results.check_columns(source, options.within, "within") or {},
    {"input"}, axes, known)
  local rows, found = {}, {}
  for i, row in ipairs(source) do rows[i] = setmetatable({}, {__index = function(_, name)
    if row[name] ~= nil then return row[name] end
    return results.point_of(source, row)[name] -- a column that `select` has dropped still counts
  end}) end
  if not rows[1] then check.fail("there are no rows to find effects in") end
  for _, axis in ipairs(axes) do
    local others, values = {}, #grouping.partition(rows, {axis})
    for _, name in ipairs(all_keys) do -- but for one that moves with this axis
      local is_tied = values > 1 and #grouping.partition(rows, {name}) == values and
        #grouping.partition(rows, {name, axis}) == values
      others[#others + 1] = name ~= axis and not is_tied and name or nil
    end
    add_axis(rows, settings, axis, others, found)
  end
  local has_failures = false
  for _, row in ipairs(found) do has_failures = has_failures or row.failed > 0 or row.status ~= "ok" end
  for _, row in ipairs(not has_failures and found or {}) do row.failed, row.status = nil, nil end
  return results.new(found,
    collections.union({"axis", "value", "relative", "relative_lo", "relative_hi", "plateau"}, results.fields_of(found)))
end
