-- Summaries of timings that assume nothing about their distribution.
local statistics = {
  -- Below this an interval supports no claim. The ranges of three samples each are apart once in 10 by chance, and
  -- those of four once in 35.
  LEAST_CONFIDENCE = 0.87,
  -- The emulator's columns, which have no noise.
  IS_COUNT = {requests = true, sectors = true, lanes_per_request = true, bank_conflicts = true, atomics = true,
    fences = true},
}

---@param sorted number[]
---@return number
function statistics.median(sorted)
  local low, high = sorted[(#sorted + 1) // 2], sorted[#sorted // 2 + 1]
  return low == high and low or (low + 0.0 + high) / 2 -- integers would wrap around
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

---Sets a column to the median and, with two samples or more, its _lo and _hi, and confidence.
---@param fields table
---@param column string
---@param sorted number[]
function statistics.set_median(fields, column, sorted)
  local count = #sorted
  fields[column] = statistics.median(sorted)
  if count == 1 then return end
  intervals[count] = intervals[count] or {statistics.median_interval(count)}
  local k, coverage = intervals[count][1], intervals[count][2]
  fields[column .. "_lo"], fields[column .. "_hi"], fields.confidence = sorted[k], sorted[count + 1 - k], coverage
end

---The normal deviate that is passed with this chance (Abramowitz and Stegun, 26.2.23).
---@param tail number below a half
---@return number
function statistics.normal_quantile(tail)
  local t = math.sqrt(-2 * math.log(tail))
  return t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
end

---The same for Student's t (Gleason, 1999).
---@param tail number
---@param freedom number 3 or more
---@return number
function statistics.student_quantile(tail, freedom)
  local exponent = statistics.normal_quantile(tail) ^ 2 * (freedom - 1.5) / (freedom - 1) ^ 2
  return math.sqrt(freedom * (math.exp(exponent) - 1))
end

---@param values number[]
---@return number
function statistics.sum(values)
  local total, rough = 0, 0.0
  for i = 1, #values do total, rough = total + values[i], rough + values[i] end
  return math.abs(rough) < 2 ^ 62 and total or rough -- integers wrap around
end

---@param values number[]
---@return number
function statistics.mean(values)
  return statistics.sum(values) / #values
end

---@param values number[]
---@return number mean exact if they are all equal, and NaN if one is negative
function statistics.geomean(values)
  local logs, are_equal = 0, true
  for _, value in ipairs(values) do logs, are_equal = logs + math.log(value), are_equal and value == values[1] end
  return are_equal and logs == logs and values[1] or math.exp(logs / #values)
end

---The mean by which to rank such values: geometric if all are above 0, so that none counts for more by being larger.
---@param values number[]
---@return fun(values: number[]): number
function statistics.fair_mean(values)
  for _, value in ipairs(values) do
    if value <= 0 then return statistics.mean end
  end
  return statistics.geomean
end

return statistics
