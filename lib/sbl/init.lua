-- The table that scripts know as `sbl`.
local display = require("sbl.display")
local host = require("sbl.host")
local lists = require("sbl.lists")
local native = require("sbl.native")
require("sbl.objects")

math.randomseed(host.seed)

---@class sbl
sbl = {
  array = native.array,
  zeros = native.zeros,
  random = native.random,
  allclose = native.allclose,
  graph = {load = native.load_graph},
  kernels = native.kernels,
  memory = {live = native.memory_live, peak = native.memory_peak, limit = native.memory_limit},
  bytes = native.bytes,
  threads = native.threads,
  pow2 = lists.pow2,
  range = lists.range,
  sweep = require("sbl.sweep"),
  results = require("sbl.results"),
  out = require("sbl.run_folder").path,
  options = require("sbl.recipe_options"),
}

---@return sbl.Info
function sbl.info()
  return display.record(native.info())
end

return sbl
