-- Logistic regression by minibatch SGD, with a weight for each feature and class, one class against the rest. A batch
-- meets few features, so its gradient is row_sparse. The other way makes the gradient dense before it is applied.
local study = require("sbl.study")
local options = sbl.options{
  description = "What do row-sparse gradients save in training a logistic regression, in time and memory? " ..
    "Examples are scaled to length 1, each class is trained against the rest, and accuracy is on the training data.",
  inputs = {default = {"synthetic"}, help = "LibSVM files; `synthetic` is made-up data"},
  {"batch-size", 128, "examples in a step"},
  {"epochs", 2, "passes over the examples"},
  {"rate", 4.0, "the learning rate"},
  {"examples", study.default(20000, 96), "of the made-up data"},
  {"features", study.default(1000000, 500), "of the made-up data, of which an example has 40"},
  {"repeats", 3, "runs of each training"},
}

local F32, MOST_CLASSES = {dtype = "f32"}, 1000

local function read(path)
  if path ~= "synthetic" then return sbl.sparse.load(path, {dtype = "f32", format = "libsvm"}) end
  local x = sbl.sparse.random{shape = {options.features, options.examples}, dtype = "f32",
    density = math.min(40 / options.features, 1), distribution = "powerlaw"}:transpose()
  return x, sbl.dot(x, sbl.random({options.features}, {dtype = "f32", distribution = "normal"})):sign()
end

-- A column of ones and zeros for each class, or for two classes only the second's.
local function targets_of(labels)
  local classes, is_known = {}, {}
  for _, label in ipairs(labels:totable()) do
    if not is_known[label] then classes[#classes + 1], is_known[label] = label, true end
  end
  if #classes < 2 or #classes > MOST_CLASSES then
    error(("the labels must have from 2 to %d values, but have %d"):format(MOST_CLASSES, #classes), 0)
  end
  table.sort(classes)
  local columns = sbl.array(#classes == 2 and {classes[2]} or classes, {dtype = labels.dtype})
  return labels:reshape{#labels, 1}:equal(columns):astype("f32")
end

local function load(path)
  local x, labels = read(path)
  local order = sbl.random({#x}, {seed = sbl.info().seed}):argsort() -- files are often sorted by label
  local data = {x = x:take(order), y = targets_of(labels):take(order)}
  data.x = data.x / data.x:norm(2, 2):maximum(1e-30):reshape{#x, 1}
  return data
end

local function train(data, gradients)
  local weights = sbl.zeros({data.x.shape[2], data.y.shape[2]}, F32)
  for _ = 1, options.epochs do
    for first = 1, #data.x, options.batch_size do
      local last = math.min(first + options.batch_size - 1, #data.x)
      local x <close> = data.x:slice(first, last)
      local scores <close> = sbl.dot(x, weights)
      local y <close> = data.y:slice(first, last)
      local errors <close> = scores:sigmoid():add(y, {scale = -1})
      local gradient <close> = sbl.dot(x, errors, {transpose_a = true})
      local dense <close> = gradients == "dense" and gradient:tostype("dense") or nil
      weights:add(dense or gradient, {scale = -options.rate / #x})
    end
  end
  return weights
end

local function judge(data, weights)
  local scores, y = sbl.dot(data.x, weights), data.y
  local is_right = y.shape[2] == 1 and scores:greater(0):equal(y:greater(0)) or scores:argmax(2):equal(y:argmax(2))
  return {loss = (scores:maximum(0) - scores * y + (-scores:abs()):exp():log1p()):mean(), accuracy = is_right:mean(),
    classes = math.max(y.shape[2], 2)}
end

if options.batch_size < 1 then error("--batch-size must be at least 1", 0) end
local measured = sbl.sweep{
  inputs = options.inputs, axes = {{gradients = {"dense", "row_sparse"}}}, repeats = options.repeats, load = load,
  run = function(p, data)
    local peak, weights
    local timed = sbl.time(function()
      peak, weights = sbl.memory.peak(function() return train(data, p.gradients) end)
    end, {repeats = 1, warmup = 0})
    local row = judge(data, weights)
    row.seconds, row.peak_mb = timed.seconds, peak / 1e6
    return row
  end,
}

local shown = measured:select{"input", "gradients", "status", "seconds", "peak_mb", "classes", "loss", "accuracy"}
study.report{
  name = "train", rows = measured, shown = shown,
  finding = study.enumerate(shown:filter(function(row) return row.gradients == "row_sparse" end), function(row)
    local dense = shown:filter(function(other) return other.input == row.input and other.gradients == "dense" end)[1]
    if row.status ~= "ok" or dense.status ~= "ok" then return ("on %s a training failed"):format(row.input) end
    local time = study.counts_sectors() and "" or ("%.2g times the time and "):format(row.seconds / dense.seconds)
    return ("on %s, row-sparse gradients take %s%.2g times the memory of dense ones"):format(row.input, time,
      row.peak_mb / dense.peak_mb)
  end),
  plot = {kind = "bar", x = "input", y = "seconds", by = "gradients", size = {6, 3.6}},
}
