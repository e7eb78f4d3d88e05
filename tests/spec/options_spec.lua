local runs = require("runs")
local support = require("support")

describe("sbl.options", function()
  local project = runs.project [[
    local o = sbl.options{
      description = "What it does.", inputs = {default = {"kron:4"}, help = "graphs"},
      {"repeats", 5, "how many"}, {"block_sizes", {1, 2}, "sizes"}, {"rate", 0.5, "a rate"}, {"cold", false, "flush"},
    }
    print(table.concat(o.inputs, "+"), o.repeats, table.concat(o.block_sizes, "+"), o.rate, o.cold)]]

  it("gives the defaults, or values of their types", function()
    assert.equal("kron:4\t5\t1+2\t0.5\tfalse\n", project.output("x.lua"))
    assert.equal("a+b\t1000\t8+16\t0.25\ttrue\n",
      project.output("x.lua a b --repeats 1e3 --block-sizes '8, 16' --rate=.25 --cold"))
  end)

  it("has --help, and status 2 for wrong usage", function()
    local help = project.output("x.lua --help")
    support.contains(help, "What it does.")
    support.contains(help, "sizes (default: 1,2)")
    for words, wanted in pairs({["--repeats 1.5"] = "not a whole number", ["--repeat 1"] = "--repeats"}) do
      local ran = project.run("x.lua " .. words)
      assert.equal(2, ran.status)
      support.contains(ran.err, wanted)
    end
  end)
end)
