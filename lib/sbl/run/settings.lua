-- The thread count and the memory limit, held across a function that a replay skips. A change that
-- outlived it would make later samples depend on which earlier ones were replayed, and on their order.
local native = require("sbl.native")

---@class sbl.HeldSettings
---@field threads integer
---@field limit integer
local Settings = {}

---Keep the result in a <close> variable.
---@return sbl.HeldSettings
function Settings.hold()
  return setmetatable({threads = native.threads(), limit = native.memory_limit()}, Settings)
end

function Settings:__close()
  native.threads(self.threads)
  native.memory_limit(self.limit)
end

---native.timed_call, with the settings put back afterwards.
---@param timeout number?
---@param work function
---@param ... any
---@return number wall
---@return boolean ok
---@return any returned or the error
function Settings.timed_call(timeout, work, ...)
  local _ <close> = Settings.hold()
  return native.timed_call(timeout, work, ...)
end

return Settings
