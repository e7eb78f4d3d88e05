-- What the flags of BLCO's cpd64 mean in sbl, for the recipe `cpd`.
local check = require("sbl.check")
local files = require("sbl.files")
local native = require("sbl.native")

local blco_flags = {}

-- 0 is its CPU code, 2 its hierarchy without copies of the output, and 11 a slower form of 12.
local KERNELS = {["0"] = "auto", ["1"] = "register", ["2"] = "hierarchical", ["3"] = "hierarchical", ["10"] = "auto",
  ["11"] = "batched", ["12"] = "batched", ["13"] = "atomic"}

---Chooses the run's device, and gives the options of mttkrp and cpd.
---@param flags table<string, any>
---@return table<string, any>
function blco_flags.apply(flags)
  local id, device = flags.kernel_id, flags.device
  if id == "0" then device = "cpu" end
  if device ~= "" then native.request_device(device:find("^%d+$") and "cuda:" .. device or device) end
  local kernel = KERNELS[id] or id
  if kernel:find("^%d+$") then check.fail("-k is 0, 1, 2, 3, 10, 11, 12, 13 or a kernel's name, not %s", id) end
  if flags.batch and kernel == "register" then kernel = "batched" end
  local partitions = id == "2" and 1 or flags.num_partitions > 0 and flags.num_partitions or nil
  if partitions and (kernel == "register" or kernel == "batched" or kernel == "atomic") then
    files.note("-n is passed over, since kernel %s has no partitions", kernel)
    partitions = nil
  end
  local block_size = flags.max_block_size > 0 and flags.max_block_size or nil
  if block_size and (kernel == "batched" or kernel == "hierarchical") and not flags.stream_data then
    files.note("--max-block-size is passed over, since kernel %s launches once without --stream-data", kernel)
    block_size = nil
  end
  return {kernel = kernel, partitions = partitions, stream = flags.stream_data, max_block_size = block_size}
end

---@param flags table<string, any>
---@return string path
---@return sbl.TensorLoadOptions
function blco_flags.input(flags)
  if (flags.input == "") == (flags.bin == "") then check.fail("name one tensor, with -i or -b") end
  if flags.output ~= "" and (flags.bench or flags.check) then
    check.fail("-o saves a model, which -p and -c do not make")
  end
  local folder = flags.output:match("^.*/") or "."
  if native.file_kind(folder) ~= "folder" then check.fail("-o %s is in no folder", flags.output) end
  local bases = {}
  for digit in flags.base:gmatch("[^,]+") do bases[#bases + 1] = tonumber(digit) or digit end
  local options = {format = flags.bin ~= "" and "bin" or nil, base = bases[2] and bases or bases[1]}
  if flags.header ~= "" then options.header = check.choice(flags.header, "--header", {"true", "false"}) == "true" end
  return flags.bin ~= "" and flags.bin or flags.input, options
end

return blco_flags
