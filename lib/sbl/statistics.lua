-- Summaries of timings that assume nothing about their distribution.
local statistics = {}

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

return statistics
