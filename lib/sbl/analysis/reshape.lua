-- The methods of results that combine rows. None passes over a failed row in silence.
local axes = require("sbl.measure.axes")
local check = require("sbl.check")
local display = require("sbl.display")
local json = require("sbl.json")
local results = require("sbl.results")
local statistics = require("sbl.statistics")
local tables = require("sbl.analysis.tables")

local reshape = {}

local OTHER_END = {_lo = "_hi", _hi = "_lo"}

---@param value any
---@return string
local function key_of(value)
  local kind = type(value)
  if kind == "string" then return #value .. ":" .. value end
  if kind == "number" then
    local whole = math.tointeger(value)
    return whole and ("%d"):format(whole) or value ~= value and "nan" or "f" .. ("d"):pack(value)
  end
  if kind == "nil" or kind == "function" or kind == "userdata" then return ("%s %p"):format(kind, value) end
  local label = axes.label(value, 0)
  return type(label) == "string" and key_of(label) or json.encode(label)
end

---Equal for rows whose values are equal in these columns.
---@param row sbl.Row
---@param columns string[]
---@return string
function reshape.key(row, columns)
  if #columns == 1 then return key_of(row[columns[1]]) end
  local parts = {}
  for i = 1, #columns do parts[i] = key_of(row[columns[i]]) end
  return table.concat(parts, ",")
end

