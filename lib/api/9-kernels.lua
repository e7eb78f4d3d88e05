---@meta
-- Your own kernels and classes
-- [The guide](kernels.md) goes from nothing to a tuned kernel.

---@alias sbl.Source string|{file: string}
---@alias sbl.Method string|sbl.Kernel

---@class sbl.Heap
local Heap = {}

---C for the CPU and the GPU, compiled at its first call. A source is text or a file's name.
---```lua
---local axpy = sbl.kernel{params = "f64 a, const f64 *x, f64 *y", each = "y[i] += a * x[i];"}
---print(axpy{over = 100, a = 2, x = sbl.random{100}, y = sbl.zeros{100}})
---```
---@param options sbl.KernelOptions
---@return sbl.Kernel
function sbl.kernel(options) end

---@class sbl.KernelOptions
---@field params string? # such as `"f64 a, const f32 *x, sum f64 total"`
---@field each sbl.Source? # one body for both devices, run for every `i` below `over`
---@field cpu sbl.Source? # a whole C function, or its body
---@field cuda sbl.Source? # a whole CUDA kernel, or its body
---@field header sbl.Source? # helper functions
---@field defines table<string, number|string|boolean>? # macros
---@field name string? # the function to call, if the source has several
---@field cpu_flags string? # more for the compiler
---@field cuda_flags string?

---Call it with a table of its parameters and [launch options](kernels.md#parameters).
---@class sbl.Kernel
---@field registers integer? # that a GPU's thread needs
---@field local_bytes integer? # of a GPU's local memory, for each thread
---@overload fun(arguments: table<string, any>?): sbl.KernelResult

---@class sbl.KernelResult: sbl.Counts
---@field seconds number
---@field setup_seconds number # compiling, which no sample or time-out counts
---@field enumerate_seconds number? # of a method: the part of `seconds` spent listing objects
---@field device string
---@field [string] any # each `sum`, `min` and `max`

---Declares a class: up to 24 fields and 4,096 bytes of numbers, generators, references, or arrays of them.
---```lua
---local Cell = sbl.class("Cell", "f32 x, f32 shape[8], Cell *parent")
---print(sbl.class("Seed", "bool is_ripe, rng random", {base = Cell}))
---```
---@param name string
---@param fields string
---@param options sbl.ClassOptions?
---@return sbl.Class
function sbl.class(name, fields, options) end

---@class sbl.ClassOptions
---@field base sbl.Class? # whose fields it inherits
---@field abstract boolean? # only its subclasses have objects, so `soa` does not size its blocks for it

---@class sbl.Class
---@field name string
---@field bytes integer
---@field fields string[] # the inherited ones first
---@field base sbl.Class?

---Makes objects, all zero, and runs the constructor on each with its `i`.
---```lua
---local Dot = sbl.class("Dot", "f32 x")
---local heap = sbl.heap{bytes = "1MiB", classes = {Dot}}
---heap:new(Dot, 10, "self->x = i * gap;", {gap = 0.5})
---```
---@param class sbl.Class
---@param count integer
---@param constructor sbl.Method?
---@param arguments table<string, any>?
---@return sbl.KernelResult
function Heap:new(class, count, constructor, arguments) end

---Runs the method, at once, on every object of the class and its subclasses that exists when it begins.
---```lua
---local Dot = sbl.class("Dot", "f32 x")
---local heap = sbl.heap{bytes = "1MiB", classes = {Dot}}
---heap:each(Dot, "if (self->x < 0) destroy(self);")
---```
---@param class sbl.Class
---@param method sbl.Method
---@param arguments table<string, any>?
---@return sbl.KernelResult
function Heap:each(class, method, arguments) end

---A field of every object of the class and its subclasses. Columns are in one order until an object is made, destroyed
---or moved. A reference is an i64, 0 for null, and the column `"self"` has each object's own.
---```lua
---local Dot = sbl.class("Dot", "f32 x")
---local heap = sbl.heap{bytes = "1MiB", classes = {Dot}}
---print(heap:column(Dot, "x"))
---```
---@param class sbl.Class
---@param field string
---@return sbl.Array
function Heap:column(class, field) end

---An i64 array of null references, which a method takes as `Dot **dots`, and which `defragment` keeps true.
---```lua
---local Dot = sbl.class("Dot", "f32 x")
---local heap = sbl.heap{bytes = "1MiB", classes = {Dot}}
---print(heap:references(Dot, 10))
---```
---@param class sbl.Class
---@param count integer
---@return sbl.Array
function Heap:references(class, count) end

---On `soa`, [packs](heaps.md#defragmentation) a class and its subclasses, or every class, into the fewest blocks. It
---rewrites the references in fields and in the heap's `references` arrays. Any others go stale.
---```lua
---local Dot = sbl.class("Dot", "f32 x")
---local heap = sbl.heap{bytes = "1MiB", classes = {Dot}}
---print(heap:defragment(Dot))
---```
---@param class sbl.Class?
---@return sbl.DefragmentResult
function Heap:defragment(class) end

---@class sbl.DefragmentResult
---@field seconds number
---@field moved integer # objects

---Destroys every object, and makes the heap's `references` arrays null.
---```lua
---local Dot = sbl.class("Dot", "f32 x")
---local heap = sbl.heap{bytes = "1MiB", classes = {Dot}}
---heap:clear()
---```
function Heap:clear() end
