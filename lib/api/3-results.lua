---@meta
-- Results
-- [Results](results.md) covers failed rows, files and figures. Methods leave the table as it was.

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
---@param name string? # picks among the calls in a folder
---@return sbl.Results
function sbl.results.load(path, name) end

---The ok row with the least value. Over several inputs it is [the best setting](results.md#the-best-row), by the
---geometric mean.
---```lua
---assert(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:best("seconds", {max = true}).n == 1)
---```
---@param column string
---@param options sbl.BestOptions?
---@return any # a row, or with `within` results
function Results:best(column, options) end

---@class sbl.BestOptions
---@field max boolean? # the greatest instead
---@field within string|string[]|nil # each group of these, such as `"input"`, has its own best
---@field by string|string[]|nil # the columns that make a setting; by default a sweep's axes

---The ok rows, or settings, that the samples cannot tell from the best: those whose interval, `COLUMN_lo` to
---`COLUMN_hi`, overlaps its. With no interval, or under 4 samples, a row is always kept.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:ties("seconds"))
---```
---@param column string
---@param options sbl.BestOptions?
---@return sbl.Results
function Results:ties(column, options) end

---A row for each value of each axis, with `axis`, `value`, `relative` (to that axis's best value), `relative_lo`,
---`relative_hi` and `plateau`.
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
---@field tolerance number? # how far behind the best a value on the plateau may be; 0.05 by default
---@field max boolean? # the greatest is best

---A row for each sample behind these rows, with its `repeat`.
---```lua
---print(sbl.sweep{repeats = 2, run = function() end}:samples())
---```
---@return sbl.Results
function Results:samples() end

---Some of the rows.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:filter(function(row) return row.n > 1 end))
---```
---@param keep fun(row: sbl.Row): any
---@return sbl.Results
function Results:filter(keep) end

---Some of the columns.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:select{"n"})
---```
---@param columns string[]
---@return sbl.Results
function Results:select(columns) end

---A stable sort, with empty cells last.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:sort("n", {descending = true}))
---```
---@param by string|string[]
---@param options sbl.SortOptions?
---@return sbl.Results
function Results:sort(by, options) end

---@class sbl.SortOptions
---@field descending boolean?

---One more column. One that replaces another loses that one's `_lo` and `_hi`.
---```lua
---print(sbl.results{{seconds = 4}}:derive("rate", function(row) return 1 / row.seconds end))
---```
---@param name string
---@param compute fun(row: sbl.Row): any
---@return sbl.Results
function Results:derive(name, compute) end

---The rows of both tables, with the columns of both. They keep their samples if both were measured.
---```lua
---print(sbl.results{{n = 1, seconds = 4}}:concat(sbl.results{{n = 2, seconds = 3}}))
---```
---@param other sbl.Results
---@return sbl.Results
function Results:concat(other) end

---New names for some columns. A column's `_lo`, `_hi` and samples follow it. `status` keeps its name.
---```lua
---print(sbl.results{{n = 1, seconds = 4}}:rename{n = "threads"})
---```
---@param names table<string, string> # `{old = "new"}`
---@return sbl.Results
function Results:rename(names) end

---A row for each pair of rows that agree on some columns.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:join(sbl.results{{n = 2, bytes = 8}}, {on = {"n"}}))
---```
---@param other sbl.Results
---@param options sbl.JoinOptions
---@return sbl.Results
function Results:join(other, options) end

---@class sbl.JoinOptions
---@field on string|string[]
---@field suffix string? # for the other shared names; `_2` by default, as in `seconds_2` and `seconds_2_lo`
---@field all boolean? # keep the rows that have no partner, as `unmatched`

---Divides a column by a baseline's value. The row's own interval is divided too.
---```lua
---print(sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:normalize{baseline = {n = 1}})
---```
---@param options sbl.NormalizeOptions
---@return sbl.Results
function Results:normalize(options) end

---@class sbl.NormalizeOptions
---@field column string? # `seconds` by default
---@field within string|string[]|nil # each group of these has its own baseline
---@field baseline table|"best" # or the values that match one row
---@field max boolean? # the best is the greatest
---@field as string? # the new column; `relative` by default
---@field speedup boolean? # divide the baseline's value by the row's; the new column is `speedup` by default

---A row for each combination of `by`, with the count `n`. An aggregate keeps its column's name, or becomes
---`seconds_min` and so on if the column is used twice. Its `_lo` and `_hi` are aggregated in the same way.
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

---A wide table.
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

---Writes the [file](results.md#files), whole or not at all.
---```lua
---sbl.results{{n = 1, seconds = 4}, {n = 2, seconds = 3}}:save(sbl.out("r.md"), {digits = 3, bold = "min"})
---```
---@param path string # ending in .csv, .json, .md or .tex
---@param options sbl.SaveOptions? # for [.md and .tex](results.md#tables-for-a-paper)
function Results:save(path, options) end

---@class sbl.SaveOptions
---@field digits integer? # significant digits of each column's smallest value; 4 by default
---@field unit string|string[]|nil # such as `"ms"` or `{"ms", "GB/s"}`; by default each column gets one that fits
---@field bold "min"|"max"|table<string, string>|nil # the best values; `{bandwidth = "max"}` names the columns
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
---An `x` whose values double gets base 2 by itself; bars, boxes and heat-map cells are evenly spaced.
---@field logx boolean|2|10|nil
---@field logy boolean|2|10|nil
---@field logz boolean|2|10|nil
---@field xlabel string? # plain text, as are the other labels; the unit is added unless it names one
---@field ylabel string?
---@field zlabel string?
---@field title string?
---@field legend string? # its title
---@field legend_at "right"|"top"|"bottom"|"none"|nil # by default at the right, or on top if there is no room
---@field columns integer? # of the grid of panels; by default chosen to fit `size`
---@field best "min"|"max"|nil # marks the best cell in each panel of a heat map
---@field reference number? # a dashed line at this `y`, in the column's own unit
---@field labels boolean? # writes each bar's value on it
---@field errorbars boolean? # drawn from `Y_lo` and `Y_hi` unless `false`
---@field same_scale boolean? # in every panel; the default, unless panels are inputs and values are not ratios
---@field size number[]? # width and height, in inches; with only a width, the height is chosen
---@field font_size number? # in points; 10 by default, and 8 or less in a narrow figure
---@field file string? # `.svg`, `.pdf` or `.png`; without it, the figure is printed as text
