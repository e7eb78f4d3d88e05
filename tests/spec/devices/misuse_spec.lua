local runs = require("runs")
local support = require("support")

local it = runs.can_compile() and it or pending -- luacheck: ignore

-- SBL_TEST_LONG makes it a hundred times as long.
it("no wrong argument crashes sbl, and each raises an error of sbl's own", function()
  local rounds = (support.is_emulated and 8 or 60) * (os.getenv("SBL_TEST_LONG") and 100 or 1)
  local ran = support.sbl("--quiet", support.root .. "/tests/support/misuse.lua", rounds)
  assert.equal(0, ran.status, ran.err)
  local calls, faults = ran.out:match("\ncalls: (%d+)\n(.*)$")
  assert.equal("", faults)
  assert.is_true(tonumber(calls) > 100 * rounds)
end)
