-- The numbers of a box plot: quartiles, and whiskers to the last values within 1.5 boxes of the box (Tukey, 1977).

---@param sorted number[]
---@param share number
---@return number
local function quantile(sorted, share)
  local place = 1 + (#sorted - 1) * share
  local below = math.floor(place)
  return sorted[below] + (place - below) * (sorted[math.ceil(place)] - sorted[below])
end

---Gives a mark its median as `value`, and its whiskers as `lo` and `hi`.
---@param mark sbl.Mark
---@param values number[] which it sorts
return function(mark, values)
  table.sort(values)
  local q1, q3 = quantile(values, 0.25), quantile(values, 0.75)
  local lo, hi, outliers = q1, q3, {}
  for _, value in ipairs(values) do
    if value < q1 - 1.5 * (q3 - q1) or value > q3 + 1.5 * (q3 - q1) then
      outliers[#outliers + 1] = value
    else
      lo, hi = math.min(lo, value), math.max(hi, value)
    end
  end
  mark.value, mark.lo, mark.hi, mark.status = quantile(values, 0.5), lo, hi, nil
  mark.box = {q1 = q1, q3 = q3, outliers = outliers, count = #values}
end
