-- sbl.tensor, and the methods of a tensor that are written in Lua.
local check = require("sbl.check")
local display = require("sbl.display")
local host = require("sbl.host")
local native = require("sbl.native")
local streams = require("sbl.run.streams")
local used_files = require("sbl.run.used_files")

local Tensor = native.tensor_methods ---@class sbl.Tensor
local cpd = Tensor.cpd ---@type function

Tensor.mttkrp = display.recording(Tensor.mttkrp)

---@return string
function Tensor:summary()
  return ("tensor %s of %d %s entries for %s, %s"):format(table.concat(self.dims, "x"), self.nnz, self.dtype,
    self.device, native.size_text(self.bytes))
end

---Inside a sweep, which has its own bar, progress is shown only if it is asked for.
---@param options sbl.CpdOptions?
---@return sbl.CpdResult
function Tensor:cpd(options)
  local is_asked = type(options) == "table" and options.progress
  local may_show = not host.quiet and native.stderr_is_terminal() and (is_asked or not native.in_timed_call())
  local result = cpd(self, options, may_show)
  result.history = require("sbl.results").new(result.history, {"iteration", "fit", "seconds"})
  return display.record(result)
end

---A random factor for each mode, as cpd starts from.
---@param rank integer
---@param options {seed: integer?}?
---@return sbl.Array[]
function Tensor:random_factors(rank, options)
  check.options(options, "random_factors", {"seed"})
  rank = check.integer(rank, "the rank", 1)
  local factors, seed = {}, check.integer(options and options.seed or host.seed, "seed", 0)
  for mode, length in ipairs(self.dims) do
    factors[mode] = native.random({length, rank},
      {dtype = self.dtype, device = self.device, seed = (8 * seed + mode - 1) & math.maxinteger})
  end
  return factors
end

check.receivers(Tensor, "tensor")

local read = used_files.watch_input(native.load_tensor)

---@param path string a file, or zipf:DIMS:NNZ, as in zipf:100x200x300:1e5
---@param options sbl.TensorLoadOptions?
---@return sbl.Tensor
local function load(path, options)
  if type(path) ~= "string" or not path:find("^zipf:") then return read(path, options) end
  check.options(options, "a generated tensor", {"dtype", "device"})
  local lengths, count = path:match("^zipf:([%dx]+):(.*)$")
  if not tonumber(count) then check.fail("%s should be zipf:DIMS:NNZ, as in zipf:100x200x300:1e5", path) end
  local recipe = {dims = {}, nnz = tonumber(count), dtype = options and options.dtype,
    device = options and options.device}
  for length in lengths:gmatch("%d+") do table.insert(recipe.dims, tonumber(length)) end
  return native.random_tensor(recipe)
end

return {load = load, random = streams.drawing(native.random_tensor, 1), coo = native.tensor_coo}
