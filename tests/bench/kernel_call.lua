-- What a call of a script's kernel costs when it has next to nothing to do.
require("support.peers").print_machine()
local CALLS = 200000
local axpy = sbl.kernel{params = "f64 a, const f64 *x, f64 *y", each = "y[i] += a * x[i];"}
local x, y = sbl.ones(64), sbl.zeros(64)
local function call_often()
  for _ = 1, CALLS do axpy{over = 64, a = 2, x = x, y = y} end
end
local timed = sbl.time(call_often, {repeats = 5})
print(("an axpy of 64 elements: %.2f us a call; the target is at most 3"):format(timed.seconds / CALLS * 1e6))
