-- Summaries of timings that assume nothing about their distribution.
local statistics = {
  -- Below this an interval supports no claim. The ranges of three samples each are apart once in 10 by chance, and
  -- those of four once in 35.
  LEAST_CONFIDENCE = 0.87,
}

---@param sorted number[]
---@return number
function statistics.median(sorted)
  local low, high = sorted[(#sorted + 1) // 2], sorted[#sorted // 2 + 1]
  return low == high and low or (low + high) / 2
end

---The interval for the median of `count` samples whose coverage is nearest to 95%. It runs from the
---kth least to the kth greatest, and misses when fewer than k samples fall on one side.
---@param count integer at least 2
---@return integer k
---@return number coverage
function statistics.median_interval(count)
  local log_term = -count * math.log(2) -- the chance of exactly k - 1 on a given side
  local k, coverage = 1, 1 - 2 ^ (1 - count)
  while k < count // 2 do
    log_term = log_term + math.log((count - k + 1) / k)
    local narrower = coverage - 2 * math.exp(log_term)
    if narrower < 0.95 and 0.95 - narrower >= math.abs(coverage - 0.95) then break end
    k, coverage = k + 1, narrower
  end
  return k, coverage
end

---The narrowest such interval that misses with a chance of at most `risk`.
---@param count integer
---@param risk number
---@return integer? k nil if there are too few samples
---@return number? coverage
function statistics.safe_interval(count, risk)
  local log_term, k, miss = -count * math.log(2), 1, 2 ^ (1 - count)
  if miss > risk then return nil end
  while true do
    log_term = log_term + math.log((count - k + 1) / k)
    if miss + 2 * math.exp(log_term) > risk then return k, 1 - miss end
    k, miss = k + 1, miss + 2 * math.exp(log_term)
  end
end

local intervals = {} ---@type table<integer, {[1]: integer, [2]: number}> by count

---Sets seconds and, with two samples or more, seconds_lo, seconds_hi and confidence.
---@param fields table
---@param sorted number[]
function statistics.set_seconds(fields, sorted)
  local count = #sorted
  fields.seconds = statistics.median(sorted)
  if count == 1 then return end
  intervals[count] = intervals[count] or {statistics.median_interval(count)}
  local k, coverage = intervals[count][1], intervals[count][2]
  fields.seconds_lo, fields.seconds_hi, fields.confidence = sorted[k], sorted[count + 1 - k], coverage
end

return statistics
