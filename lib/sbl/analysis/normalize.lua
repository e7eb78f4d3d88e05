-- results:normalize.
local check = require("sbl.check")
local collections = require("sbl.collections")
local grouping = require("sbl.analysis.grouping")
local ranking = require("sbl.analysis.ranking")
local results = require("sbl.results")

local OTHER_END = {_lo = "_hi", _hi = "_lo"}

---@param group sbl.Row[]
---@param options table
---@param within string[]
---@return sbl.Row? baseline nil if it is the best row and none is ok
local function find_baseline(group, options, within)
  if options.baseline == "best" then
    return grouping.extreme_row(ranking.prefer_converged(group, options.column), options.column, options.max)
  end
  local columns = collections.sorted_keys(options.baseline)
  local matches = grouping.matches({options.baseline}, group, columns)[1] or {}
  if #matches ~= 1 then
    check.fail("the baseline %s must match one row of %s, but matches %d%s",
      grouping.describe(options.baseline, columns), grouping.describe(group[1], within), #matches,
      #matches > 1 and "; name more columns in baseline or in within" or "")
  end
  return matches[1]
end

---Divides a column, and its interval, by the value in each group's baseline row. Where that row
---failed, the others get the status "no baseline". An interval's ends change places in a speed-up, which is the
---inverse, and under a negative baseline.
---@param source sbl.Results
---@param options sbl.NormalizeOptions
---@return sbl.Results
return function(source, options)
  local names = {"column", "within", "baseline", "as", "max", "speedup"}
  check.options(check.type(options, "the options of normalize", "table"), "normalize", names)
  local settings = {column = check.choice(options.column or "seconds", "column", source.columns),
    baseline = options.baseline or "best", max = check.optional(options.max, "max", "boolean")}
  local within = results.check_columns(source, options.within or {}, "within")
  if type(settings.baseline) ~= "table" then
    check.choice(settings.baseline, "baseline, if it is not a table,", {"best"})
  elseif settings.max ~= nil then
    check.fail('max has no effect unless the baseline is "best"')
  else
    results.check_columns(source, collections.sorted_keys(settings.baseline --[[@as table]]), "a column of baseline")
  end
  local speedup = check.optional(options.speedup, "speedup", "boolean")
  if speedup and settings.max then check.fail("speedup is for times; the plain ratio of a rate is its speed-up") end
  local column = settings.column
  local name = check.optional(options.as, "as", "string") or speedup and "speedup" or "relative"
  local has_column, sources, added = collections.set_of(source.columns), {}, {}
  local has_interval = has_column[column .. "_lo"] and has_column[column .. "_hi"]
  for i, ending in ipairs(has_interval and {"", "_lo", "_hi"} or {""}) do
    sources[i], added[i] = column .. (speedup and OTHER_END[ending] or ending), name .. ending
  end

  local copy, values = results.copy(source, source, collections.union(source.columns, added)), {}
  results.history(copy).rewritten[name] = true
  if not has_interval and has_column[name] then results.drop_interval(copy, name) end
  for _, group in ipairs(grouping.partition(copy, within)) do
    local baseline = find_baseline(group, settings, within)
    local divisor = baseline and results.is_ok(baseline) and baseline[column]
    if divisor == 0 then check.fail("the baseline of %s is 0", grouping.describe(group[1], within)) end
    local has_divisor = results.is_number(divisor)
    for _, row in ipairs(group) do
      if not has_divisor and results.is_ok(row) then
        row.status = "no baseline"
        if not has_column.status then has_column.status, copy.columns[#copy.columns + 1] = true, "status" end
      end
      local is_ok = results.is_ok(row)
      for i = 1, #sources do values[i] = is_ok and row[sources[i]] end -- `as` may be the column
      if has_divisor and divisor < 0 and has_interval then values[2], values[3] = values[3], values[2] end
      for i = 1, #added do
        local value = values[i]
        row[added[i]] = type(value) == "number" and (speedup and divisor / math.max(value, 0) or value / divisor) or nil
      end
    end
  end
  return copy
end
