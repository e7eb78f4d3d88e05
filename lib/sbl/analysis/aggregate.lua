-- results:group.
local check = require("sbl.check")
local collections = require("sbl.collections")
local display = require("sbl.display")
local grouping = require("sbl.analysis.grouping")
local native = require("sbl.native")
local results = require("sbl.results")
local statistics = require("sbl.statistics")

local AGGREGATE_NAMES = {"geomean", "mean", "median", "min", "max", "sum"}
local IN_ANY_ORDER = {mean = true, sum = true}
---@type table<string, fun(sorted: number[], column: string): number>
local AGGREGATES = {
  geomean = function(sorted, column)
    if sorted[1] < 0 then check.fail("a geometric mean cannot take the %s in the column %q", sorted[1], column) end
    return statistics.geomean(sorted)
  end,
  mean = statistics.mean,
  median = statistics.median,
  min = function(sorted) return sorted[1] end,
  max = function(sorted) return sorted[#sorted] end,
  sum = statistics.sum,
}

---An aggregate keeps its column's name, unless that would stand for two things. Each rises with its values,
---so the same aggregate of their bounds is a bound on it.
---@param source sbl.Results
---@param options table
---@param by string[]
---@return {column: string, how: string, name: string, is_bound: boolean?}[]
local function wanted_aggregates(source, options, by)
  local wanted, uses = {}, {n = 1, status = 1, failed = 1}
  for _, column in ipairs(by) do uses[column] = 1 end
  for _, how in ipairs(AGGREGATE_NAMES) do
    for _, column in ipairs(results.check_columns(source, options[how] or {}, how)) do
      wanted[#wanted + 1], uses[column] = {column = column, how = how}, (uses[column] or 0) + 1
    end
  end
  local source_of = collections.set_of(by)
  for _, aggregate in ipairs(wanted) do
    local name = aggregate.column .. (uses[aggregate.column] > 1 and "_" .. aggregate.how or "")
    if (source_of[name] or aggregate.column) ~= aggregate.column then
      check.fail("two columns would be called %q; rename one first", name)
    end
    aggregate.name, source_of[name] = name, aggregate.column
  end
  local all, has_column = {}, collections.set_of(source.columns)
  for _, aggregate in ipairs(wanted) do
    local column, name = aggregate.column, aggregate.name
    all[#all + 1] = aggregate
    if has_column[column .. "_lo"] and has_column[column .. "_hi"] and not (uses[name .. "_lo"] or uses[name .. "_hi"])
    then
      for _, ending in ipairs({"_lo", "_hi"}) do
        all[#all + 1] = {column = column .. ending, how = aggregate.how, name = name .. ending, is_bound = true}
      end
    end
  end
  return all
end

---@param rows sbl.Row[]
---@param aggregate {column: string, how: string, is_bound: boolean?} a bound was not asked for, and raises no error
---@return number[]? values sorted if the aggregate needs that; nil unless every row has a number
local function numbers_for(rows, aggregate)
  local values, other = native.numbers_in(rows, aggregate.column, not IN_ANY_ORDER[aggregate.how])
  if other ~= nil and type(other) ~= "number" and not aggregate.is_bound then
    check.fail("the column %q holds %q, which is not a number", aggregate.column, display.cell(other))
  end
  return values and values[1] and values
end

---@param group sbl.Row[]
---@return sbl.Row[] ok_rows
---@return any status of the first of the others
local function without_failures(group)
  local failures = results.failures(group)
  if not failures[1] then return group end
  local ok_rows, has_failed = {}, collections.set_of(failures)
  for i, row in ipairs(group) do ok_rows[#ok_rows + 1] = not has_failed[i] and row or nil end
  return ok_rows, group[failures[1]].status
end

---A row for each combination of `by`. A group with a failed row takes its status and has no
---aggregates, unless `skip_failed` asks for those of the rest. `failed` counts such rows either way.
---@param source sbl.Results
---@param options table
---@return sbl.Results
return function(source, options)
  local names = {"by", "skip_failed", table.unpack(AGGREGATE_NAMES)}
  check.options(check.type(options, "the options of group", "table"), "group", names)
  local by = results.check_columns(source, options.by or {}, "by")
  local skip_failed = check.optional(options.skip_failed, "skip_failed", "boolean")
  local wanted, columns = wanted_aggregates(source, options, by), collections.union(by)
  local is_by = collections.set_of(by)
  local count = is_by.n and "n_rows" or "n"
  local any_failed, has_interval, doubts = results.failures(source)[1] ~= nil, false, {}
  for _, aggregate in ipairs(wanted) do has_interval = has_interval or aggregate.column:find("_lo$") ~= nil end
  if any_failed and is_by.failed then check.fail('two columns would be called "failed"; rename yours first') end
  local has_doubts = results.present(source, grouping.DOUBTS)[1]
  local groups, firsts = grouping.partition(source, by), {}
  for i, group in ipairs(groups) do firsts[i] = group[1] end
  local rows = native.pick_columns(#wanted + 1, {firsts, by, by})
  for i, group in ipairs(groups) do
    local row, ok_rows, status = rows[i], group, nil
    if any_failed then ok_rows, status = without_failures(group) end
    if skip_failed and ok_rows[1] then status = nil end
    for _, aggregate in ipairs(status and {} or wanted) do
      local values = numbers_for(ok_rows, aggregate)
      if values and aggregate.is_bound and aggregate.how == "geomean" and values[1] < 0 then values = nil end
      row[aggregate.name] = values and AGGREGATES[aggregate.how](values, aggregate.column)
    end
    local doubt = {}
    if has_doubts then grouping.keep_doubts(doubt, ok_rows) end
    if not has_interval and doubt.confidence then doubt.confidence = nil end
    for name, value in next, doubt do row[name], doubts[name] = row[name] or value, true end
    if any_failed or is_by.status then row.status = status or "ok" end
    row.failed = any_failed and #group - #ok_rows or nil
    row[count] = skip_failed and #ok_rows or #group
  end
  for _, aggregate in ipairs(wanted) do columns[#columns + 1] = aggregate.name end
  return results.new(rows, collections.union(columns, {count}, any_failed and {"status", "failed"} or {},
    collections.sorted_keys(doubts)))
end
