-- Every export obeys an argument or refuses it.
local runs = require("runs")
local support = require("support")

local it_compiles = runs.can_compile() and it or pending

describe("an export", function()
  it_compiles("refuses an argument too many, and an unknown key in any table", function()
    local project = runs.project [[
      local native, reference = require("sbl.native"), require("sbl.reference")
      require("sbl.host").script, print = nil, function() end
      local TAKES_ANY_KEY = {help = true, ["Array:set"] = true}
      local function arguments_of(entry, owner, key)
        local work, arguments = owner[key], nil
        local function keep(...)
          arguments = table.pack(...)
          error(entry)
        end
        owner[key] = keep
        assert(select(2, pcall(load(entry.example))) == entry, entry.name)
        owner[key] = work
        return arguments
      end
      local tried = 0
      for _, entry in ipairs(reference.functions_of("")) do
        local owner, key, is_method = reference.place_of(entry)
        local count = #entry.params + (is_method and 1 or 0)
        local function must_refuse(position, change)
          local arguments = arguments_of(entry, owner, key)
          local value = change(arguments[position])
          if value == nil then return end
          arguments[position], tried = value, tried + 1
          local ok, fault = pcall(owner[key], table.unpack(arguments, 1, math.max(position, arguments.n)))
          if ok or native.error_kind(fault) ~= "argument" then io.write(entry.name, " ignores ", position, "\n") end
        end
        must_refuse(entry.name == "Array:set" and 5 or count + 1, function() return 1 end)
        for position = 1, TAKES_ANY_KEY[entry.name] and 0 or count do
          must_refuse(position, function(value)
            if value ~= nil and (type(value) ~= "table" or getmetatable(value)) then return nil end
            value = value or {}
            value.unheard_of = {}
            return value
          end)
        end
      end
      io.write(tried > 150 and "" or tried)]]
    assert.equal("", project.output("x.lua"))
  end)

  it("refuses an option that would have no effect", function()
    local edges = support.file("e.txt", "1 2\n")
    local matrix = support.file("m.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n")
    local tensor, rows = sbl.tensor.load("zipf:4x4x4:9"), sbl.results{{x = 1, y = 2}}
    for wanted, call in pairs{
      ["always undirected"] = {sbl.graph.load, "kron:4", {undirected = false}},
      ["header has no effect"] = {sbl.graph.load, "kron:4", {header = true}},
      ["header is for edge lists"] = {sbl.graph.load, matrix, {header = true}},
      ["seed has no effect on a file"] = {sbl.graph.load, edges, {seed = 2}},
      ["columns has no effect"] = {sbl.sparse.load, "grid:2", {columns = 9}},
      ["seed has no effect on a start"] = {tensor.cpd, tensor, {init = tensor:random_factors(2), seed = 2}},
      ['has the key "dtype"'] = {sbl.zeros, {3, dtype = "f32"}},
      ["inherited"] = {sbl.zeros, 3, setmetatable({}, {__index = {dtype = "f32"}})},
      ["max has no effect"] = {rows.normalize, rows, {column = "y", baseline = {x = 1}, max = true}},
      ["logx has no effect"] = {rows.plot, rows, {kind = "bar", x = "x", y = "y", logx = true}},
      ["given twice"] = {sbl.compare, {{a = print}, {b = print}, repeats = 1}, {repeats = 2}},
      ["Tensor:norm() takes no more"] = {tensor.norm, tensor, 1},
    } do
      support.raises("argument", wanted, table.unpack(call))
    end
  end)
end)
