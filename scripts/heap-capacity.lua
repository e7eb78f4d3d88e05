-- DynaSOAr's paper asks this of its nine applications. There, mallocMC fits about 35% of the wa-tor that DynaSOAr does.
local study = require("sbl.heap_study")
local options = sbl.options{
  description = "What is the largest problem that each allocator fits in a given heap?",
  {"workloads workload", study.APPLICATIONS, "the applications, or scalability"},
  {"bytes", "4MiB", "the heap"},
  {"most", 0, "the largest size to try, or 0 for one that cannot fit; a size is " .. study.SIZE_HELP},
  {"height", 0, study.HEIGHT_HELP},
  {"step", 0, "the precision, or 0 for about 1% of the largest size"},
  {"steps", -1, "of the simulation, or -1 for a few that suit each"},
  {"allocators", study.WITH_COALESCE, "the allocators; problems are relative to the first"},
}

local function largest(workload, allocator)
  local name, known = study.workload(workload)
  local too_large = sbl.bytes(options.bytes) / known.least_bytes
  if known.aspect then
    too_large = options.height > 0 and too_large / options.height or math.sqrt(too_large / known.aspect)
  end
  local step = options.step > 0 and options.step or math.ceil((options.most > 0 and options.most or too_large) / 128)
  local function problem(size)
    return {workload = name, size = size, height = options.height,
      steps = options.steps == -1 and known.peak_steps or options.steps}
  end
  local found = sbl.bisect{name = name .. " on " .. allocator, lo = step, step = step, find = "greatest",
    hi = options.most > 0 and options.most or math.ceil(too_large) + 2 * step,
    run = function(size) return study.run(allocator, options.bytes, problem(size)) end}
  local size = found.pass
  return {workload = name, allocator = allocator, status = size and "ok" or "oom", size = size, fails_at = found.fail,
    problem = size and size * (select(2, study.extent(problem(size))) or 1), unit = known.unit,
    monotone = found.monotone}
end

local rows, clauses, first = {}, {}, options.allocators[1]
for _, workload in ipairs(options.workloads) do
  local baseline, best = nil, nil
  for _, allocator in ipairs(options.allocators) do
    local row = largest(workload, allocator)
    baseline, best = baseline or row, best and (best.problem or 0) >= (row.problem or 0) and best or row
    row.relative = row.problem and baseline.problem and row.problem / baseline.problem
    rows[#rows + 1] = row
  end
  clauses[#clauses + 1] = not best.problem and "no " .. best.workload or ("%s of %s%d %s, on %s"):format(best.workload,
    best.fails_at and "" or "at least ", best.problem, best.unit, best.allocator)
end

local found = sbl.results(rows,
  {"workload", "allocator", "status", "size", "fails_at", "problem", "unit", "relative", "monotone"})
study.report{
  name = "capacity", rows = found,
  shown = found:pivot{rows = "workload", columns = "allocator", values = "problem"},
  finding = ("the most that fits in %s is %s"):format(options.bytes, table.concat(clauses, "; ")),
  plot = {kind = "bar", x = "workload", y = "relative", by = "allocator", reference = 1, size = {10, 3.8},
    ylabel = "largest problem, relative to " .. first},
}