---@param rows sbl.Row[]
---@param columns string[]
---@return sbl.Row[][] groups in order of first appearance
---@return table<string, sbl.Row[]> by_key
function reshape.partition(rows, columns)
  local groups, by_key, known, parts, count = {}, {}, {}, {}, #columns
  for _, row in ipairs(rows) do
    for i = 1, count do
      local value = row[columns[i]]
      local part = known[value]
      if not part then
        part = key_of(value)
        if value ~= nil and value == value then known[value] = part end
      end
      parts[i] = part
    end
    local key = count == 1 and parts[1] or table.concat(parts, ",")
    local group = by_key[key]
    if group then
      group[#group + 1] = row
    else
      group = {row}
      groups[#groups + 1], by_key[key] = group, group
    end
  end
  return groups, by_key
end

---@param row sbl.Row
---@param columns string[]
---@return string
function reshape.describe(row, columns)
  local parts = {}
  for i, column in ipairs(columns) do parts[i] = display.printable(column) .. " = " .. display.cell(row[column]) end
  return parts[1] and table.concat(parts, ", ") or "the table"
end

---@param row sbl.Row
---@param columns string[]
---@return sbl.Row
local function pick(row, columns)
  local picked = {}
  for _, column in ipairs(columns) do picked[column] = row[column] end
  return picked
end

---@param list string[]
---@return table<string, boolean>
local function set_of(list)
  local set = {}
  for _, name in ipairs(list) do set[name] = true end
  return set
end

---An interval follows its column's new name, so that no column gets the other table's error bars.
---@param left sbl.Results
---@param right sbl.Results
---@param on string[]
---@param suffix string
---@return table<string, string> renamed the name of each of the right's columns
---@return string[] columns
local function names_in_join(left, right, on, suffix)
  local is_key, is_taken, is_in_right = set_of(on), set_of(left.columns), set_of(right.columns)
  local renamed, columns = {}, results.union(left.columns)
  local function rename(column)
    if renamed[column] or is_key[column] then return renamed[column] or column end
    local stem = column:match("^(.+)_lo$") or column:match("^(.+)_hi$")
    local name = is_in_right[stem] and rename(stem) .. column:sub(-3) or column
    while is_taken[name] or (name ~= column and is_in_right[name]) do name = name .. suffix end
    renamed[column], is_taken[name] = name, true
    return name
  end
  for _, column in ipairs(right.columns) do
    if not is_key[column] then table.insert(columns, rename(column)) end
  end
  return renamed, columns
end

---A row for each pair that agrees on the columns `on`. It is ok only if both are.
---@param left sbl.Results
---@param right sbl.Results
---@param options {on: string[], suffix: string?, all: boolean?}
---@return sbl.Results
function reshape.join(left, right, options)
  if getmetatable(right) ~= getmetatable(left) then check.fail("join takes another table of results") end
  check.options(check.type(options, "the options of join", "table"), "join", {"on", "suffix", "all"})
  local on = results.check_columns(right, results.check_columns(left, options.on, "on"), "on")
  local suffix = check.optional(options.suffix, "suffix", "string") or "_2"
  local all = check.optional(options.all, "all", "boolean")
  if suffix == "" then check.fail("suffix must not be empty") end
  local renamed, columns = names_in_join(left, right, on, suffix)

  local rows, is_matched = {}, {}
  local function add(own, other)
    local row = own and pick(own, left.columns) or pick(other, on)
    for column, name in pairs(other and renamed or {}) do row[name] = other[column] end
    local failed = own and not results.is_ok(own) and own or other and not results.is_ok(other) and other
    if failed then row.status = failed.status elseif not (own and other) then row.status = "unmatched" end
    rows[#rows + 1], is_matched[other or rows] = row, true
  end
  local _, partners = reshape.partition(right, on)
  for _, own in ipairs(left) do
    local matches = partners[reshape.key(own, on)]
    for _, other in ipairs(matches or {}) do add(own, other) end
    if all and not matches then add(own, nil) end
  end
  for _, other in ipairs(all and right or {}) do
    if not is_matched[other] then add(nil, other) end
  end
  return results.new(rows, results.union(columns, {all and "status" or nil}))
end

---@param rows sbl.Row[]
---@param column string
---@param greatest boolean?
---@return sbl.Row? the first ok row with the least value, or the greatest
function reshape.extreme_row(rows, column, greatest)
  local best
  for _, row in ipairs(rows) do
    local value = row[column]
    local counts = results.is_ok(row) and results.is_number(value)
    if counts and (not best or (greatest and value > best[column]) or (not greatest and value < best[column])) then
      best = row
    end
  end
  return best
end

---A summary is no surer than the least sure of its rows.
---@param summary sbl.Row
---@param rows sbl.Row[]
function reshape.keep_doubts(summary, rows)
  for _, row in ipairs(rows) do
    if results.is_number(row.confidence) then summary.confidence = math.min(summary.confidence or 1, row.confidence) end
    summary.disturbed = summary.disturbed or row.disturbed
  end
end

---@param group sbl.Row[]
---@param options table
---@param within string[]
---@return sbl.Row? baseline nil if it is the best row and none is ok
local function find_baseline(group, options, within)
  if options.baseline == "best" then return reshape.extreme_row(group, options.column, options.max) end
  local columns = display.sorted_keys(options.baseline)
  local matches = select(2, reshape.partition(group, columns))[reshape.key(options.baseline, columns)] or {}
  if #matches ~= 1 then
    check.fail("the baseline %s must match one row of %s, but matches %d%s",
      reshape.describe(options.baseline, columns), reshape.describe(group[1], within), #matches,
      #matches > 1 and "; name more columns in baseline or in within" or "")
  end
  return matches[1]
end

---Divides a column, and its interval, by the value in each group's baseline row. Where that row
---failed, the others get the status "no baseline". A speed-up is the inverse, so its interval's ends change places.
---@param source sbl.Results
---@param options sbl.NormalizeOptions
---@return sbl.Results
function reshape.normalize(source, options)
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
    results.check_columns(source, display.sorted_keys(settings.baseline --[[@as table]]), "a column of baseline")
  end
  local speedup = check.optional(options.speedup, "speedup", "boolean")
  if speedup and settings.max then check.fail("speedup is for times; the plain ratio of a rate is its speed-up") end
  local column = settings.column
  local name = check.optional(options.as, "as", "string") or speedup and "speedup" or "relative"
  local has_column, sources, added = set_of(source.columns), {}, {}
  for _, ending in ipairs({"", "_lo", "_hi"}) do
    local from = column .. (speedup and OTHER_END[ending] or ending)
    if has_column[from] then sources[#sources + 1], added[#added + 1] = from, name .. ending end
  end

  local copy, values = results.copy(source, source, results.union(source.columns, added)), {}
  results.history(copy).rewritten[name] = true
  if #added == 1 and has_column[name] then results.drop_interval(copy, name) end
  for _, group in ipairs((reshape.partition(copy, within))) do
    local baseline = find_baseline(group, settings, within)
    local divisor = baseline and results.is_ok(baseline) and baseline[column]
    if divisor == 0 then check.fail("the baseline of %s is 0", reshape.describe(group[1], within)) end
    for _, row in ipairs(group) do
      if results.is_ok(row) and not results.is_number(divisor) then
        row.status = "no baseline"
        if not has_column.status then has_column.status, copy.columns[#copy.columns + 1] = true, "status" end
      end
      for i, from in ipairs(sources) do values[i] = results.is_ok(row) and row[from] end -- `as` may be the column
      for i, to in ipairs(added) do
        local value = values[i]
        row[to] = type(value) == "number" and (speedup and divisor / math.max(value, 0) or value / divisor) or nil
      end
    end
  end
  return copy
end

---@param values number[]
---@return number
local function sum(values)
  local total, rough = 0, 0.0
  for _, value in ipairs(values) do total, rough = total + value, rough + value end
  return math.abs(rough) < 2 ^ 62 and total or rough -- integers wrap around
end

local AGGREGATE_NAMES = {"geomean", "mean", "median", "min", "max", "sum"}
---@type table<string, fun(sorted: number[], column: string): number>
local AGGREGATES = {
  geomean = function(sorted, column)
    if sorted[1] < 0 then check.fail("a geometric mean cannot take the %s in the column %q", sorted[1], column) end
    if sorted[1] == sorted[#sorted] then return sorted[1] end
    local logs = 0
    for _, value in ipairs(sorted) do logs = logs + math.log(value) end
    return math.exp(logs / #sorted)
  end,
  mean = function(sorted) return sum(sorted) / #sorted end,
  median = statistics.median,
  min = function(sorted) return sorted[1] end,
  max = function(sorted) return sorted[#sorted] end,
  sum = sum,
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
  for _, aggregate in ipairs(wanted) do
    aggregate.name = aggregate.column .. (uses[aggregate.column] > 1 and "_" .. aggregate.how or "")
  end
  local all, has_column = {}, set_of(source.columns)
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
---@param column string
---@param is_bound boolean? one that was not asked for raises no error
---@return number[]? sorted nil unless every row has a number
local function numbers_in(rows, column, is_bound)
  local values = {}
  for i, row in ipairs(rows) do
    local value = row[column]
    if value ~= nil and type(value) ~= "number" and not is_bound then
      check.fail("the column %q holds %q, which is not a number", column, display.cell(value))
    end
    if not results.is_number(value) then return nil end
    values[i] = value
  end
  table.sort(values)
  return values[1] and values
end

---A row for each combination of `by`. A group with a failed row takes its status and has no
---aggregates, unless `skip_failed` asks for those of the rest. `failed` counts such rows either way.
---@param source sbl.Results
---@param options table
---@return sbl.Results
function reshape.group(source, options)
  local names = {"by", "skip_failed", table.unpack(AGGREGATE_NAMES)}
  check.options(check.type(options, "the options of group", "table"), "group", names)
  local by = results.check_columns(source, options.by or {}, "by")
  local skip_failed = check.optional(options.skip_failed, "skip_failed", "boolean")
  local wanted, rows, columns = wanted_aggregates(source, options, by), {}, results.union(by)
  local count = set_of(by).n and "n_rows" or "n"
  local any_failed, has_interval, doubts = false, false, {}
  for _, aggregate in ipairs(wanted) do has_interval = has_interval or aggregate.column:find("_lo$") ~= nil end
  for i, group in ipairs((reshape.partition(source, by))) do
    local row, ok_rows, status = pick(group[1], by), {}, nil
    for _, member in ipairs(group) do
      if results.is_ok(member) then ok_rows[#ok_rows + 1] = member else status = status or member.status end
    end
    if skip_failed and ok_rows[1] then status = nil end
    for _, aggregate in ipairs(status and {} or wanted) do
      local values = numbers_in(ok_rows, aggregate.column, aggregate.is_bound)
      if values and aggregate.is_bound and aggregate.how == "geomean" and values[1] < 0 then values = nil end
      row[aggregate.name] = values and AGGREGATES[aggregate.how](values, aggregate.column)
    end
    local doubt = {}
    reshape.keep_doubts(doubt, ok_rows)
    doubt.confidence = has_interval and doubt.confidence or nil
    for name, value in pairs(doubt) do row[name], doubts[name] = row[name] or value, true end
    row[count], row.status, row.failed = skip_failed and #ok_rows or #group, status or "ok", #group - #ok_rows
    rows[i], any_failed = row, any_failed or #ok_rows < #group
  end
  for _, aggregate in ipairs(wanted) do columns[#columns + 1] = aggregate.name end
  for _, row in ipairs(not any_failed and rows or {}) do
    row.failed, row.status = nil, set_of(by).status and row.status or nil
  end
  return results.new(rows, results.union(columns, {count}, any_failed and {"status", "failed"} or {},
    display.sorted_keys(doubts)))
end

---A row for each value of `rows`, and a column for each of `columns`. A failed row's cell holds its status.
---@param source sbl.Results
---@param options {rows: string|string[], columns: string, values: string}
---@return sbl.Results
function reshape.pivot(source, options)
  check.options(check.type(options, "the options of pivot", "table"), "pivot", {"rows", "columns", "values"})
  local down = results.check_columns(source, options.rows, "rows")
  local across = check.choice(options.columns, "columns", source.columns)
  local values = check.choice(options.values, "values", source.columns)
  local rows, names, is_key = {}, {}, set_of(down)
  for i, group in ipairs((reshape.partition(source, down))) do
    local row, is_filled = pick(group[1], down), {}
    for _, member in ipairs(group) do
      local name = tables.exact_text(member[across])
      if is_key[name] or name == "status" or name == "" then name = across .. " = " .. name end
      if is_filled[name] then
        check.fail("more than one row has %s; filter or group them first",
          reshape.describe(member, results.union(down, {across})))
      end
      if results.is_ok(member) then row[name] = member[values] else row[name] = member.status end
      is_filled[name], names[#names + 1] = true, name
    end
    rows[i] = row
  end
  local wide = results.new(rows, results.union(down, names))
  for _, name in ipairs(names) do results.history(wide).pivoted[name] = values end
  return wide
end

return reshape
