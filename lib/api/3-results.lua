---@meta
-- Results
-- [Results](results.md) covers failed rows, files and figures. No method modifies the table that it is called on.

---@alias sbl.Row table<string, any>

---A list of rows. It prints as an aligned table, and a row prints its fields.
---@class sbl.Results
---@field columns string[]
---@field [integer] sbl.Row
local Results = {}

---Makes results from a list of tables.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}})
---```
---@param rows sbl.Row[]
---@param columns string[]? # their order, which is otherwise by name
---@return sbl.Results
function sbl.results(rows, columns) end

---Reads a `.csv` or `.json` file, or a [run's folder](run-folder.md). Points that a killed run did not finish have the
---status `unfinished`.
---```lua
---sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:save("r.csv")
---print(sbl.results.load("r.csv"))
---```
---@param path string
---@param name string? # which measuring call to read, such as `sweep-2`, if the folder has several
---@return sbl.Results
function sbl.results.load(path, name) end

---Returns the successful row with the smallest value. With several inputs, it returns
---[the setting](results.md#the-best-row) with the smallest geometric mean over them.
---```lua
---assert(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:best("seconds", {max = true}).n == 1)
---```
---@param column string
---@param options sbl.BestOptions?
---@return any # a row; with `within`, a table of results that has a row for each group
function Results:best(column, options) end

---@class sbl.BestOptions
---@field max boolean? # take the largest value instead
---@field within string|string[]|nil # find a separate best for each value of these columns, such as `"input"`
---@field by string|string[]|nil # the columns that make a setting; by default a sweep's axes

---Returns the successful rows, or settings, whose interval (`COLUMN_lo` to `COLUMN_hi`) overlaps that of the best. A
---row with no interval, or with under 4 samples, is always included.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:ties("seconds"))
---```
---@param column string
---@param options sbl.BestOptions?
---@return sbl.Results
function Results:ties(column, options) end

---Estimates the [main effect](results.md#what-matters) of each axis. It returns a row for each value of each axis, with
---`axis`, `value`, `relative` (to that axis's best value), `relative_lo`, `relative_hi` and `plateau`.
---```lua
---print(sbl.sweep{axes = {{a = {1, 2}}, {b = {1, 2}}}, run = function(p) return {seconds = p.a} end}:effects())
---```
---@param options sbl.EffectsOptions?
---@return sbl.Results
function Results:effects(options) end

---@class sbl.EffectsOptions
---@field column string? # `"seconds"` by default
---@field axes string|string[]|nil # by default, the sweep's
---@field within string|string[]|nil # the columns that name an input; `"input"` by default
---@field tolerance number? # how much worse than the best a value on the plateau may be; 0.05 (5%) by default
---@field max boolean? # the greatest is best

---Returns the individual samples of these rows, one in each row, numbered by `repeat`.
---```lua
---print(sbl.sweep{repeats = 2, run = function() end}:samples())
---```
---@return sbl.Results
function Results:samples() end

---Returns the rows for which `keep` returns true.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:filter(function(row) return row.n > 1 end))
---```
---@param keep fun(row: sbl.Row): any
---@return sbl.Results
function Results:filter(keep) end

---Returns only these columns.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:select{"n"})
---```
---@param columns string[]
---@return sbl.Results
function Results:select(columns) end

---Sorts the rows by one or more columns. The sort is stable, and empty cells come last.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:sort("n", {descending = true}))
---```
---@param by string|string[]
---@param options sbl.SortOptions?
---@return sbl.Results
function Results:sort(by, options) end

---@class sbl.SortOptions
---@field descending boolean?

---Adds a column that is computed from each row. If it replaces a column, that column's `_lo` and `_hi` are dropped.
---```lua
---print(sbl.results{{seconds = 4}}:derive("rate", function(row) return 1 / row.seconds end))
---```
---@param name string
---@param compute fun(row: sbl.Row): any
---@return sbl.Results
function Results:derive(name, compute) end

---Appends another table's rows, and keeps the columns of both. If both tables were measured, the samples are kept too.
---```lua
---print(sbl.results{{n = 1, seconds = 4}}:concat(sbl.results{{n = 2, seconds = 3}}))
---```
---@param other sbl.Results
---@return sbl.Results
function Results:concat(other) end

---Renames columns, together with their `_lo`, `_hi` and samples. `status` cannot be renamed.
---```lua
---print(sbl.results{{n = 1, seconds = 4}}:rename{n = "threads"})
---```
---@param names table<string, string> # `{old = "new"}`
---@return sbl.Results
function Results:rename(names) end

---Joins two tables. The result has a row for each pair of rows that agree on the columns in `on`.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:join(sbl.results{{n = 2, bytes = 8}}, {on = {"n"}}))
---```
---@param other sbl.Results
---@param options sbl.JoinOptions
---@return sbl.Results
function Results:join(other, options) end

