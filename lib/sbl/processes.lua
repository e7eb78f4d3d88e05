-- Running another program to its end.
local native = require("sbl.native")

local processes = {}

---@param words string[]
---@param input string?
---@param options sbl.ProcessOptions?
---@return integer|false|nil status false if a signal ended it, and nil if it did not start
---@return string messages its standard error, or else the reason
---@return string output
function processes.run(words, input, options)
  local started, reason = native.start_process(words, input or "", options or {})
  if not started then return nil, reason --[[@as string]], "" end
  local process <close>, parts = started, {}
  for chunk in function() return process:read() end do parts[#parts + 1] = chunk end
  local status, messages = process:wait()
  return status or false, messages, table.concat(parts)
end

return processes
