-- What the benchmarks of a GPU share. On the emulator they check the same cases, and keep no times.
local Call = require("sbl.run.call")

local info = sbl.info()
local gpu = {is_emulated = info.device:find("emulated") ~= nil}
local rows, failures, copy = {}, 0, nil
local name = arg[0]:match("([^/]*)%.lua$")

-- Bytes read and written a second, by a copy within the device.
function gpu.copy_bandwidth()
  copy = copy or sbl.bandwidth{kind = "copy", bytes = gpu.is_emulated and 4096 or "1GiB"}.bandwidth
  return copy
end

-- A line for check-gpu's table.
function gpu.report(format, ...)
  if not gpu.is_emulated then print("ratio: " .. format:format(...)) end
  io.flush()
end

local function passes(label, case, check)
  local ok, outcome = pcall(function()
    local result = case.run()
    if check then check(result) end
    return result
  end)
  if not ok then
    failures = failures + 1
    print(("%s on %s: %s"):format(case.name, label, outcome))
  end
  return ok and outcome
end

-- Each case is {name, run}. It is checked once, and then all take turns. Gives their rows by name.
function gpu.compare(label, cases, check)
  local contenders, bytes, by_name = {}, 0, {}
  for _, case in ipairs(cases) do
    local result = passes(label, case, check)
    if result then
      contenders[#contenders + 1] = {[case.name] = case.run}
      bytes = math.max(bytes, (result.bytes or math.huge) / (result.iterations or 1))
    end
  end
  if #contenders < 2 then return by_name end
  local settings = gpu.is_emulated and {repeats = 1, warmup = 0} or {min_samples = 5, max_samples = 30, max_seconds = 1}
  settings.cold = bytes <= info.gpu_cache
  -- Outside the journal, whose fingerprint would copy every operand to the host.
  for _, row in ipairs((Call.skippable(sbl.compare, contenders, settings))) do
    row.input, row.cold = label, settings.cold
    row.of_copy = row.bandwidth and row.bandwidth / gpu.copy_bandwidth()
    rows[#rows + 1], by_name[row.name] = row, row
  end
  if not gpu.is_emulated then sbl.results(rows):save(sbl.out(name .. ".csv")) end
  return by_name
end

-- A case for each table of options. `name` and the options name it.
function gpu.cases(call, list)
  local cases = {}
  for i, options in ipairs(list) do
    local words = {options.kernel}
    for key, value in pairs(options) do
      local shown = type(value) == "table" and value.block or value
      if key ~= "kernel" then words[#words + 1] = ("%s=%s"):format(key, shown) end
    end
    cases[i] = {name = table.concat(words, " "), run = function() return call(options) end}
  end
  return cases
end

-- The quickest of the rows whose names start so.
function gpu.best(by_name, start)
  local best = {name = "none", seconds = 0 / 0}
  for own_name, row in pairs(by_name) do
    if own_name:sub(1, #start) == start and (best.name == "none" or row.seconds < best.seconds) then best = row end
  end
  return best
end

gpu.geometric_mean = dofile(debug.getinfo(1, "S").source:match("^@(.*/)") .. "peers.lua").mean_and_range

function gpu.finish()
  local disturbed = 0
  for _, row in ipairs(rows) do disturbed = disturbed + (row.disturbed and 1 or 0) end
  print(("%d cases checked, %d failed; %s"):format(#rows, failures,
    gpu.is_emulated and "emulated times are not kept" or disturbed .. " disturbed"))
  os.exit(failures == 0, true)
end

return gpu
