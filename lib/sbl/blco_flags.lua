-- What the flags of BLCO's cpd64 mean in sbl, for the recipe `cpd`.
local check = require("sbl.check")
local files = require("sbl.files")
local native = require("sbl.native")
local tensors = require("sbl.tensors")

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
  local thread_cf = flags.thread_cf ~= 0 and flags.thread_cf or nil
  if thread_cf and sbl.info().device == "cpu" then
    files.note("--thread-cf is passed over, since it is for a GPU")
    thread_cf = nil
  end
  return {kernel = kernel, partitions = partitions, stream = flags.stream_data, max_block_size = block_size,
    thread_cf = thread_cf}
end

---Counts of events from a planted model of that rank, after Chi and Kolda (2012). An event has one component, and in
---each mode it mostly falls in that component's own fifth of the indices.
---@param flags table<string, any>
---@return sbl.Tensor
local function generate(flags)
  local dims, events = {}, flags.sparsity
  for length in (flags.dims .. ","):gmatch("%s*(.-)%s*,") do
    dims[#dims + 1] = check.integer(tonumber(length) or length, "a length in -d", 1)
    events = events * dims[#dims]
  end
  if events < 1 then check.fail("-s %g leaves no entries in a tensor of %s", flags.sparsity, flags.dims) end
  local seed = flags.seed >= 0 and flags.seed or sbl.info().seed
  local function draw(count, below)
    seed = (seed + (1 << 32)) & math.maxinteger
    return native.random({count}, {dtype = "i64", below = below, seed = seed, device = "cpu"})
  end
  events = math.floor(events)
  local components, indices = draw(events, check.integer(flags.rank, "-r", 1)) + 1, {}
  for mode, length in ipairs(dims) do
    local own = (draw(flags.rank, length):take(components) + draw(events, (length + 4) // 5)) % length
    indices[mode] = sbl.where(draw(events, 20):greater(0), own, draw(events, length)) + 1
  end
  return tensors.coo{indices = indices, values = native.ones({events}, {device = "cpu"}), dims = dims}
end

---Saves it in the working folder under cpd64's name, but never over another file.
---@param tensor sbl.Tensor
---@param extension string
local function convert(tensor, extension)
  local path = ("%dD_%d.%s"):format(tensor.order, tensor.nnz, extension)
  if native.file_kind(path) then
    local fresh = tensor:save(sbl.out(".compared-" .. path)) -- the run's folder may be the working one
    local is_same = files.checksum(fresh) == files.checksum(path)
    os.remove(fresh)
    if not is_same then check.fail("-f would write %s, which holds something else", path) end
  else
    tensor:save(path)
  end
  print("the tensor is saved as " .. path)
end

---@param flags table<string, any>
---@return string name of the input: a path, or the lengths that -d gave
---@return sbl.TensorLoadOptions
function blco_flags.input(flags)
  local name = flags.input .. flags.bin .. (flags.dims or "")
  if name == "" or (name ~= flags.input and name ~= flags.bin and name ~= flags.dims) then
    check.fail("name one tensor, with -i, -b or -d")
  end
  if flags.output ~= "" and (flags.bench or flags.check) then
    check.fail("-o saves a model, which -p and -c do not make")
  end
  local folder = flags.output:match("^.*/") or "."
  if native.file_kind(folder) ~= "folder" then check.fail("-o %s is in no folder", flags.output) end
  local bases = {}
  for digit in flags.base:gmatch("[^,]+") do bases[#bases + 1] = tonumber(digit) or digit end
  local options = {format = flags.bin ~= "" and "bin" or nil, base = bases[2] and bases or bases[1]}
  if flags.header ~= "" then options.header = check.choice(flags.header, "--header", {"true", "false"}) == "true" end
  return name, options
end

---Reads or generates the tensor, and obeys -f.
---@param flags table<string, any>
---@return sbl.Tensor
function blco_flags.load(flags)
  local name, options = blco_flags.input(flags)
  local tensor = name == flags.dims and generate(flags) or tensors.load(name, options)
  if flags.file ~= 0 and name ~= flags.input then convert(tensor, "tns") end
  if flags.file ~= 0 and name ~= flags.bin then convert(tensor, "bin") end
  return tensor
end

return blco_flags
