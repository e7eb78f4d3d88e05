---@meta
-- Arrays
-- [Arrays](arrays.md) covers storage and the kernels. Positions count from 1.

---@alias sbl.Dtype "f64"|"f32"|"i32"|"i64"|"u8"
---@alias sbl.Real "f64"|"f32"
---@alias sbl.Stype "dense"|"csr"|"row_sparse"

sbl.sparse = {}

---`#a` is its first extent.
---@class sbl.Array
---@field shape integer[]
---@field dtype sbl.Dtype
---@field stype sbl.Stype
---@field nnz integer # the stored values
---@field device sbl.Device
---@field bytes integer
---@field read_only boolean # true of a view
---@field offsets sbl.Array? # of CSR: where each row starts, from 0. It is a view, valid until the array is closed
---@field indices sbl.Array? # a view of CSR's columns, or of the stored rows of `row_sparse`, counted from 0
---@field values sbl.Array? # a view of a sparse array's stored values
---@field [integer] number # of a 1-D array, to read or to set; reading outside it gives `nil`
---@operator len: integer
---@operator unm: sbl.Array
---@operator add(sbl.Array|number): sbl.Array
---@operator sub(sbl.Array|number): sbl.Array
---@operator mul(sbl.Array|number): sbl.Array
---@operator div(sbl.Array|number): sbl.Array
---@operator idiv(sbl.Array|number): sbl.Array
---@operator mod(sbl.Array|number): sbl.Array
---@operator pow(sbl.Array|number): sbl.Array
local Array = {}

---@class sbl.ArrayOptions
---@field dtype sbl.Dtype? # f64 by default
---@field device sbl.Device? # by default the run's

---A copy of a list, or of a list of rows.
---```lua
---print(sbl.array({{1, 2}, {3, 4}}, {dtype = "f32"}))
---```
---@param values number[]|number[][]
---@param options sbl.ArrayOptions?
---@return sbl.Array
function sbl.array(values, options) end

---A dense array of zeros.
---```lua
---print(sbl.zeros{2, 3})
---```
---@param shape integer[]|integer
---@param options sbl.ArrayOptions?
---@return sbl.Array
function sbl.zeros(shape, options) end

---A dense array of ones.
---```lua
---print(sbl.ones{2, 3})
---```
---@param shape integer[]|integer
---@param options sbl.ArrayOptions?
---@return sbl.Array
function sbl.ones(shape, options) end

---A dense array with one value everywhere.
---```lua
---print(sbl.full({2, 3}, 0.5))
---```
---@param shape integer[]|integer
---@param value number
---@param options sbl.ArrayOptions?
---@return sbl.Array
function sbl.full(shape, value, options) end

---The vector 1, 2, ... `length`.
---```lua
---assert(sbl.arange(4):sum() == 10)
---```
---@param length integer
---@param options sbl.ArrayOptions?
---@return sbl.Array
function sbl.arange(length, options) end

---The identity matrix.
---```lua
---print(sbl.eye(3, {stype = "csr"}))
---```
---@param side integer
---@param options sbl.EyeOptions?
---@return sbl.Array
function sbl.eye(side, options) end

---@class sbl.EyeOptions: sbl.ArrayOptions
---@field stype sbl.Stype? # dense by default

---Joins arrays of one type and storage.
---```lua
---print(sbl.concat({sbl.ones{2, 1}, sbl.eye(2)}, {axis = 2}))
---```
---@param arrays sbl.Array[]
---@param options {axis: integer}? # 1, the default, puts one under another, and 2 side by side
---@return sbl.Array
function sbl.concat(arrays, options) end

---Floats in [0, 1), or integers from 0.
---```lua
---print(sbl.random({5}, {dtype = "i32", below = 10}))
---```
---@param shape integer[]|integer
---@param options sbl.RandomOptions?
---@return sbl.Array
function sbl.random(shape, options) end

---@class sbl.RandomOptions: sbl.ArrayOptions
---@field seed integer? # by default each call takes the next stream of the run's seed
---@field distribution "uniform"|"normal"|nil # the second has mean 0 and variance 1
---@field below integer? # the bound of an integer array

