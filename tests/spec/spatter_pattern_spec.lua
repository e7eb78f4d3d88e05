local pattern = require("sbl.spatter.pattern")
local support = require("support")

describe("a pattern", function()
  it("expands from each form", function()
    for text, expected in pairs({["uniform:3:2:nr"] = {{0, 2, 4}, 6}, ["UNIFORM:2:5:0"] = {{0, 5}, 0},
      ["MS1:5:3,1:10,4"] = {{0, 4, 5, 15, 16}, 8}, ["LAPLACIAN:2:1:10"] = {{0, 9, 10, 11, 20}, 1},
        [" 7, 0 ,7"] = {{7, 0, 7}, 8},
      ["[1,2]"] = {{1, 2}, 8}}) do
      assert.same(expected, {sbl.spatter.pattern(text)})
    end
    local drawn = sbl.spatter.pattern("RANDOM:200:5")
    assert.same({200, 0, 4}, {#drawn, math.min(table.unpack(drawn)), math.max(table.unpack(drawn))})
    assert.same(drawn, (sbl.spatter.pattern("RANDOM:200:5", {seed = 1})))
    assert.not_same(drawn, (sbl.spatter.pattern("RANDOM:200:5", {seed = 2})))
  end)

  it("is truncated, then bounded, then compressed", function()
    assert.same({0, 512 + 3, 1, 1024 + 5}, pattern.transform({5120, 10000 + 1027, 5121, 5, 9},
      {pattern_size = 4, boundary = 10000, compress = true}))
  end)

  it("has its own delta, which overrides the key", function()
    assert.equal(8 * (1 + 3 * 9 + 1), sbl.spatter.run{pattern = "UNIFORM:2:1:3", delta = 100, count = 10}.source_bytes)
  end)

  it("is quoted when it is bad", function()
    for text, cause in pairs({[""] = "whole number", ["1,,2"] = "whole number", ["-1"] = "not negative",
      ["1.5"] = "whole number",
      UNIFORM = "followed by numbers", ["UNIFORM:0:1"] = "at least 1", ["UNIFORM:8:1:2:3"] = "the form is",
        ["STRIDE:1:1"] = "the forms are",
      ["MS1:4:4:1"] = "not below n", ["MS1:4:1,2,3:1,2"] = "one gap", ["MS1:4:0:0"] = "-1",
        ["LAPLACIAN:9:1:1000"] = "overflow",
      ["UNIFORM:99999999:1"] = "2^24", ["99999999999999999999"] = "overflow"}) do
      support.contains(support.raises("argument", cause, sbl.spatter.pattern, text), '"' .. text .. '"')
    end
  end)
end)

describe("a suite", function()
  local function load(text) return sbl.spatter.load(support.file("suite.json", text)) end

  it("has its keys with underscores, however it was saved", function()
    assert.same({{pattern = {1}, local_work_size = 32}},
      load('\u{FEFF}[\r\n{"pattern": [1], "local-work-size": 32}]\r\n'))
    assert.equal(1, #load('{"pattern": "1,2"}'))
  end)

  it("is refused with the config and the cause", function()
    for text, cause in pairs({
      ['[{"pattern": [1]}, {"name": "b", "patern": [1]}]'] = 'config 1 ("b")',
        ['[{"pattern": [1], "cuont": 1}]'] = "did you mean",
      ['[{"pattern": "MS1:8"}]'] = 'config 0: bad pattern "MS1:8"', ['[{"pattern": [1, null, 2]}]'] = "offset 2",
      ['[{"kernel": "gs", "pattern-gather": [1], "pattern-scatter": [1, 2]}]'] = "has 1 offsets, but",
      ['[{"kernel": "multigather", "pattern": [1], "pattern-gather": [1]}]'] = "has only 1",
        ['[{"pattern": [1], "count": 0}]'] = "count",
      ['[{"pattern": [1]}, null]'] = "config 1", ["[]"] = "one or more", ['[\n{"pattern": [1}]'] = "line 2",
      ["<!DOCTYPE html>"] = "web page", ['[{"pattern": [1], "pattern-size": 1, "pattern_size": 2}]'] = "twice",
    }) do
      support.contains(support.raises("input", cause, load, text), "suite.json")
    end
  end)
end)

describe("a suite", function()
  it("that is not JSON is refused at its line", function()
    for _, config in ipairs({'{"pattern":[0,1 6]}', '{"count":1,000}', '{"count" 5}', '{"pattern":[0:7]}',
      '{"pattern":[0,,1]}', '{"pattern":[0]} {"pattern":[1]}', '{count:5}'}) do
      support.raises("input", "s.json:2: this is not JSON", sbl.spatter.load,
        support.file("s.json", "[\n" .. config .. "]"))
    end
  end)

  it("may have comments, escapes and a last comma", function()
    local suite = sbl.spatter.load(support.file("s.json",
      '[ // a: b\n{"name":"a\\"]\\\\", /* 1 2 */ "pattern":[0,1,],},]'))
    assert.same({name = 'a"]\\', pattern = {0, 1}}, suite[1])
  end)

  it("takes no pattern's defaults into a config with sparsity", function()
    local suite = sbl.spatter.load(support.file("s.json", '[{"sparsity":2,"length":10}]'), {delta = 8, nruns = 2})
    assert.same({sparsity = 2, length = 10, nruns = 2}, suite[1])
  end)
end)

it("a ceiling is never measured within the caches", function()
  sbl.memory.limit("1MB")
  finally(function() sbl.memory.limit(nil) end)
  support.raises("oom", "out of memory", sbl.bandwidth)
end)
