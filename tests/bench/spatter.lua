-- Spatter's CPU suites beside Spatter itself, and a gather of stride 1 beside the read ceiling.
local peers = require("support.peers")

peers.print_machine()
local gather, ceiling = 0, 0
for _ = 1, peers.ROUNDS do
  gather = math.max(gather, sbl.spatter.run{pattern = "UNIFORM:8:1:NR", count = 2 ^ 24, verify = true}.bandwidth)
  ceiling = math.max(ceiling, sbl.bandwidth{kind = "read", bytes = "1GiB"}.bandwidth)
end
print(("a gather of stride 1: %.1f GB/s, %.0f%% of the read ceiling (%.1f GB/s); the target is 90"):format(gather / 1e9,
  100 * gather / ceiling, ceiling / 1e9))

local data = os.getenv("SBL_TEST_DATA")
if not (data and peers.on_path("spatter")) then
  return print("Spatter is left out: it needs spatter on PATH, and SBL_TEST_DATA")
end

-- Spatter gets huge pages too: this setting makes glibc's malloc ask for them.
for _, name in ipairs(#arg > 0 and arg or {"cpu-stream", "cpu-ustride", "amg", "lulesh"}) do
  local path = ("%s/spatter/%s.json"):format(data, name)
  local configs, ours, theirs = sbl.spatter.load(path), {}, {}
  for round = 1, peers.ROUNDS do
    local output = peers.run("env", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1", "spatter", "-b", "openmp", "-t",
      sbl.threads(),
      "--dense-buffers", "-f", path)
    for number, config in ipairs(configs) do
      config.verify = round == 1
      local result = sbl.spatter.run(config)
      local bytes, seconds = output:match(("\n%d%%s+(%%d+)%%s+(%%S+)"):format(number - 1))
      peers.agree(result.bytes, tonumber(bytes), 0, "the bytes")
      ours[number] = math.min(ours[number] or math.huge, result.seconds)
      theirs[number] = math.min(theirs[number] or math.huge, tonumber(seconds))
    end
  end
  local ratios, logs = sbl.array(theirs) / sbl.array(ours), 0
  for _, ratio in ipairs(ratios) do logs = logs + math.log(ratio) end
  print(("%s: %.2f times Spatter by the geometric mean of %d configs, from %.2f to %.2f; the target is 1"):format(name,
    math.exp(logs / #ratios), #ratios, ratios:min(), ratios:max()))
  io.flush()
end
