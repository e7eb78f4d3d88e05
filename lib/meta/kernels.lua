---@meta
-- A script's own kernels and classes.

---@class sbl.KernelOptions
---@field params string?
---@field each sbl.Source?
---@field cpu sbl.Source?
---@field cuda sbl.Source?
---@field header sbl.Source?
---@field defines table<string, number|string|boolean>?
---@field name string?
---@field cpu_flags string?
---@field cuda_flags string?

---@class sbl.Kernel
---@field registers integer?
---@field local_bytes integer?
---@overload fun(arguments: table<string, any>?): sbl.KernelResult

---@class sbl.KernelResult
---@field seconds number
---@field setup_seconds number
---@field device string
---@field [string] any

---@class sbl.Class
---@field name string
---@field bytes integer
---@field fields string[]

---@alias sbl.Method string|sbl.Kernel

---@class sbl.Native
---@field header_text fun(name: string): string?
---@field gpu_target fun(): integer, string the card's generation, and what tells this compiler and card from others
---@field compile_for_gpu fun(text: string, options: string[]): string?, string the image or nil, and the messages
---@field load_program fun(device: sbl.Device, path_or_image: string): userdata, integer?, integer?
---@field run_kernel fun(code: userdata, call: table): table
---@field run_method fun(code: userdata, call: table, heap: sbl.Heap): table
---@field heap_layout fun(heap: sbl.Heap): integer[]
---@field heap_column fun(heap: sbl.Heap, class: integer, field: integer, dtype: string, length: integer?): sbl.Array
---@field untimed_call fun(work: function, ...: any): ...
---@field make_private_folder fun(path: string): boolean whether only this user can add to it
