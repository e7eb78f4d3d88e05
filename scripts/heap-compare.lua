-- In DynaSOAr's paper, nbody takes 62 s with it, 88 s on plain SOA arrays, 185 s on plain AOS ones and
-- 149 to 194 s with other allocators, on a Titan Xp. That problem is --bodies 20000 --nbody-steps 3000.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "How long do nbody and wa-tor take on each allocator, and nbody on plain arrays?",
  {"allocators", study.ALLOCATORS, "the allocators; times are relative to the first"},
  {"bytes", "256MiB", "the heap"},
  {"bodies", 8192, "of nbody"},
  {"nbody_steps", 5, "of nbody"},
  {"width", 512, "of wa-tor, with a height of 1.25 times that"},
  {"wator_steps", 80, "of wa-tor"},
  study.repeats(),
}

local problems = {
  nbody = {workload = "nbody", size = options.bodies, steps = options.nbody_steps},
  wator = {workload = "wator", size = options.width, steps = options.wator_steps},
}
local first = options.allocators[1]
local with_baselines = table.move({"plain-soa", "plain-aos"}, 1, 2, #options.allocators + 1,
  table.move(options.allocators, 1, #options.allocators, 1, {}))

local measured = study.sweep{
  axes = {{workload = {"nbody", "wator"}}, {allocator = with_baselines}}, repeats = options.repeats,
  within = "workload",
  where = function(p) return p.workload == "nbody" or not p.allocator:find("^plain") end,
  run = function(p) return study.run(p.allocator, options.bytes, problems[p.workload]) end,
}:normalize{column = "seconds", within = "workload", baseline = {allocator = first}, as = "relative"}

local clauses = {}
for i, workload in ipairs({"nbody", "wator"}) do
  local cases = measured:filter(function(row) return row.workload == workload end)
  clauses[i] = workload .. " takes " .. study.enumerate(cases:sort("relative"), function(row)
    local ratio = row.relative and ("%.2f"):format(row.relative) or "an unknown time (" .. row.status .. ")"
    return ratio .. " on " .. row.allocator
  end)
end
study.report{
  name = "compare", rows = measured,
  shown = measured:select{"workload", "allocator", "status", "seconds", "enumerate_seconds", "relative"},
  finding = ("relative to %s, %s"):format(first, table.concat(clauses, "; ")),
  plot = {kind = "bar", x = "allocator", y = "relative", by = "workload", ylabel = "time relative to " .. first,
    reference = 1, size = {7, 3.8}},
}
