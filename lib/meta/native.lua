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
---@field clock fun(): number seconds, without waiting for the GPU
---@field request_device fun(device: sbl.Device) before anything has needed the run's
---@field device_label fun(): string
---@field stderr_is_terminal fun(): boolean
---@field info fun(): sbl.Info
---@field make_folder fun(path: string): boolean false if it was there already
---@field write_file fun(path: string, text: string) whole or not at all
---@field not_plain_text fun(text: string): string? what it is instead
---@field file_kind fun(path: string): "file"|"folder"|"other"|nil
---@field list_folder fun(path: string): string[] in no order, and without hidden files
---@field text_checksum fun(text: string): string XXH64, in hexadecimal
---@field file_checksum fun(path: string): string
---@field lock_journal fun(path: string): integer a descriptor, held until the process ends
---@field cut_journal fun(descriptor: integer, length: integer)
---@field append fun(descriptor: integer, text: string) unbuffered
---@field start_process fun(words: string[], input: string, options: sbl.ProcessOptions): sbl.Process?, string?
---@field show_worker_output fun()
---@field worker_replies integer the descriptor on which a worker answers
---@field timed_call fun(timeout: number?, work: function, ...: any): number, boolean, any seconds, then as pcall
---@field in_timed_call fun(): boolean
---@field flush_caches fun()
---@field reclaim fun() drops garbage and cached layouts
---@field load_graph fun(path: string, options: sbl.GraphOptions?): sbl.Graph
---@field graph_from fun(a: sbl.Array, options: sbl.GraphOptions?): sbl.Graph
---@field kernels fun(operation: string, device: sbl.Device?): string[]
---@field graph_methods sbl.Graph
local native = {}

---@class sbl.ProcessOptions
---@field folder string? its working directory
---@field worker boolean? it is sbl itself, and answers on a descriptor of its own

---@class sbl.Process
---@field read fun(self: sbl.Process, timeout: number?): string|false|nil nil at the end, false if out of time
---@field wait fun(self: sbl.Process): integer?, string its exit status and messages, or nil and a signal's name

return native
