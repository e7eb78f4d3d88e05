---@meta
-- The run
-- `sbl` is a global, and `require "sbl"` gives the same table.
--
-- - Options are named, in a table. An unknown name or a wrong value is an error that gives the nearest right one.
--   So is an argument too many, or an option that would have no effect.
-- - Positions count from 1. Vertex ids are the file's own. A whole float such as `2^10` counts as an integer.
-- - A size is a number of bytes or a string: `"261MiB"`, `"500MB"`.
-- - The same seed gives the same data, for any number of threads and on either device.
-- - Objects are made on the run's device unless given `device = "cpu"` or `"cuda"`. Mixing devices in one call is an
--   error.
-- - Every buffer goes through one ledger. Lua's own tables and strings are outside it.
--
-- | An error's `kind` | Meaning |
-- |---|---|
-- | `argument` | a wrong argument or option, or a closed object |
-- | `input` | a broken or ambiguous file; the message is `FILE:LINE: cause` |
-- | `io` | a file that cannot be read, written or fetched |
-- | `oom` | the memory limit, or the system's. Garbage and cached layouts are dropped first |
-- | `unsupported` | a kernel or an option that this device or kernel lacks; sbl never substitutes another |
-- | `device` | a failure of the GPU or its driver |
-- | `compile` | a compile error in your kernel, or a missing compiler |
-- | `verify` | a result too far from the reference |
-- | `timeout`, `interrupt` | a time limit, Ctrl-C |

---@alias sbl.Device "cpu"|"cuda"|string
---@alias sbl.Size integer|string
---@alias sbl.ErrorKind "argument"|"input"|"io"|"oom"|"unsupported"|"device"|"compile"|"verify"|"timeout"|"interrupt"

---@class sbl
sbl = {}
sbl.memory = {}

---An error prints, concatenates and matches like its message.
---@class sbl.Error
---@field kind sbl.ErrorKind
---@field message string
---@field where string? # the script's file and line

---Prints the signature, the options and an example of a function, or what an object or a table of sbl offers. It also
---takes a name. `sbl help NAME` does the same.
---```lua
---help(sbl.sweep)
---help("pagerank")
---```
---@param topic any
function help(topic) end

---@class sbl.Info
---@field version string
---@field device string # as results name it
---@field processor string
---@field threads integer
---@field simd string # the vector level
---@field compiler string
---@field memory integer # the host's bytes
---@field seed integer
---@field bind boolean
---@field huge_pages boolean
---@field gpu string? # the card's name
---@field driver string?
---@field gpu_memory integer?
---@field gpu_cache integer? # the bytes of its L2
---@field peak_bandwidth number? # the card's, in bytes a second

---Describes this build, this machine and the run.
---```lua
---print(sbl.info().device)
---```
---@return sbl.Info
function sbl.info() end

---The number of CPU threads, after setting it if `count` is given.
---```lua
---print(sbl.threads(1))
---```
---@param count integer?
---@return integer
function sbl.threads(count) end

---Chooses the run's device, before anything has needed it.
---```lua
---sbl.use_device("cpu")
---```
---@param device sbl.Device
function sbl.use_device(device) end

---The kernels that the run's device has.
---```lua
---print(table.concat(sbl.kernels("pagerank"), " "))
---```
---@param operation "pagerank"|"spmv"|"spmm"|"mttkrp"
---@param device sbl.Device?
---@return string[]
function sbl.kernels(operation, device) end

---A size as a number.
---```lua
---assert(sbl.bytes("2KiB") == 2048)
---```
---@param size sbl.Size
---@return integer
function sbl.bytes(size) end

---The bytes in use.
---```lua
---print(sbl.memory.live())
---```
---@param device sbl.Device?
---@return integer
function sbl.memory.live(device) end

---The peak in bytes above the level at which `work` began. Garbage and cached layouts are dropped first.
---```lua
---assert(sbl.memory.peak(function() sbl.zeros{1000} end) == 8000)
---```
---@param work function
---@param device sbl.Device?
---@return integer
---@return any ... # what `work` returned
function sbl.memory.peak(work, device) end

---The limit, after setting it. `nil` restores the default, and no argument only asks.
---```lua
---sbl.memory.limit("1GiB")
---sbl.memory.limit(nil)
---```
---@param limit sbl.Size?
---@param device sbl.Device?
---@return integer
function sbl.memory.limit(limit, device) end

---Downloads a [named input](input.md#named-inputs), unless the cache has it. Every loader does this by itself. Any
---other name is given back as it is.
---```lua
---assert(sbl.fetch("mine.mtx") == "mine.mtx")
---```
---@param name string
---@param options sbl.FetchOptions?
---@return string # its path in the cache
function sbl.fetch(name, options) end

---@class sbl.FetchOptions
---@field sha256 string? # the checksum that the file must have