---A dense array from a `.npy` or Matrix Market [file](input.md#arrays). A `.npy` file keeps its type, unless you give
---`dtype`.
---```lua
---sbl.array{{1, 0}, {3, 4}}:save("a.npy")
---print(sbl.load("a.npy"))
---```
---@param path string
---@param options sbl.ArrayOptions?
---@return sbl.Array
function sbl.load(path, options) end

---csr from a [file](input.md#arrays), such as Matrix Market, LibSVM or scipy's `.npz`, or a generator's weighted graph.
---```lua
---print(sbl.sparse.load("grid:10", {dtype = "f32"}))
---```
---@param path string
---@param options sbl.SparseLoadOptions?
---@return sbl.Array
---@return sbl.Array? # the labels of a LibSVM file
function sbl.sparse.load(path, options) end

---@class sbl.SparseLoadOptions: sbl.ArrayOptions, sbl.FileOptions
---@field columns integer? # LibSVM: the width, which is otherwise the largest index
---@field base 0|1|nil # LibSVM: what indices count from; otherwise 1, unless a 0 occurs
---@field seed integer? # of a generator; by default the run's, so that a name always means one matrix

---A sparse array from coordinates that count from 1. Duplicates add, and zeros are kept.
---```lua
---print(sbl.sparse.coo{rows = {1, 2}, cols = {2, 1}, values = {5, 6}})
---```
---@param options sbl.CooOptions
---@return sbl.Array
function sbl.sparse.coo(options) end

---@class sbl.CooOptions: sbl.ArrayOptions
---@field rows integer[]|sbl.Array
---@field cols integer[]|sbl.Array
---@field values number[]|sbl.Array|nil # ones by default
---@field shape integer[]? # by default the largest indices
---@field stype "csr"|"row_sparse"|nil

---A sparse array with values in (0, 1], made with no temporaries.
---```lua
---assert(sbl.sparse.random{shape = {100, 100}, density = 0.01}.nnz == 100)
---```
---@param options sbl.SparseRandomOptions
---@return sbl.Array
function sbl.sparse.random(options) end

---@class sbl.SparseRandomOptions: sbl.ArrayOptions
---@field shape number[]
---@field density number # csr gets exactly this share of the elements, rounded, and row_sparse of the rows
---@field stype "csr"|"row_sparse"|nil
---`uniform` by default. With `powerlaw`, the length of the kth longest row is proportional to 1/k.
---@field distribution "uniform"|"powerlaw"|nil
---@field seed integer? # by default each call takes the next stream of the run's seed

---One element.
---```lua
---assert(sbl.array{{1, 0}, {3, 4}}:get(2, 1) == 3)
---```
---@param row integer
---@param column integer?
---@return number
function Array:get(row, column) end

---Changes one element of a dense array.
---```lua
---sbl.array{{1, 0}, {3, 4}}:set(1, 2, 9)
---```
---@param ... number # the position, and then the value
function Array:set(...) end

---One row.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:tostype("csr"):row(1))
---```
---@param row integer
---@return integer[] # the columns that it stores
---@return number[] # their values
function Array:row(row) end

---The dense form as lists. On a GPU it is far quicker than a loop over `get`.
---```lua
---assert(sbl.array{{1, 0}, {3, 4}}:totable()[2][2] == 4)
---```
---@return number[]|number[][]
function Array:totable() end

---A copy, which can be changed even if this is a view.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:copy())
---```
---@return sbl.Array
function Array:copy() end

---A copy on that device.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:to("cpu"))
---```
---@param device sbl.Device
---@return sbl.Array
function Array:to(device) end

---A copy in that type. A value that it cannot hold is an error.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:astype("i32"))
---```
---@param dtype sbl.Dtype
---@return sbl.Array
function Array:astype(dtype) end

---A copy in that storage. csr drops the zeros of dense rows, and `row_sparse` the rows of zeros of a dense array.
---```lua
---assert(sbl.array{{1, 0}, {3, 4}}:tostype("csr").nnz == 3)
---```
---@param stype sbl.Stype
---@return sbl.Array
function Array:tostype(stype) end

---A copy of a dense array in another shape.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:reshape{4})
---```
---@param shape integer[]
---@return sbl.Array
function Array:reshape(shape) end

---Without the zeros, or for `row_sparse` the rows of zeros, that it stores.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:tostype("csr"):prune())
---```
---@return sbl.Array
function Array:prune() end

