-- It takes Spatter 2's command lines, such as: sbl spatter -pUNIFORM:8:1 -l16777216, or -f suite.json
local study = require("sbl.study")
for i, word in ipairs(arg) do -- Spatter's -s may come with no seed
  if (word == "-s" or word == "--random") and not tonumber(arg[i + 1]) then
    arg[i] = "--random=-1" -- luacheck: ignore
  end
end
local flags = sbl.options{
  description = "Time gathers and scatters, with the flags, the suites and the columns of Spatter.",
  {"file f", "", "a JSON suite, for which the other flags are defaults"},
  {"kernel k", "gather", "gather, scatter, gs, multigather or multiscatter"},
  {"pattern p", "", "offsets with commas, UNIFORM:n:stride, MS1:n:positions:gaps, LAPLACIAN:... or RANDOM:n:range"},
  {"pattern_gather g", "", "of gs and multigather"}, {"pattern_scatter u", "", "of gs and multiscatter"},
  {"delta d", 8, "between steps"}, {"delta_gather x", 8, "of gs"}, {"delta_scatter y", 8, "of gs"},
  {"count l", 1024, "steps"}, {"wrap w", 1, "rows of the dense buffer"}, {"runs r", 10, "of which the best counts"},
  {"pattern_size j", 0, "truncate the patterns"}, {"boundary e", 0, "take the offsets modulo this"},
  {"compress c", false, "renumber the pages in order of first use"}, {"name n", "", "of the config"},
  {"backend b", "", "serial, openmp or cuda"}, {"omp_threads t", 0, "threads, or 0 for the run's"},
  {"local_work_size z", 1024, "a GPU's block"}, {"random s", -1, "the seed of RANDOM, or -1 for the run's"},
  {"atomic_writes", false, "make scatters atomic"}, {"dense_buffers", false, "always so: one for each thread"},
  {"verbosity v", 1, "passed over"}, {"aggregate a", false, "always so: the best run counts"},
  {"verify", false, "check each result"},
}

local backend = flags.backend:lower()
local device = ({serial = "cpu", openmp = "cpu", cuda = "cuda"})[backend]
if backend ~= "" then sbl.use_device((assert(device, "-b is serial, openmp or cuda"))) end
if backend == "serial" or flags.omp_threads ~= 0 then sbl.threads(backend == "serial" and 1 or flags.omp_threads) end

local given = {nruns = flags.runs, seed = flags.random}
for key in ([[kernel pattern pattern_gather pattern_scatter delta delta_gather delta_scatter count wrap pattern_size
  boundary compress name local_work_size verify]]):gmatch("%S+") do
  given[key] = flags[key] ~= "" and flags[key] or nil
end
assert(flags.file ~= "" or given.pattern or given.pattern_gather, "give a pattern with -p, or a suite with -f")
local configs = flags.file ~= "" and sbl.spatter.load(flags.file, given) or {given}

local measured = sbl.sweep{
  axes = {{config = sbl.range(0, #configs - 1)}}, shuffle = false,
  run = function(p)
    local config = configs[p.config + 1]
    if flags.atomic_writes then config.atomic = not config.kernel:lower():find("gather") end
    local result = sbl.spatter.run(config) --[[@as table]]
    result.kernel = config.kernel:lower()
    return result
  end,
}

print(("%-15s%-15s%-15s%-15s"):format("config", "bytes", "time(s)", "bw(MB/s)"))
for _, row in ipairs(measured) do
  print(row.status == "ok" and ("%-15d%-15d%-15g%-15g"):format(row.config, row.bytes, row.seconds,
    row.bandwidth / 1e6) or
    ("%-15d%s"):format(row.config, row.message))
end
study.save{name = "spatter", rows = measured, plot = {kind = "bar", x = "config", y = "bandwidth"}}
for _, row in ipairs(measured) do assert(row.status == "ok", ("config %d did not run"):format(row.config)) end
