local runs = require("runs")
local support = require("support")

for _, recipe in ipairs({
  {"pagerank-methods", "methods", "", 3},
  {"pagerank-dynamic", "dynamic", "--fractions 0.01,0.2", 6},
  {"graph-reordering", "reordering", "--shuffle", 4},
  {"bfs-switch-point", "switch-point", "--alphas 1,15 --betas 2,18", 4},
  {"sssp-delta", "delta", "--deltas 0.1,10", 2},
}) do
  local name, stem, words, cases = table.unpack(recipe)
  it(name .. " ends with a table and a finding, and replays", function()
    local project = runs.project("")
    local command = ("--out run %s web:4 road:4 --repeats 2 %s"):format(name, words)
    local out = project.output(command)
    support.contains(out, project.read("run/finding.txt"))
    local measured = sbl.results.load(("%s/run/%s.csv"):format(project.folder, stem))
    assert.equal(2 * cases, #measured)
    for _, row in ipairs(measured) do assert.same({"ok", true}, {row.status, row.error < 1e-5}, tostring(row)) end
    if runs.has_program("gnuplot") then support.contains(project.read("run/" .. stem .. ".svg"), "</svg>") end
    assert.equal(out, project.output("--device cpu --resume " .. command))
  end)
end
