-- MTTKRP on all modes, in f64, beside SPLATT and ALTO.
local peers = require("support.peers")

local SHAPES = #arg > 0 and arg or {"12092x9184x28818", "183x24x1140x1717", "1000000x1200000x900000"}
local RANKS, ITERATIONS, TARGETS = {16, 32}, 5, {splatt = 3, alto = 1.25}

-- The peers get huge pages too: this setting makes glibc's malloc ask for them.
local function run(...) return peers.run("env", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1", ...) end

-- cpd64 crashes in about one run of six, so it has several tries. A failed one prints no time.
local function run_alto(files, rank, flag)
  return run("sh", "-c", 'for try in 1 2 3 4 5 6; do cpd64 "$@" 2>&1 && exit; done; false', "sh",
    "-b", files.binary, "-r", rank, "-m", ITERATIONS, flag, "-t", -1)
end

-- They draw their own factors, so SPLATT's fit is checked only roughly, and ALTO by its own test.
local PEERS = {
  splatt = {program = "splatt", time = function(files, rank, fit)
    local output = run("splatt", "cpd", files.text, "-r", rank, "-i", ITERATIONS, "--tol", 0, "--seed", 1, "-v",
      "--nowrite", "-t", sbl.threads())
    peers.agree(fit, tonumber(output:match("Final fit: (%S+)")), 0.3, "SPLATT's fit")
    return tonumber(output:match("MTTKRP%s+([%d.]+)s")) / ITERATIONS
  end},
  alto = {program = "cpd64", time = function(files, rank)
    local verdicts = run_alto(files, rank, "-c")
    assert(verdicts:find("is correct") and not verdicts:find("incorrect"), "ALTO fails its own check")
    local output = run_alto(files, rank, "-p")
    return tonumber(output:match("ALTO runtime:%s*(%S+)")) / ITERATIONS
  end},
}

local names, log_ratios = {}, {}
peers.print_machine()
for _, name in ipairs({"splatt", "alto"}) do
  if peers.on_path(PEERS[name].program) then
    names[#names + 1], log_ratios[name] = name, {}
  else
    print(("%s is left out: %s is not on PATH"):format(name, PEERS[name].program))
  end
end

for _, shape in ipairs(SHAPES) do
  local tensor <close> = sbl.tensor.load("zipf:" .. shape .. ":5e6")
  local text <close>, binary = peers.temporary("bench.tns"), peers.temporary("bench.bin")
  local _ <close> = binary
  -- SPLATT reads no header, so the text is of the tensor as far as its indices reach.
  local indices = {}
  for mode = 1, tensor.order do indices[mode] = tensor:indices(mode) end
  local files = {text = sbl.tensor.coo{indices = indices, values = tensor:values()}:save(text.path),
    binary = tensor:save(binary.path)}
  for _, rank in ipairs(RANKS) do
    local checked = tensor:cpd{rank = rank, max_iterations = ITERATIONS, tolerance = 0, verify = true}
    local factors, outputs, ours, theirs = tensor:random_factors(rank), tensor:random_factors(rank), math.huge, {}
    for _ = 1, peers.ROUNDS do
      local seconds = 0
      for step = 0, ITERATIONS * tensor.order - 1 do
        local mode = step % tensor.order + 1
        seconds = seconds + tensor:mttkrp(factors, mode, {out = outputs[mode]}).seconds
      end
      ours = math.min(ours, seconds / ITERATIONS)
      for _, name in ipairs(names) do
        theirs[name] = math.min(theirs[name] or math.huge, PEERS[name].time(files, rank, checked.fit))
      end
    end
    print(("%s, rank %d: auto (%s) %.1f ms for all modes, %.2f bytes an entry (target 17)"):format(shape, rank,
      checked.kernel_used, ours * 1e3, tensor.bytes / tensor.nnz))
    for _, name in ipairs(names) do
      table.insert(log_ratios[name], math.log(theirs[name] / ours))
      print(("  %.2f times %s (%.1f ms)"):format(theirs[name] / ours, name, theirs[name] * 1e3))
    end
    io.flush()
  end
end
for _, name in ipairs(names) do
  print(("geometric mean: %.2f times %s; the target is %g"):format(math.exp(sbl.array(log_ratios[name]):mean()), name,
    TARGETS[name]))
end
