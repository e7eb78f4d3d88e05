-- isolate = true. A closure cannot be sent to another process, and OpenMP does not survive a fork.
-- So a new sbl, the worker, replays the script from the journal as far as the call, takes one
-- point's samples, and sends each back as a line of JSON.
local files = require("sbl.files")
local folder = require("sbl.run.folder")
local host = require("sbl.host")
local journal = require("sbl.run.journal")
local json = require("sbl.json")
local logs = require("sbl.run.logs")
local native = require("sbl.native")
local used_files = require("sbl.run.used_files")

local isolation = {}

local GRACE_SECONDS = 1 -- for a worker to stop by itself, before it is killed
local INTERRUPTED = 130

local own_task ---@type table?

---In a worker: what the parent asks for.
---@return table
function isolation.task()
  if own_task then return own_task end
  local task = json.decode(io.stdin:read("a"))
  local text = task.folder and files.read(task.folder .. "/journal.jsonl") or task.journal
  local own_samples = ('{"type":"sample","call":%s,'):format(journal.encode(task.call))
  folder.path, folder.recorded = task.folder, journal.parse(text, "the journal", own_samples)
  own_task = task
  return task
end

---@param reply table
local function send(reply)
  io.stdout:flush()
  native.append(native.worker_replies, json.encode(reply) .. "\n")
end

---A worker opens every file afresh, so one that was edited since the run began would change what it measures.
---@return table[] those opened since the last call
local function checked_files()
  local opened = used_files.pending
  used_files.pending = {}
  for _, used in ipairs(opened) do
    local earlier = folder.recorded.files[used.name]
    if earlier and files.checksum(used.path) ~= earlier.checksum then
      native.raise("input", ("%s has changed during the run"):format(used.path))
    end
  end
  return opened
end

local is_sampling = false

---In a worker: lifts the parent's time-out until the result is closed.
---@return table?
function isolation.pause()
  if not is_sampling then return nil end
  send{}
  return setmetatable({}, {__close = function() send{begins = true} end})
end

---In a worker: calls `work`, and ends the process.
---@param work fun(begin: fun(), report: fun(index: integer, sample: sbl.Sample))
function isolation.serve(work)
  local function begin()
    is_sampling = true
    send{files = checked_files(), begins = true}
  end
  local function report(index, sample)
    is_sampling = false
    logs.collect()
    send{} -- lifts the time-out, since a large file takes a while to check
    send{files = checked_files(), index = index, sample = sample}
  end
  native.show_worker_output()
  logs.stop_diverting()
  host.is_catching_up = false
  local ok, fault = pcall(function()
    checked_files() -- the parent has noted these already
    send{reached = true}
    work(begin, report)
  end)
  local kind = not ok and native.error_kind(fault) or nil
  local where = kind and (fault --[[@as table]]).where
  send{done = true, fault = not ok and tostring(fault) or nil, kind = kind, where = where}
  os.exit(0)
end

---@param call sbl.Call
function isolation.check_possible(call)
  if host.in_repl then native.raise("unsupported", "isolate replays the script, so the REPL cannot use it") end
  if call.is_nested then
    native.raise("unsupported", "isolate works only in the outermost sweep or bisection; move it there")
  end
end

---@param worker sbl.Process
---@param timeout number?
---@return fun(): table|false|nil next_reply nil at the end, and false if a sample runs out of time
local function replies(worker, timeout)
  local buffer, limit = "", nil
  return function()
    while not buffer:find("\n", 1, true) do
      local chunk = worker:read(limit)
      if not chunk then return chunk end
      buffer = buffer .. chunk
    end
    local line, rest = buffer:match("^(.-)\n(.*)$")
    local reply = json.decode(line)
    buffer, limit = rest, reply.begins and timeout and timeout + GRACE_SECONDS or nil
    return reply
  end
end

---Has a worker do the task. An error there is raised here.
---@param call sbl.Call
---@param task table
---@param timeout number?
---@param report fun(index: integer, sample: sbl.Sample)
---@return sbl.Sample? failure if the worker died or had to be killed
function isolation.run(call, task, timeout, report)
  call:append("") -- the worker finds the call by its definition
  task.call, task.folder, task.source = call.recorded.id, folder.path, host.script and host.script.source
  task.journal, task.logs = table.concat(folder.unsaved), logs.shared()
  local started, reason = native.start_process(host.words, json.encode(task), {worker = true})
  if not started then native.raise("io", "cannot start an isolated process: " .. reason) end
  local worker <close> = assert(started)
  local values, reached = {device = native.device_label()}, false
  for reply in replies(worker, timeout) do
    if not reply then
      return {status = "timeout", message = ("timed out after %g s"):format(timeout), values = values}
    end
    reached = true
    for _, file in ipairs(reply.files or {}) do used_files.note(file) end
    if reply.sample then report(reply.index, reply.sample) end
    if reply.kind then
      local fault = select(2, pcall(native.raise, reply.kind, reply.fault))
      fault.where = reply.where
      error(fault)
    end
    if reply.fault then error(reply.fault, 0) end
    if reply.done then return end
  end
  local status, signal, was_asked_to_stop = worker:wait()
  if was_asked_to_stop or status == INTERRUPTED then native.interrupt() end
  local ending = status and "ended with status " .. status or "died: " .. signal
  if not reached then
    native.raise("input", ("isolate replays the script, but before it reached %s its process %s")
      :format(call.name, ending))
  end
  return {status = "error", message = "the process " .. ending, values = values}
end

return isolation
