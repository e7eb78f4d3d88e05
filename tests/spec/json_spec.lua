local json = require("sbl.json")
local support = require("support")

describe("JSON", function()
  it("keeps integers exact, and apart from floats", function()
    for _, text in ipairs({"0", "-7", "2.0", "1e2", "0.1", "9007199254740993", "9223372036854775807",
      "-9223372036854775808", "9223372036854775808", "-9223372036854775809", "5e-324", "-1e999"}) do
      local wanted = tonumber(text)
      for _, value in ipairs({json.decode(text), (json.decode(json.encode(wanted)))}) do
        assert.same({wanted, math.type(wanted)}, {value, math.type(value)})
      end
    end
    local nan = json.decode(json.encode({0 / 0}))[1]
    assert.is_true(nan ~= nan)
    local from_python = json.decode("[NaN, Infinity, -Infinity]")
    assert.same({true, math.huge, -math.huge}, {from_python[1] ~= from_python[1], from_python[2], from_python[3]})
    assert.same({float = "nan", other = 1}, json.decode('{"float": "nan", "other": 1}'))
  end)

  it("reads escapes", function()
    assert.equal('é\u{1F600}\0\b\f\n\r\t"\\/', json.decode([["\u00E9\ud83d\ude00\u0000\b\f\n\r\t\"\\\/"]]))
    assert.same({nil, "half of a surrogate pair in the string at line 1, column 2"}, {json.decode([=[["a\ud83d"]]=])})
  end)

  it("is written with its keys in order, and agrees with dkjson at any width", function()
    assert.equal('{"2":[],"a":[1,2.0,"q\\""],"b":{"c":false}}',
      json.encode{b = {c = false}, a = {1, 2.0, 'q"'}, [2] = {}})
    local dkjson = require("dkjson")
    for _, width in ipairs({1, 63, 64, 65, 128, 1000}) do
      local value = {list = {}, object = {}}
      for i = 1, width do value.list[i], value.object["é\n" .. i] = {i, i / 4}, ("x"):rep(i % 300) end
      assert.same(value, (dkjson.decode(json.encode(value))))
      assert.same(value, json.decode(dkjson.encode(value)))
    end
  end)

  it("is refused wherever it is cut short", function()
    local text = [[{"a": [1.5e3, true, null, {"b": "c\"\u00e9"}], /* d */ "e": -1}]]
    assert.equal(-1, json.decode(text).e)
    for length = 0, #text - 1 do assert.is_string((select(2, json.decode(text:sub(1, length))))) end
  end)

  it("is refused with the cause and the place", function()
    local wide = {}
    for i = 1, 200 do wide["k" .. i] = i end
    for text, wanted in pairs({
      ['[1,\n "a]'] = "unterminated string at line 2, column 2",
      ['[\n{"a": 1'] = "unterminated object at line 2, column 1",
      ["[1, None]"] = "no valid JSON value at line 1, column 5",
      ["[1true]"] = "no valid JSON value at line 1, column 3",
      ['["C:\\data"]'] = "a backslash that should be doubled at line 1, column 5",
      ['[{"a": 1},\n {"a": 1, "b": 2, "a": 3}]'] = 't.json:2: the object that starts here has the key "a" twice',
      [json.encode(wide):gsub("}", ',"k1":0}')] = 'the key "k1" twice',
      ["[1]]"] = "there is more text after the first value",
      ["[1\n2]"] = 't.json:2: this is not JSON: "2]" is out of place',
      [("["):rep(100000)] = "nested too deeply",
    }) do
      support.raises("input", wanted, json.read, text, "t.json")
    end
    local cycle = {}
    cycle[1] = cycle
    support.raises("argument", "holds itself", json.encode, cycle)
  end)
end)
