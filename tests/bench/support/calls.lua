-- Times calls through Lua, as a script makes them, beside the same in Python.
local peers = require("support.peers")

local calls = {library = "numpy", rounds = tonumber(os.getenv("SBL_BENCH_ROUNDS")) or 2}

local BATCH_SECONDS, BATCHES = tonumber(os.getenv("SBL_BENCH_BATCH")) or 0.02, 3
local clock = require("sbl.native").now

-- The best mean of a batch. Collecting the results is in it, as freeing them is in Python's.
local function time(work)
  local function batch(count)
    local start = clock()
    for _ = 1, count do work() end
    return (clock() - start) / count
  end
  local count = math.ceil(BATCH_SECONDS / math.min(batch(1), batch(1)))
  local best = math.huge
  for _ = 1, BATCHES do best = math.min(best, batch(count)) end
  return best
end

-- A number that depends on every element and on its row.
local function checksum(value)
  if type(value) == "boolean" then return value and 1 or 0 end
  if type(value) == "number" then return value end
  local real = (value.output or value.cols or value):astype("f64")
  local by_row = #real.shape == 2 and real:sum(2) or real
  return sbl.dot(by_row, sbl.arange(#by_row) % 7 + 1)
end

-- Gives the words that tell calls_peer.py where the operands are, and the files.
local function save(operands)
  local words, files = {}, {}
  for name, value in pairs(operands) do
    local parts = type(value) == "number" and {} or
      value.stype == "csr" and {value.values, value.indices, value.offsets} or {value}
    local own = {name, type(value) == "number" and value or value.shape[2] or 0}
    for k, part in ipairs(parts) do
      files[#files + 1] = part:save(("%s/bench-%s-%d.npy"):format(peers.build, name, k))
      own[#own + 1] = files[#files]
    end
    words[#words + 1] = table.concat(own, ",")
  end
  return table.concat(words, ";"), files
end

local function is_wanted(name)
  for part in (os.getenv("SBL_BENCH_CALL") or ""):gmatch("[^|]*") do
    if name:find(part, 1, true) then return true end
  end
  return false
end

-- Each case is {Lua, Python, ...}: expressions of the operands. The fastest Python counts. Gives a row for each.
function calls.compare(input, operands, cases)
  local scope, codes, rows = setmetatable({}, {__index = _G}), {}, {}
  for name, value in pairs(operands) do scope[name] = value end
  for _, case in ipairs(cases) do
    if is_wanted(case[1] .. " on " .. input) then
      rows[#rows + 1] = {call = case[1], input = input, seconds = math.huge, peer_seconds = math.huge, case = case,
        work = assert(load("return " .. case[1], case[1], "t", scope))}
      table.move(case, 2, #case, #codes + 1, codes)
    end
  end
  if not rows[1] then return rows end
  local where, files = save(operands)
  for round = 1, calls.rounds do
    local answers, at = {peers.python("calls_peer.py", calls.library, BATCH_SECONDS, where, table.unpack(codes))}, 0
    for _, row in ipairs(rows) do
      local ours = round == 1 and not row.case.unchecked and checksum(row.work())
      for k = 2, #row.case do
        if ours then peers.agree(ours, answers[at + 2], 2e-4, ("%s on %s"):format(row.case[k], input)) end
        if answers[at + 1] < row.peer_seconds then row.peer_seconds, row.peer = answers[at + 1], row.case[k] end
        at = at + 2
      end
      row.seconds = math.min(row.seconds, time(row.work))
    end
  end
  for _, path in ipairs(files) do os.remove(path) end
  for _, row in ipairs(rows) do row.ratio, row.case, row.work = row.peer_seconds / row.seconds, nil, nil end
  return rows
end

-- Prints the geometric mean and the range, and the rows under the target.
function calls.report(title, rows, target)
  if not rows[1] then return end
  table.sort(rows, function(a, b) return a.ratio < b.ratio end)
  local logs = 0
  for _, row in ipairs(rows) do logs = logs + math.log(row.ratio) end
  print(("%s: %.2f times the peer (geometric mean of %d), from %.2f to %.2f; the target is %s"):format(title,
    math.exp(logs / #rows), #rows, rows[1].ratio, rows[#rows].ratio, target))
  for _, row in ipairs(rows) do
    if row.ratio < target or os.getenv("SBL_BENCH_CALL") then
      print(("  %.2f  %s on %s: %.4g us, and %s %.4g us"):format(row.ratio, row.call, row.input, row.seconds * 1e6,
        row.peer, row.peer_seconds * 1e6))
    end
  end
  io.flush()
end

return calls