---@class sbl.JoinOptions
---@field on string|string[]
---@field suffix string? # added to the second table's clashing column names; `_2` by default, as in `seconds_2_lo`
---@field all boolean? # also keep the rows that have no partner, with the status `unmatched`

---Divides a column by a baseline's value. The row's own interval is divided too.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:normalize{baseline = {n = 1}})
---```
---@param options sbl.NormalizeOptions
---@return sbl.Results
function Results:normalize(options) end

---@class sbl.NormalizeOptions
---@field column string? # `seconds` by default
---@field within string|string[]|nil # use a separate baseline for each value of these columns
---@field baseline table|"best" # `"best"`, or column values that select one row, such as `{kernel = "thread"}`
---@field max boolean? # the best is the greatest
---@field as string? # the new column; `relative` by default
---@field speedup boolean? # divide the baseline's value by the row's; the new column is `speedup` by default

---Groups the rows by the columns in `by`, and returns a row for each group with its size in `n`. The other options name
---the columns to aggregate, whose `_lo` and `_hi` are aggregated in the same way. An aggregate keeps its column's name.
---If a column is aggregated in two ways, the names get a suffix, as in `seconds_min`.
---```lua
---print(sbl.results{{k = "a", seconds = 4}, {k = "a", seconds = 9}}:group{by = {"k"}, geomean = "seconds"})
---```
---@param options sbl.GroupOptions
---@return sbl.Results
function Results:group(options) end

---@class sbl.GroupOptions
---@field by string|string[]|nil
---@field geomean string|string[]|nil
---@field mean string|string[]|nil
---@field median string|string[]|nil
---@field min string|string[]|nil
---@field max string|string[]|nil
---@field sum string|string[]|nil
---@field skip_failed boolean? # aggregate the other rows of a group in which some failed

---Reshapes to a wide table, with a row for each value of `rows` and a column for each value of `columns`.
---```lua
---print(sbl.results{{n = 1, k = "a", seconds = 4}}:pivot{rows = "n", columns = "k", values = "seconds"})
---```
---@param options sbl.PivotOptions
---@return sbl.Results
function Results:pivot(options) end

---@class sbl.PivotOptions
---@field rows string|string[]
---@field columns string
---@field values string

---Writes the table to a [file](results.md#files), atomically.
---```lua
---sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:save(sbl.out("r.md"), {digits = 3, bold = "min"})
---```
---@param path string # ending in .csv, .json, .md or .tex
---@param options sbl.SaveOptions? # for [.md and .tex](results.md#tables-for-a-paper)
function Results:save(path, options) end

---@class sbl.SaveOptions
---@field digits integer? # significant digits of each column's smallest value; 4 by default
---@field unit string|string[]|nil # such as `"ms"` or `{"ms", "GB/s"}`; by default each column gets one that fits
---@field bold "min"|"max"|table<string, string>|nil # bold the best values; `{bandwidth = "max"}` names columns
---@field booktabs boolean? # the rules of LaTeX's booktabs package
---@field intervals boolean? # shown beside their values unless `false`

---Draws a [figure](results.md#figures).
---```lua
---sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:plot{x = "n", y = "seconds"}
---```
---@param options sbl.PlotOptions
---@return string? # the path of the figure
function Results:plot(options) end

---@class sbl.PlotOptions
---@field kind "line"|"bar"|"scatter"|"heatmap"|"box"|nil # a line by default
---@field x string
---@field y string
---@field z string? # a heat map's colour
---@field by string|string[]|nil # a series for each value
---@field panel string|string[]|nil # a panel for each value
---A log scale, or its base. It is base 2 by default if each `x` is twice the last. Bars, boxes and heat-map cells are
---always evenly spaced.
---@field logx boolean|2|10|nil
---@field logy boolean|2|10|nil
---@field logz boolean|2|10|nil
---@field xlabel string? # plain text, as are the other labels; the unit is added unless it names one
---@field ylabel string?
---@field zlabel string?
---@field title string?
---@field legend string? # the legend's title
---@field legend_at "right"|"top"|"bottom"|"none"|nil # by default at the right, or on top if there is no room
---@field columns integer? # the number of panels in a row; by default chosen to fit `size`
---@field best "min"|"max"|nil # marks the best cell in each panel of a heat map
---@field reference number? # a dashed line at this `y`, in the column's own unit
---@field labels boolean? # writes each bar's value on it
---@field errorbars boolean? # drawn from `Y_lo` and `Y_hi` unless `false`
---@field same_scale boolean? # one scale for all panels; true by default, unless they are inputs and show no ratio
---@field size number[]? # width and height, in inches; with only a width, the height is chosen
---@field font_size number? # in points; 10 by default, and 8 or less in a narrow figure
---@field file string? # `.svg`, `.pdf` or `.png`; without it, the figure is printed as text
