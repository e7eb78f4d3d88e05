-- Loops that are written in vectors, at each level that this processor has, against plain Lua.
local support = require("support")

local EXTREMES = [[
local function first_extreme(list, first, step, count, sign)
  local best = 0
  for k = 0, count - 1 do
    local x = list[first + k * step]
    if x ~= x then return k + 1 end
    if sign * x > sign * list[first + best * step] then best = k end
  end
  return best + 1
end
for number, shape in ipairs({{5, 3}, {9, 8}, {7, 17}, {6, 33}, {40, 300}, {300, 521}, {2, 4200}, {1, 140001},
  {33000, 5}}) do
  local height, width = shape[1], shape[2]
  for k, dtype in ipairs({"f64", "f32", "i32", "i64", "u8"}) do
    if height * width < 2e4 or k == number % 5 + 1 then
      local m = sbl.random(shape, {dtype = "i32", below = 200}):astype(dtype)
      for _, special in ipairs(k > 2 and {} or {0 / 0, 1 / 0, -1 / 0, 0 / 0}) do
        m:set(math.random(height), math.random(width), special)
      end
      local list = m:reshape{height * width}:totable()
      for name, sign in pairs({argmax = 1, argmin = -1}) do
        assert(m[name](m) == first_extreme(list, 1, 1, #list, sign), name)
        for i, at in ipairs(m[name](m, 2):totable()) do
          assert(at == first_extreme(list, (i - 1) * width + 1, 1, width, sign), name .. " of a row")
        end
        for j, at in ipairs(m[name](m, 1):totable()) do
          assert(at == first_extreme(list, j, width, height, sign), name .. " of a column")
        end
      end
    end
  end
end
local late = sbl.zeros(200001)
late[70000], late[199990], late[199995] = 1, 2, 2
assert(late:argmax() == 199990 and late:reshape{200001, 1}:argmax(1)[1] == 199990)
]]

local MODULO = [[
local xs, ys = {}, {}
local SPECIAL = {0.0, -0.0, 1 / 0, -1 / 0, 0 / 0, 5e-324, 1e308, -1e308, 2 ^ 53, 0.1, -0.3, 3.0}
for _, x in ipairs(SPECIAL) do
  for _, y in ipairs(SPECIAL) do xs[#xs + 1], ys[#ys + 1] = x, y end
end
for k = 1, 4000 do
  local y = (math.random() - 0.5) * 2 ^ math.random(-30, 30)
  xs[#xs + 1], ys[#ys + 1] = y * math.random(-1 << k % 58, 1 << k % 58) * (k % 3 == 0 and math.random() or 1), y
end
for i, found in ipairs((sbl.array(xs) % sbl.array(ys)):totable()) do
  local wanted = math.fmod(xs[i], ys[i])
  if wanted ~= 0 and (wanted < 0) ~= (ys[i] < 0) then wanted = wanted + ys[i] end
  assert(found ~= found and wanted ~= wanted or found == wanted and 1 / found == 1 / wanted, i)
end
]]

-- From the fourth product on, these arrays keep the layouts of `diagonals`, `sell` and `tiled`.
local REPEATED_PRODUCTS = [[
for _, name in ipairs({"grid:130", "road:150", "web:15"}) do
  for dtype, rtol in pairs({f32 = 1e-5, f64 = 1e-13}) do
    local a = sbl.sparse.load(name, {dtype = dtype})
    local x, bytes = sbl.random({#a}, {dtype = dtype}), a.bytes
    local first, transposed = sbl.dot(a, x), sbl.spmv(a:transpose(), x, {kernel = "reference"}).output
    assert(sbl.allclose(first, sbl.spmv(a, x, {kernel = "reference"}).output, {rtol = rtol}), name)
    for _ = 1, 4 do assert(sbl.allclose(sbl.dot(a, x), first, {rtol = 0}), name .. " changes its bits") end
    assert(sbl.allclose(sbl.dot(a, x * 2), first * 2, {rtol = 0}), name)
    assert((a.bytes > 1.3 * bytes) == (name ~= "web:15"), name .. " keeps the wrong layout")
    bytes = a.bytes
    for _ = 1, 3 do
      assert(sbl.allclose(sbl.dot(a, x, {transpose_a = true}), transposed, {rtol = rtol}), name)
      assert(sbl.allclose(sbl.dot(x, a), transposed, {rtol = rtol}), name)
    end
    assert(a.bytes > bytes + a.nnz * 8, name .. " keeps no transpose")
  end
end
local a = sbl.sparse.load("grid:130")
local x = sbl.ones(#a)
sbl.memory.peak(function() end)
sbl.memory.limit(sbl.memory.live() + a.bytes // 2)
for _ = 1, 6 do assert(sbl.allclose(sbl.dot(a, x), a:sum(2)), "a product with no room for a layout") end
]]

-- Rows of one pattern come in threes, as a mesh's do. The narrow matrices are too large for the cache.
local MESHES = [[
for dtype, rtol in pairs({f32 = 1e-5, f64 = 1e-13}) do
  local nodes = sbl.sparse.random{shape = {60, 180}, density = 0.06, dtype = dtype}
  local pattern = nodes:take((sbl.arange(180) + 2) // 3)
  local mesh = pattern:with_values(sbl.random({pattern.nnz}, {dtype = dtype}))
  for _, width in ipairs({40, 3000}) do
    local right = sbl.sparse.random{shape = {180, width}, density = 0.05, dtype = dtype}
    local expected = sbl.spgemm(mesh, right, {kernel = "reference"}).output
    for _, kernel in ipairs({"dense", "hash"}) do
      local found = sbl.spgemm(mesh, right, {kernel = kernel}).output
      assert(found.nnz == expected.nnz and sbl.allclose(found, expected, {rtol = rtol}), kernel)
    end
  end
  local wide = sbl.sparse.random{shape = {9, 70001}, density = 0.005, dtype = dtype}
  for _, width in ipairs({2, 3, 8, 15}) do
    local b = sbl.random({70001, width}, {dtype = dtype})
    assert(sbl.allclose(sbl.dot(wide, b), sbl.spmm(wide, b, {kernel = "reference"}).output, {rtol = rtol}), width)
  end
end
]]

-- `verify` compares with a serial run in f64.
local NBODY = [[
for _, place in ipairs({"soa", "aos", sbl.heap{allocator = "slab", bytes = "1MiB"}}) do
  assert(sbl.workloads.nbody(place, {bodies = 139, steps = 2, verify = true}).error < 1e-3)
end
]]

local SCRIPTS = {["argmin and argmax find the first extreme or NaN"] = EXTREMES, ["% is exact"] = MODULO,
  ["a repeated product keeps a layout, and its result"] = REPEATED_PRODUCTS,
  ["products of meshes, and by narrow matrices, agree with the reference"] = MESHES,
  ["nbody's forces are right in both layouts"] = NBODY}

for _, level in ipairs({"portable", "avx2", "avx512"}) do
  describe("with " .. level .. " vectors", function()
    local function run(script)
      return support.shell(('SBL_SIMD=%s "$SBL" -e %s'):format(level, support.quote(script)))
    end
    local where_present = run("sbl.info()").err:find("does not have") and pending or it
    for name, script in pairs(SCRIPTS) do
      where_present(name, function()
        local ran = run(script .. "print('done')")
        assert.equal("done\n", ran.out, ran.err)
      end)
    end
  end)
end
