-- The thread count and the memory limit, held across a function that a replay skips. A change that
-- outlived it would make later samples depend on which earlier ones were replayed, and on their order.
local native = require("sbl.native")

---@class sbl.HeldSettings
---@field threads integer
---@field limit integer
---@field chosen_threads integer?
---@field chosen_limit integer?
local Settings = {}
Settings.__index = Settings

local chosen_threads, chosen_limit ---@type integer?, integer? by the script, and not by the machine or the command

---sbl.threads
---@param count integer?
---@return integer
function Settings.set_threads(count)
  local threads = native.threads(count)
  chosen_threads = count and threads or chosen_threads
  return threads
end

---sbl.memory.limit
---@param ... any
---@return integer
function Settings.set_memory_limit(...)
  local limit = native.memory_limit(...)
  if select("#", ...) > 0 then chosen_limit = ... and limit end
  return limit
end

---@return string
function Settings.chosen()
  return ("%s %s"):format(chosen_threads, chosen_limit)
end

---Keep the result in a <close> variable.
---@return sbl.HeldSettings
function Settings.hold()
  return setmetatable({threads = native.threads(), limit = native.memory_limit(), chosen_threads = chosen_threads,
    chosen_limit = chosen_limit}, Settings)
end

function Settings:restore()
  native.threads(self.threads)
  native.memory_limit(self.limit)
  chosen_threads, chosen_limit = self.chosen_threads, self.chosen_limit
end
Settings.__close = Settings.restore

---native.timed_call, with the settings put back afterwards.
---@param timeout number?
---@param work function
---@param ... any
---@return number wall
---@return boolean ok
---@return any ...
function Settings.timed_call(timeout, work, ...)
  local _ <close> = Settings.hold()
  return native.timed_call(timeout, work, ...)
end

return Settings
