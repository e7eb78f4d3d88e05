-- A small table of results, as a sweep of two kernels on two inputs would give.
local timed_rows = {}

function timed_rows.timings()
  return sbl.results({
    {input = "a", kernel = "x", status = "ok", seconds = 2, seconds_lo = 1.5, seconds_hi = 3},
    {input = "a", kernel = "y", status = "ok", seconds = 1, seconds_lo = 0.5, seconds_hi = 1.5},
    {input = "b", kernel = "x", status = "ok", seconds = 80, seconds_lo = 70, seconds_hi = 90},
    {input = "b", kernel = "y", status = "ok", seconds = 10, seconds_lo = 9, seconds_hi = 11},
  }, {"input", "kernel", "status", "seconds", "seconds_lo", "seconds_hi"})
end

function timed_rows.with_failure(position)
  local rows = timed_rows.timings()
  rows[position].status, rows[position].seconds = "oom", 0.001
  return rows
end

return timed_rows
