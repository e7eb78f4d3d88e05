local reference = require("sbl.reference")
local runs = require("runs")
local support = require("support")

local has_tools = runs.has_program("cc") and runs.has_program("gnuplot") and it or pending

-- Runs the example of each function, and holds what that takes and gives against its annotations.
local CHECK = [=[
local reference = require("sbl.reference")
local function names_of(class)
  local names = {}
  for _, field in ipairs(reference.all_fields(class)) do names[field.name] = true end
  return names
end
local function check_options(entry, work, arguments, position)
  local known = names_of(reference.table_class(entry.params[position]))
  if not next(known) or known["[integer]"] then return end
  local changed = table.move(arguments, 1, #entry.params, 1, {})
  changed[position] = {no_such_option = 1}
  local listed = select(2, pcall(work, table.unpack(changed, 1, #entry.params))):match("choose from (.*)%)")
  for name in listed:gmatch("[^ ,]+") do known[name] = assert(known[name], entry.name .. " omits " .. name) and nil end
  assert(not next(known), entry.name .. " has no option " .. tostring(next(known)))
end
for _, entry in ipairs(reference.functions_of("")) do
  local owner, key, is_method = reference.place_of(entry)
  local work, was_called = owner[key], false
  owner[key] = function(...)
    local object = ...
    local bound = is_method and function(...) return work(object, ...) end or work
    local arguments, given = {select(is_method and 2 or 1, ...)}, table.pack(work(...))
    for position in ipairs(was_called and {} or entry.params) do check_options(entry, bound, arguments, position) end
    local fields = names_of(entry.returns[1] and reference.table_class(entry.returns[1]))
    for name in pairs(next(fields) and type(given[1]) == "table" and given[1] or {}) do
      assert(fields[name], entry.name .. " gives " .. name .. ", which is not described")
    end
    was_called = true
    return table.unpack(given, 1, given.n)
  end
  assert(load(assert(entry.example, entry.name), "=" .. entry.name))()
  assert(was_called, entry.name .. " is not in its own example")
  owner[key] = work
end
]=]

describe("the reference", function()
  it("describes all that is exported, and nothing else", function()
    local exported = reference.exported()
    for name, value in pairs(exported) do
      assert.is_true(type(value) == "table" or reference.by_name[name] ~= nil, name .. " is not in lib/api")
    end
    for _, entry in ipairs(reference.functions_of("")) do
      assert.is_true(exported[entry.name] ~= nil and entry.text ~= "", entry.name)
    end
  end)

  has_tools("has an example of each function, whose options and results are as it says", function()
    support.contains(runs.project(CHECK).output("x.lua"), "Example:")
  end)

  it("is what docs/api.md holds; `make docs` writes that", function()
    assert.is_true(require("sbl.reference.markdown")() == support.read(support.root .. "/docs/api.md"))
  end)

  it("answers help with a function, an object, a table or a name", function()
    for topic, wanted in pairs({["sbl.sweep"] = "keep_going", ["sbl.zeros{1}"] = "Array:tostype",
      ["sbl.graph"] = "sbl.graph.from",
      ["sbl.results{}.best"] = "max", ["'cpd'"] = "Tensor:cpd(options)", [""] = "sbl.bisect"}) do
      support.contains(support.sbl("-e", ("help(%s)"):format(topic)).out, wanted)
    end
    support.contains(support.sbl("help", "swep").err, "did you mean sweep?")
  end)
end)

describe("the docs", function()
  local pages = {"README.md"}
  for _, name in ipairs(require("sbl.native").list_folder(support.root .. "/docs")) do
    pages[#pages + 1] = name:find("%.md$") and "docs/" .. name or nil
  end
  table.sort(pages)

  for _, page in ipairs(pages) do
    local text, blocks = support.read(support.root .. "/" .. page), {}
    for block in text:gmatch("```lua\n(.-)```") do blocks[#blocks + 1] = block end
    if blocks[1] and page ~= "docs/api.md" then
      has_tools("have examples that run, one after another: " .. page, function()
        local project = runs.project(table.concat(blocks))
        sbl.sparse.load("grid:5"):save(project.folder .. "/roads.mtx")
        sbl.tensor.load("zipf:9x9x9:99"):save(project.folder .. "/ratings.tns")
        project.write("train.svm", "1 1:2 3:4\n")
        project.write("test.svm", "-1 2:5\n")
        project.output("x.lua kron:6")
      end)
    end

    it("have links that lead somewhere: " .. page, function()
      for target, anchor in text:gsub("```.-```", ""):gmatch("%]%(([%w_./-]*)#?([%w_-]*)%)") do
        local linked = target == "" and text or support.read(("%s/%s%s"):format(support.root, page:match(".*/") or "",
          target))
        local is_found = anchor == ""
        for heading in linked:gmatch("\n#+ ([^\n]*)") do
          is_found = is_found or heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor
        end
        assert.is_true(is_found, target .. "#" .. anchor)
      end
    end)
  end
end)
