-- results:pivot.
local check = require("sbl.check")
local collections = require("sbl.collections")
local grouping = require("sbl.analysis.grouping")
local results = require("sbl.results")
local tables = require("sbl.analysis.tables")

---@param source sbl.Results
---@param across string
---@param down string[]
---@return table<sbl.Row, string> name_of the column in which each row's value goes
local function column_names(source, across, down)
  local name_of, firsts, is_key = {}, {}, collections.set_of(down)
  for _, group in ipairs(grouping.partition(source, {across})) do
    local value = group[1][across]
    local name = tables.exact_text(value)
    if is_key[name] or name == "status" or name == "" then name = across .. " = " .. name end
    if firsts[name] then
      check.fail("%q holds different values, a %s and a %s, that would both name the column %q; derive a column " ..
        "that tells them apart or makes them equal", across, type(firsts[name][across]), type(value), name)
    end
    firsts[name] = group[1]
    for _, row in ipairs(group) do name_of[row] = name end
  end
  return name_of
end

---A row for each value of `rows`, and a column for each of `columns`. A failed row's cell holds its status.
---@param source sbl.Results
---@param options {rows: string|string[], columns: string, values: string}
---@return sbl.Results
return function(source, options)
  check.options(check.type(options, "the options of pivot", "table"), "pivot", {"rows", "columns", "values"})
  local down = results.check_columns(source, options.rows, "rows")
  local across = check.choice(options.columns, "columns", source.columns)
  local values = check.choice(options.values, "values", source.columns)
  local rows, name_of, names = {}, column_names(source, across, down), {}
  for i, group in ipairs(grouping.partition(source, down)) do
    local row, is_filled = grouping.pick(group[1], down), {}
    for _, member in ipairs(group) do
      local name = name_of[member]
      if is_filled[name] then
        check.fail("more than one row has %s; filter or group them first",
          grouping.describe(member, collections.union(down, {across})))
      end
      if results.is_ok(member) then row[name] = member[values] else row[name] = member.status end
      is_filled[name], names[#names + 1] = true, name
    end
    rows[i] = row
  end
  local wide = results.new(rows, collections.union(down, names))
  for name in pairs(collections.set_of(names)) do results.history(wide).pivoted[name] = values end
  return wide
end