---A transposed copy. That of `row_sparse` is csr.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:transpose())
---```
---@return sbl.Array
function Array:transpose() end

---Those rows or columns alone.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:slice(2, 2, {axis = 2}))
---```
---@param first integer
---@param last integer? # by default the end
---@param options {axis: integer}? # 2 for columns
---@return sbl.Array
function Array:slice(first, last, options) end

---The elements of a vector, or the rows or columns of a matrix, at those positions.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:take{2, 2, 1})
---```
---@param positions integer[]|sbl.Array
---@param options {axis: integer}? # 2 for columns
---@return sbl.Array
function Array:take(positions, options) end

---The array whose element (i, j) is this one's (`rows[i]`, `cols[j]`).
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:tostype("csr"):permute({2, 1}, {2, 1}))
---```
---@param rows integer[]|sbl.Array|nil # each position once; `nil` leaves them as they are
---@param cols integer[]|sbl.Array|nil # the same
---@return sbl.Array
function Array:permute(rows, cols) end

---The diagonal, as a dense vector.
---```lua
---assert(sbl.array{{1, 0}, {3, 4}}:diagonal():sum() == 5)
---```
---@return sbl.Array
function Array:diagonal() end

---Its entries, row by row, as the table that `sbl.sparse.coo` takes. A dense array gives its nonzero elements.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:tostype("csr"):coo().cols)
---```
---@return {rows: sbl.Array, cols: sbl.Array, values: sbl.Array, shape: integer[], dtype: sbl.Real}
function Array:coo() end

---A sparse array with the same pattern and other values.
---```lua
---local s = sbl.array{{1, 0}, {3, 4}}:tostype("csr")
---print(s:with_values(s.values:exp()))
---```
---@param values sbl.Array # of the shape and type of its own `values`
---@return sbl.Array
function Array:with_values(values) end

---The same shape, with only those rows.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:tostype("csr"):retain{2})
---```
---@param rows integer[]|sbl.Array # from 1, in any order; for another array's rows, pass `other.indices + 1`
---@return sbl.Array
function Array:retain(rows) end

---Counts the elements from each `lo` up to but not including `hi`. `s.values:histogram()` leaves out the unstored
---zeros.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:histogram{bins = 2})
---```
---@param options sbl.HistogramOptions?
---@return sbl.Results # with `lo`, `hi` and `count`
function Array:histogram(options) end

---@class sbl.HistogramOptions
---@field bins integer? # even ones; 10 by default
---@field log boolean? # a bin for each power of two instead

---Facts about its pattern.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:describe())
---```
---@return sbl.ArrayFacts
function Array:describe() end

---@class sbl.ArrayFacts
---@field rows integer
---@field columns integer
---@field nnz integer
---@field density number
---@field min_row_length integer
---@field mean_row_length number
---@field max_row_length integer
---@field empty_rows integer
---@field stored_zeros integer
---@field diagonal_entries integer
---@field band integer # the greatest distance from the diagonal
---@field symmetric boolean
---@field pattern_symmetric boolean

---A picture of the pattern. Fuller cells are darker.
---```lua
---sbl.sparse.load("grid:8"):spy{title = "A grid"}
---```
---@param options sbl.SpyOptions?
---@return string? # the path of the picture
function Array:spy(options) end

---@class sbl.SpyOptions
---@field file string? # `.svg`, `.pdf` or `.png`; without it, the picture is printed
---@field title string?
---@field resolution integer? # cells along the longer side

---Writes it so that every value reads back exactly.
---```lua
---sbl.array{{1, 0}, {3, 4}}:save(sbl.out("a.mtx"))
---```
---@param path string # ending in .mtx, or for a dense array .npy, or for a sparse one .npz
---@return string # the path
function Array:save(path) end

---Frees it now. So do `<close>` and the collector. Using it afterwards is an error.
---```lua
---sbl.array{{1, 0}, {3, 4}}:close()
---```
function Array:close() end

---The line that it prints as.
---```lua
---print(sbl.array{{1, 0}, {3, 4}}:summary())
---```
---@return string
function Array:summary() end
