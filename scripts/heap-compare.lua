-- In DynaSOAr's paper, nbody takes 62 s with it, 88 s on plain SOA arrays, 185 s on plain AOS ones and
-- 149 to 194 s with other allocators, on a Titan Xp. That problem is --bodies 20000 --nbody-steps 3000.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "How long do DynaSOAr's nine applications take on each allocator, and nbody on plain arrays?",
  {"workloads workload", study.APPLICATIONS, "the applications"},
  {"allocators", study.ALLOCATORS, "the allocators, or soa+defragment; times are relative to the first"},
  {"bytes", "auto", "the heap; auto is ample for the largest problem, since a do-all's time grows with the heap"},
  {"scale", 1.0, "multiplies each default problem's bodies, joints, crossings or cells"},
  {"bodies", 0, "of nbody, collision and barnes_hut, or 0 for the default"},
  {"width", 0, "of a grid, or 0 for the default"},
  {"height", 0, study.HEIGHT_HELP},
  {"steps", -1, "of each, or -1 for the default"},
  {"nbody_steps", -1, "in place of --steps"},
  {"wator_steps", -1, "in place of --steps"},
  study.repeats(),
}

assert(options.scale > 0, "--scale must be above 0")
local names, problems, ample = {}, {}, 8 * study.MIB
for i, workload in ipairs(options.workloads) do
  local name, known = study.workload(workload)
  local size = known.aspect and options.width or known.unit == "bodies" and options.bodies or 0
  local steps = ({nbody = options.nbody_steps, wator = options.wator_steps})[name] or -1
  names[i], problems[name] = name, {workload = name, height = options.height,
    steps = steps ~= -1 and steps or options.steps,
    size = size ~= 0 and size or math.ceil(known.size * options.scale ^ (known.aspect and 0.5 or 1))}
  local width, height = study.extent(problems[name])
  ample = math.max(ample, 6 * known.least_bytes * width * (height or 1))
end
local bytes = options.bytes == "auto" and ample or options.bytes
local first = options.allocators[1]
local with_baselines = table.move({"plain-soa", "plain-aos"}, 1, 2, #options.allocators + 1,
  table.move(options.allocators, 1, #options.allocators, 1, {}))

local measured = study.sweep{
  axes = {{workload = names}, {allocator = with_baselines}}, repeats = options.repeats,
  within = "workload",
  where = function(p) return p.workload == "nbody" or not p.allocator:find("^plain") end,
  run = function(p) return study.run(p.allocator, bytes, problems[p.workload]) end,
}:normalize{column = "seconds", within = "workload", baseline = {allocator = first}, as = "relative"}

local clauses = {}
for i, name in ipairs(names) do
  local others = measured:filter(function(row)
    return row.workload == name and row.allocator ~= first and row.relative
  end):sort("relative")
  local function case(row) return ("%.2f on %s"):format(row.relative, row.allocator) end
  clauses[i] = name .. " takes " .. (others[2] and ("from %s to %s"):format(case(others[1]), case(others[#others])) or
    others[1] and case(others[1]) or "no time that can be compared")
end
study.report{
  name = "compare", rows = measured,
  shown = measured:pivot{rows = "workload", columns = "allocator", values = "seconds"},
  finding = ("relative to %s, %s"):format(first, table.concat(clauses, "; ")),
  plot = {kind = "bar", x = "workload", y = "relative", by = "allocator", ylabel = "time relative to " .. first,
    reference = 1, size = {10, 3.8}},
}
