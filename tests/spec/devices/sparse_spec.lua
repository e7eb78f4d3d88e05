-- Every operation on every storage type, against the same done on Lua tables.
local matrices = require("matrices")
local native = require("sbl.native")
local support = require("support")

local make, array, check = matrices.make, matrices.array, matrices.check
local STYPES = {"dense", "csr", "row_sparse"}

-- The long cases span several of a device's pieces.
local LONG = support.is_emulated and 2100 or 20000
local CASES = {
  {0, 0, "empty"}, {0, 3, "empty"}, {3, 0, "empty"}, {5, 7, "empty"}, {1, 1, "full"}, {9, 11, "full"},
  {13, 37, "scattered"}, {40, 5, "empty rows"}, {3, LONG, "one long row"}, {LONG // 3, 2, "empty rows"},
}

local function each_case(name, test)
  it(name, function()
    finally(function() native.widen_offsets() end)
    for number, case in ipairs(CASES) do
      math.randomseed(number)
      for variant, dtype in ipairs(case[1] * case[2] > 1000 and {number % 2 == 0 and "f32" or "f64"} or
        {"f32", "f64"}) do
        native.widen_offsets((number + variant) % 2 == 0 and 0 or nil)
        local function draw(rows, columns, pattern) return make(rows, columns, matrices.PATTERNS[pattern or
          case[3]]) end
        test(draw(case[1], case[2]), dtype, draw, ("%dx%d %s %s"):format(case[1], case[2], case[3], dtype))
      end
    end
  end)
end

local function map(a, change)
  return make(a.rows, a.columns, function(i, j) return change(a[i][j], i, j) end)
end

describe("arrays of each storage type", function()
  each_case("convert to each other, and between types and devices", function(a, dtype, _, what)
    for _, from in ipairs(STYPES) do
      local source = array(a, from, dtype)
      for _, to in ipairs(STYPES) do
        local converted = source:tostype(to)
        assert.equal(array(a, to, dtype).nnz, converted.nnz, what)
        check(converted, a, to, what)
      end
      check(source:astype(dtype == "f32" and "f64" or "f32"), a, from, what)
      check(source:to("cpu"), a, from, what)
    end
  end)

  each_case("add, subtract and multiply", function(a, dtype, draw, what)
    local b = draw(a.rows, a.columns, a.rows % 2 == 0 and "scattered" or nil)
    local OPERATIONS = {["+"] = function(x, y) return x + y end, ["-"] = function(x, y) return x - y end,
      ["*"] = function(x, y) return x * y end}
    for _, left in ipairs(STYPES) do
      for _, right in ipairs(STYPES) do
        local x, y = array(a, left, dtype), array(b, right, dtype)
        for sign, operate in pairs(OPERATIONS) do
          if left ~= right and left ~= "dense" and right ~= "dense" then
            support.raises("argument", 'tostype("csr")', operate, x, y)
          else
            local stype = (left == right and left) or (sign ~= "*" and "dense") or (left == "dense" and right) or left
            check(operate(x, y), map(a, function(element, i, j) return operate(element, b[i][j]) end), stype,
              ("%s: %s %s %s"):format(what, left, sign, right))
          end
        end
      end
    end
  end)

  each_case("scale, transpose, slice and retain", function(a, dtype, _, what)
    local first, last, wanted, is_wanted = a.rows // 3 + 1, a.rows - a.rows // 4, {}, {}
    for k = 1, a.rows // 2 + a.rows % 2 do
      wanted[k] = math.random(a.rows)
      is_wanted[wanted[k]] = true
    end
    for _, stype in ipairs(STYPES) do
      local x = array(a, stype, dtype)
      check(-(3 * x / 2), map(a, function(element) return -1.5 * element end), stype, what)
      check(x:transpose(), matrices.transpose(a), stype == "dense" and stype or "csr", what)
      check(x:slice(first, last), make(last - first + 1, a.columns, function(i, j) return a[first + i - 1][j] end),
        stype, what)
      check(x:slice(first, first - 1), make(0, a.columns), stype, what)
      check(x:retain(wanted), map(a, function(element, i) return is_wanted[i] and element or 0 end), stype, what)
    end
  end)

  each_case("sum, fold and compare as their dense forms", function(a, dtype, _, what)
    local function ones(rows, columns) return make(rows, columns, function() return 1 end) end
    local down, across = matrices.product(ones(1, a.rows), a), matrices.product(a, ones(a.columns, 1))
    local dense = array(a, "dense", dtype)
    for _, stype in ipairs(STYPES) do
      local x = array(a, stype, dtype)
      check(x:sum(1), down, "vector", what)
      check(x:sum{axis = 2}, across, "vector", what)
      assert.equal(matrices.product(down, ones(a.columns, 1))[1][1], x:sum(), what)
      for _, other in ipairs(STYPES) do assert.is_true(sbl.allclose(x, array(a, other, "f64"), {rtol = 0}), what) end
      if a.rows * a.columns > 0 then
        assert.same({dense:min(), dense:max(), dense:norm(1), a[a.rows][1]},
          {x:min(), x:max(), x:norm(1), x:get(a.rows, 1)}, what)
        assert.near(x:sum(), x:mean() * a.rows * a.columns, 1e-9)
        assert.is_true(sbl.allclose(x:mean(1), x:sum(1) / a.rows) and sbl.allclose(x:mean(2), x:sum(2) / a.columns))
        assert.equal(tostring(dense:histogram()), tostring(x:histogram()))
        local moved = map(a, function(element, i, j) return i + j == 2 and (element == 0 and 1 or 0) or element end)
        assert.is_false(sbl.allclose(x, array(moved, stype, dtype)) or sbl.allclose(array(moved, "csr", dtype), x))
      end
    end
  end)

  each_case("multiply", function(a, dtype, draw, what)
    local transposed, csr, dense = matrices.transpose(a), array(a, "csr", dtype), array(a, "dense", dtype)
    for _, width in ipairs(a.rows * a.columns > 1000 and {3} or {0, 1, 4, 19}) do
      local b, c = draw(a.columns, width, "empty rows"), draw(a.rows, width, "empty rows")
      local ab, atc = matrices.product(a, b), matrices.product(transposed, c)
      for _, stype in ipairs({"dense", "row_sparse", width == 1 and "vector" or nil}) do
        local is_vector = stype == "vector" and stype
        check(sbl.dot(csr, array(b, stype, dtype)), ab, is_vector or "dense", what)
        check(sbl.dot(csr, array(c, stype, dtype), {transpose_a = true}), atc, is_vector or "row_sparse", what)
      end
      for _, stype in ipairs({"dense", "csr", width == 1 and "vector" or nil}) do
        local result = stype == "vector" and stype or "dense"
        check(sbl.dot(dense, array(b, stype, dtype)), ab, result, what)
        check(sbl.dot(dense, array(c, stype, dtype), {transpose_a = true}), atc, result, what)
      end
      for _, right in ipairs(width == 1 and {csr, dense} or {}) do
        check(sbl.dot(array(c, "vector", dtype), right), atc, "vector", what)
      end
    end
  end)

  each_case("are multiplied by their transposes again and again", function(a, dtype, draw, what)
    local csr, c = array(a, "csr", dtype), draw(a.rows, 2, "full")
    local expected = matrices.product(matrices.transpose(a), c)
    for _ = 1, a.rows * a.columns > 1000 and 2 or 3 do
      check(sbl.dot(csr, array(c, "dense", dtype), {transpose_a = true}), expected, "row_sparse", what)
    end
  end)

  each_case("are multiplied by csr, and sampled, by every kernel", function(a, dtype, draw, what)
    local width = a.rows * a.columns > 1000 and 4 or 3 + a.rows * 11 % 41
    local b, u, v = draw(a.columns, width, "scattered"), draw(a.rows, width, "full"), draw(a.columns, width, "full")
    local csr, right, expected = array(a, "csr", dtype), array(b, "csr", dtype), matrices.product(a, b)
    check(sbl.dot(csr:transpose(), right, {transpose_a = true}), expected, "csr", what)
    for _, kernel in ipairs(sbl.kernels("spgemm")) do
      if kernel == "cusparse" and csr.offsets.dtype == "i64" and right.nnz > 0 then
        support.raises("unsupported", "2^31", sbl.spgemm, csr, right, {kernel = kernel})
      elseif not (kernel == "bitmap" and support.is_emulated and a.rows > 100) then
        check(sbl.spgemm(csr, right, {kernel = kernel, verify = true}).output, expected, "csr", what .. kernel)
      end
    end
    local whole = matrices.product(u, matrices.transpose(v))
    for _, kernel in ipairs(sbl.kernels("sddmm")) do
      check(sbl.sddmm(csr, array(u, "dense", dtype), array(v, "dense", dtype), {kernel = kernel, verify = true}).output,
        map(a, function(element, i, j) return element * whole[i][j] end), "csr", what .. kernel)
    end
  end)

  each_case("are taken, permuted, joined and reduced along each axis", function(a, dtype, draw, what)
    if support.is_emulated and a.rows * a.columns > 1000 then return end
    local function shuffled(count)
      local order = {}
      for i = 1, count do table.insert(order, math.random(i), i) end
      return order
    end
    local rows, cols, b = shuffled(a.rows), shuffled(a.columns), draw(a.rows, a.columns, "scattered")
    local picked, first = {cols[1], cols[1], cols[#cols]}, a.columns // 3 + 1
    local scales = draw(1, a.columns, "full")
    for _, stype in ipairs(STYPES) do
      local x, y = array(a, stype, dtype), array(b, stype, dtype)
      check(x:permute(rows, cols), map(a, function(_, i, j) return a[rows[i]][cols[j]] end), stype, what)
      check(x:take(picked, {axis = 2}), make(a.rows, #picked, function(i, j) return a[i][picked[j]] end), stype, what)
      check(x:slice(first, {axis = 2}),
        make(a.rows, a.columns - first + 1, function(i, j) return a[i][first + j - 1] end), stype, what)
      check(sbl.concat{x, y}, make(2 * a.rows, a.columns, function(i, j) return (a[i] or b[i - a.rows])[j] end), stype,
        what)
      check(sbl.concat({x, y}, {axis = 2}),
        make(a.rows, 2 * a.columns, function(i, j) return a[i][j] or b[i][j - a.columns] end), stype, what)
      check(x:diagonal(), make(math.min(a.rows, a.columns), 1, function(i) return a[i][i] end), "vector", what)
      check(sbl.sparse.coo(x:coo()), a, "csr", what)
      check(x:maximum(y):abs():clip(0, 3),
        map(a, function(e, i, j) return math.min(math.abs(math.max(e, b[i][j])), 3) end), stype, what)
      check(x:minimum(x * 2), map(a, function(e) return math.min(e, 2 * e) end), stype, what)
      check(x * array(scales, "vector", dtype), map(a, function(e, _, j) return e * scales[1][j] end), stype, what)
      check(array(b, "dense", dtype):add(x, {scale = -2}), map(a, function(e, i, j) return b[i][j] - 2 * e end),
        "dense", what)
      assert.equal(array(a, "dense", dtype):greater(1):sum(), x:greater(1):sum(), what)
      for axis = 1, a.rows * a.columns > 0 and 2 or 0 do
        local dense = array(a, "dense", dtype)
        assert.same({dense:min(axis):totable(), dense:max(axis):totable(), dense:norm(1, axis):totable()},
          {x:min(axis):totable(), x:max(axis):totable(), x:norm(1, axis):totable()}, what)
      end
    end
  end)

  each_case("are multiplied by every kernel, into an output that holds anything", function(a, dtype, draw, what)
    for _, width in ipairs(a.rows * a.columns > 1000 and {1, 4} or {1, 2, 7, 8, 36, 67, 136}) do
      local b, operation = draw(a.columns, width, "full"), width == 1 and "spmv" or "spmm"
      local stype, expected = width == 1 and "vector" or "dense", matrices.product(a, b)
      local csr, right = array(a, "csr", dtype), array(b, stype, dtype)
      for _, kernel in ipairs(sbl.kernels(operation)) do
        local out = sbl.zeros({a.rows, width > 1 and width or nil}, {dtype = dtype}) / 0
        local result = sbl[operation](csr, right, {kernel = kernel, out = out, verify = true})
        assert.is_true(rawequal(out, result.output) and result.error == 0)
        check(out, expected, stype, ("%s, %s by %d"):format(what, kernel, width))
      end
    end
  end)
end)

describe("a sparse array", function()
  local s
  before_each(function() s = sbl.sparse.coo{rows = {3, 1, 1, 3}, cols = {4, 2, 1, 4}, values = {1, 0, 5, 2}} end)

  it("sums duplicates, keeps explicit zeros and shows its storage", function()
    assert.same({{3, 4}, 3, 3}, {s.shape, s.nnz, #s})
    assert.same({{0, 2, 2, 3}, {0, 1, 3}, {5, 0, 3}}, {s.offsets:totable(), s.indices:totable(), s.values:totable()})
    assert.same({{5, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 3}}, s:totable())
    assert.same({{{1, 2}, {5, 0}}, {{}, {}}}, {{s:row(1)}, {s:tostype("row_sparse"):row(2)}})
    assert.same({2, 0, 0, 0}, {s:prune().nnz, (s - s).nnz, (s * sbl.zeros{3, 4}).nnz,
      (s:tostype("row_sparse") * 0):prune().nnz})
    support.contains(s, "csr array 3x4 f64")
  end)

  it("has 64-bit offsets past the threshold, and only there", function()
    finally(function() native.widen_offsets() end)
    native.widen_offsets(1)
    assert.same({"i64", "i32"}, {(s + s).offsets.dtype, (s + s):slice(1, 2).offsets.dtype})
  end)

  it("has views that are read-only, keep it alive and end with it", function()
    support.raises("argument", "read-only", function() s.indices[1] = 99 end)
    support.raises("argument", "read-only", sbl.dot, s, sbl.zeros({4}), {out = s.values})
    support.raises("argument", "dense array", s.set, s, 1, 1, 1)
    local values = (s * 2).values
    collectgarbage()
    assert.equal(16, values:sum())
    values = s.values
    s.values:close()
    assert.equal(8, s:sum())
    s:close()
    support.raises("argument", "view of a closed array", values.sum, values)
  end)

  it("describes itself", function()
    local facts = s:describe()
    assert.same({0, 2, 1, 1, 1, false}, {facts.min_row_length, facts.max_row_length, facts.empty_rows,
      facts.stored_zeros, facts.diagonal_entries, facts.symmetric})
    facts = sbl.sparse.coo{rows = {1, 2}, cols = {2, 1}, values = {1, 2}}:describe()
    assert.same({false, true, 1}, {facts.symmetric, facts.pattern_symmetric, facts.band})
    assert.is_true(sbl.sparse.load("grid:5"):describe().symmetric)
  end)

  it("refuses what would make it dense, and shows both sides of a mismatch", function()
    local rows = s:tostype("row_sparse")
    for _, work in ipairs({function() return s + 1 end, function() return 1 / s end, function() return s / 0 end,
      function() return s * math.huge end, function() return s / s end,
        function() return sbl.dot(rows, sbl.zeros({4})) end,
      function() return s:exp() end, function() return s:less(1) end, function() return s:equal(s) end,
      function() return s:cumsum() end, function() return sbl.spgemm(s, rows) end,
        function() return sbl.spmv(rows, sbl.zeros({4})) end,
      function() s:save(support.folder() .. "/s.npy") end}) do
      support.raises("argument", "tostype(", work)
    end
    support.contains(support.raises("argument", "3x4 csr f64", sbl.dot, s, sbl.zeros({5, 2})), "5x2 f64")
    support.contains(support.raises("argument", "3x4 csr f64", sbl.dot, s, sbl.zeros({4}, {dtype = "f32"})), "4 f32")
    support.raises("argument", "4x3 csr", function() return s + s:transpose() end)
    support.raises("argument", "but the product is 3 f64", sbl.spmv, s, sbl.zeros({4}), {out = sbl.zeros({4})})
    local x = sbl.zeros({4})
    support.raises("argument", "one of the operands", sbl.dot, sbl.zeros({4, 4}), x, {out = x})
    support.raises("unsupported", "no SpMM kernel", sbl.spmm, s, sbl.zeros({4, 2}), {kernel = "tiled"})
    if support.device == "cuda" then support.raises("argument", "on cpu", sbl.dot, s, x:to("cpu")) end
  end)

  it("lets no index out of range in", function()
    for _, bad in ipairs({0, -1, 4, 1.5, 0 / 0, 2 ^ 32 + 1}) do
      support.raises("argument", "rows[2]", sbl.sparse.coo, {rows = {1, bad}, cols = {1, 1}, shape = {3, 3}})
      support.raises("argument", "cols[1]", sbl.sparse.coo, {rows = {1}, cols = sbl.array({bad}), shape = {3, 3}})
      support.raises("argument", "rows[1]", s.retain, s, {bad})
      support.raises("argument", "row", s.row, s, bad)
      support.raises("argument", "positions[2]", s.take, s, {1, bad})
      support.raises("argument", "rows[3]", s.permute, s, {1, 2, bad})
    end
    support.raises("argument", "has 2 twice", s.permute, s, {2, 1, 2})
    support.raises("argument", "axis is 3, but 3x4 csr", s.sum, s, 3)
    support.raises("argument", "needs u with 3 rows and v with 4", sbl.sddmm, s, sbl.ones{3, 2}, sbl.ones{3, 2})
    support.raises("argument", "last row", s.slice, s, 1, 4)
    support.raises("argument", "2 rows but 1 cols", sbl.sparse.coo, {rows = {1, 1}, cols = {1}})
    support.raises("argument", "2^31 - 1", sbl.sparse.random, {shape = {1, 2 ^ 31}, density = 0})
  end)

  it("has long rows, far apart, in a product with csr", function()
    local left = sbl.sparse.random{shape = {3, 40}, density = 0.6}
    for _, case in ipairs({{600, 0.3}, {300, 0.9}, {1e6, 4e-5}, {2e9, 1e-8}}) do
      local right = sbl.sparse.random{shape = {40, case[1]}, density = case[2]}
      for _, kernel in ipairs(case[1] > 1e6 and {"auto"} or sbl.kernels("spgemm")) do
        assert.is_true(sbl.spgemm(left, right, {kernel = kernel, verify = true}).output.nnz > 256)
      end
    end
  end)

  it("merges a band with scattered entries", function()
    local band = make(12, 400, function(i, j) return math.abs(j - 30 * i) < 25 and j % 5 + 1 or 0 end)
    local scattered = make(12, 400, function(i, j) return (i * j + j * j) % 7 < 2 and -(j % 3) - 1 or 0 end)
    local x, y = array(band, "csr", "f32"), array(scattered, "csr", "f32")
    check(x + y, map(band, function(element, i, j) return element + scattered[i][j] end), "csr", "+")
    check(y - x, map(band, function(element, i, j) return scattered[i][j] - element end), "csr", "-")
    assert.equal((x + y).nnz, (x:tostype("dense") + y):tostype("csr").nnz)
  end)

  it("raises oom for a product that cannot fit, before making it", function()
    local column = sbl.ones{support.is_emulated and 2000 or 1e6, 1}:tostype("csr")
    local limit = sbl.memory.limit()
    finally(function() sbl.memory.limit(limit) end)
    sbl.memory.limit(sbl.memory.live() + 8000 * #column)
    support.raises("oom", ("at least %d entries"):format(#column * #column), sbl.dot, column, column:transpose())
  end)

  it("has less padding in `sell` once its rows are sorted, and no padding meets an infinity", function()
    local a, x = sbl.sparse.load("kron:7"), sbl.random{128}
    local paddings = {}
    for k, sigma in ipairs({1, 64, 1024}) do
      paddings[k] = sbl.spmv(a, x, {kernel = "sell", sigma = sigma, verify = true}).padding
    end
    assert.is_true(paddings[1] > paddings[2] and paddings[2] >= paddings[3])
    assert.same({0, 0, 3}, sbl.spmv(s:slice(1, 3) * sbl.array{0, 1, 1, 1}, sbl.array{1 / 0, 1, 1, 1},
      {kernel = "sell"}).output:totable())
  end)

  it("goes to a graph and back", function()
    local square = sbl.sparse.coo{rows = {1, 1, 3}, cols = {2, 3, 1}, values = {2, 4, 8}, shape = {4, 4}}
    local graph = sbl.graph.from(square, {weighted = true})
    assert.same({4, {2, 0, 1, 0}}, {graph.vertices, graph:degrees("out"):totable()})
    assert.same(square:totable(), graph:matrix():totable())
    assert.same(square:transpose():totable(), graph:matrix{transpose = true, dtype = "f32"}:totable())
    assert.same({{0, 1, 1, 0}, {1, 0, 0, 0}, {1, 0, 0, 0}, {0, 0, 0, 0}},
      sbl.graph.from(square, {undirected = true}):matrix():totable())
    assert.equal(2, sbl.graph.from(sbl.array{{0, 2}, {2, 0}}, {weighted = true, undirected = true}):matrix():get(1, 2))
    support.raises("argument", "(1, 2) is -2", sbl.graph.from, -square, {weighted = true})
    support.raises("argument", "square", sbl.graph.from, s)
  end)

  it("keeps a kernel's layout until memory is short", function()
    local bytes = s.bytes
    local first = sbl.spmv(s, sbl.zeros({4}))
    assert.equal(first.setup_seconds, sbl.spmv(s, sbl.zeros({4})).setup_seconds)
    assert.is_true(s.bytes > bytes)
    native.reclaim()
    assert.equal(bytes, s.bytes)
  end)
end)

it("a copy of a sparse array's indices still counts from 0", function()
  local indices = sbl.array{{0, 0}, {1, 1}}:tostype("row_sparse").indices
  for _, copy in ipairs({indices:to(indices.device), indices:astype("i64"), indices:slice(1, 1)}) do
    support.raises("argument", "count from 0", function() return sbl.zeros{2, 2}:retain(copy) end)
  end
end)
