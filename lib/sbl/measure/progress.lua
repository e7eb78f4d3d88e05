-- A progress bar with the time left. It is drawn on a terminal only, and between samples.
local display = require("sbl.display")
local host = require("sbl.host")
local native = require("sbl.native")

---@class sbl.Progress
---@field label string
---@field total integer steps, which may be revised
---@field done integer
---@field measured integer the steps done that were not skipped
---@field started number
---@field drawn number?
---@field is_shown boolean
local Progress = {}
Progress.__index = Progress

local WIDTH = 24
local REDRAW_SECONDS = 0.1
local CLEAR_LINE = "\r\27[K"

---@param seconds number
---@return string
local function duration(seconds)
  local whole = math.ceil(seconds)
  if whole < 60 then return whole .. " s" end
  if whole < 3600 then return ("%d min %02d s"):format(whole // 60, whole % 60) end
  return ("%d h %02d min"):format(whole // 3600, whole % 3600 // 60)
end

---Keep the result in a <close> variable.
---@param call sbl.Call
---@param total integer
---@return sbl.Progress
function Progress.start(call, total)
  local is_shown = not (host.quiet or host.is_worker or call.is_nested) and native.stderr_is_terminal()
  return setmetatable({label = display.printable(call.name), total = total, done = 0, measured = 0,
    started = native.clock(), is_shown = is_shown}, Progress)
end

---Steps that cost nothing, and so say nothing of the time left.
---@param steps integer
function Progress:skip(steps)
  self.done = self.done + steps
end

---@param seconds_left number? if it is known to be no more than this
function Progress:step(seconds_left)
  self.done, self.measured = self.done + 1, self.measured + 1
  self:draw(seconds_left)
end

---For work that is no step, and takes at most this long.
---@param seconds number
function Progress:wait(seconds)
  self:draw(nil, seconds)
end

---@param seconds_left number?
---@param more_seconds number?
function Progress:draw(seconds_left, more_seconds)
  if not self.is_shown then return end
  local now = native.clock()
  if self.drawn and now - self.drawn < REDRAW_SECONDS then return end
  self.drawn = now
  local total = math.max(self.total, self.done)
  local each = (now - self.started) / math.max(self.measured, 1)
  local left = math.min(each * (total - self.done), seconds_left or math.huge) + (more_seconds or 0)
  local filled = WIDTH * self.done // total
  io.stderr:write(("%s%s [%s%s] %d/%d, %s left"):format(CLEAR_LINE, self.label, ("#"):rep(filled),
    ("."):rep(WIDTH - filled), self.done, total, duration(math.max(left, 0))))
end

function Progress:clear()
  if self.drawn then io.stderr:write(CLEAR_LINE) end
  self.drawn = nil
end
Progress.__close = Progress.clear

return Progress
