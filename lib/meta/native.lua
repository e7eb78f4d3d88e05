---@meta sbl.native
-- All that C offers to the library. bindings/ makes it.

---@class sbl.Native
---@field raise fun(kind: sbl.ErrorKind, message: string)
---@field error_kind fun(value: any): sbl.ErrorKind?
---@field check_options fun(options: any, call: string, names: string[])
---@field check_choice fun(value: any, what: string, choices: string[]): string
---@field check_integer fun(value: any, what: string, least: integer?, most: integer?): integer
---@field nearest fun(word: string, names: string[]): string?
---@field show fun(value: any): string a short description, for a message
---@field memory_live fun(device: sbl.Device?): integer
---@field memory_peak fun(work: function, device: sbl.Device?): integer, ...
---@field memory_limit fun(limit: sbl.Size?, device: sbl.Device?): integer
---@field fail_allocation fun(nth: integer) for tests
---@field bytes fun(size: sbl.Size): integer
---@field size_text fun(bytes: integer): string
---@field threads fun(count: integer?): integer
---@field now fun(): number seconds, once the GPU has finished its queue
---@field device_label fun(): string
---@field stderr_is_terminal fun(): boolean
---@field info fun(): sbl.Info
---@field make_folder fun(path: string): boolean false if it was there already
---@field write_file fun(path: string, text: string) whole or not at all
---@field file_kind fun(path: string): "file"|"folder"|"other"|nil
---@field array fun(values: number[]|number[][], options: sbl.ArrayOptions?): sbl.Array
---@field zeros fun(shape: integer[]|integer, options: sbl.ArrayOptions?): sbl.Array
---@field random fun(shape: integer[]|integer, options: sbl.RandomOptions?): sbl.Array
---@field allclose fun(a: sbl.Array, b: sbl.Array, options: {rtol: number?, atol: number?}?): boolean
---@field count_bins fun(array: sbl.Array, starts: sbl.Array): sbl.Array
---@field load_graph fun(path: string, options: sbl.GraphOptions?): sbl.Graph
---@field kernels fun(operation: "pagerank", device: sbl.Device?): string[]
---@field array_methods sbl.Array
---@field graph_methods sbl.Graph
local native = {}

return native
