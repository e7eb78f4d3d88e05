-- Dense operations on seeded operands of every type, against the same done in Lua.
local support = require("support")

local NAN, LONG = 0 / 0, support.is_emulated and 2500 or 70001
local SHAPES = {{0, 3}, {3, 0}, {1, 1}, {7, 5}, {3, 37}, {131, 4}, {2, LONG}, {LONG // 3, 3}}
local BITS = {i32 = 32, i64 = 64, u8 = 8}

local function settle(value, dtype)
  if dtype == "f32" then return (string.unpack("f", string.pack("f", value))) end
  if dtype == "u8" then return value & 255 end
  return dtype == "i32" and ((value + (1 << 31)) & 0xffffffff) - (1 << 31) or value
end

-- Gives the array, and its elements row by row. Ties are common.
local function draw(shape, dtype, with_nan)
  local flat = {}
  for i = 1, shape[1] * (shape[2] or 1) do
    local special = with_nan and ({NAN, 1 / 0, -0.0})[math.random(40)]
    flat[i] = settle(BITS[dtype] and math.random(-99, 99) or special or math.random(-24, 24) / 8, dtype)
  end
  return sbl.array(flat, {dtype = dtype}):reshape(shape), flat
end

local function check(array, shape, element, what, tolerance)
  assert.same(shape, array.shape, what)
  for i, found in ipairs(array:reshape{array.nnz}:totable()) do
    local wanted = element(i)
    if not (found == wanted or found ~= found and wanted ~= wanted or
      math.abs(found - wanted) <= (tolerance or 0) * math.abs(wanted)) then
      error(("%s: element %d is %s, not %s"):format(what, i, found, wanted))
    end
  end
end

-- Each shape takes two of the types, or if it is long one.
local function each_case(name, test)
  it(name, function()
    local dtypes = {"f64", "i32", "f32", "i64", "u8"}
    for number, shape in ipairs(SHAPES) do
      math.randomseed(number)
      for k = 1, shape[1] * shape[2] > 1000 and 1 or shape[1] == 7 and 5 or 2 do
        local dtype = dtypes[(2 * number + k) % 5 + 1]
        test(shape, dtype, ("%dx%d %s"):format(shape[1], shape[2], dtype))
      end
    end
  end)
end

local function lesser(x, y) return (y < x or y ~= y) and y or x end
local function greater(x, y) return (y > x or y ~= y) and y or x end

describe("dense arrays", function()
  each_case("combine, with a number or any shape that broadcasts", function(shape, dtype, what)
    local a, xs = draw(shape, dtype, true)
    local columns, is_long = shape[2], #xs > 1000
    local codes = is_long and {"x - y", "x < y"} or
      {"x + y", "x - y", "y * x", "x < y", "x >= y", "x == y", "x ~= y", "lesser(x, y)", "greater(x, y)"}
    local ON_ARRAYS = {["x < y"] = a.less, ["x >= y"] = a.greater_equal, ["x == y"] = a.equal, ["x ~= y"] = a.not_equal,
      ["lesser(x, y)"] = a.minimum, ["greater(x, y)"] = a.maximum}
    for _, other in ipairs({{shape, function(i) return i end},
      {{columns}, function(i) return (i - 1) % columns + 1 end},
      {{shape[1], 1}, function(i) return (i - 1) // columns + 1 end}, {nil, function() return 1 end}}) do
      local b, ys = 3, {3}
      if other[1] then b, ys = draw(other[1], dtype, true) end
      for _, code in ipairs(codes) do
        local work = load("local x, y = ... return " .. code, code, "t", {lesser = lesser, greater = greater})
        check((ON_ARRAYS[code] or work)(a, b), shape, function(i)
          local value = work(xs[i], ys[other[2](i)])
          return value == true and 1 or value == false and 0 or settle(value, dtype)
        end, what .. ": " .. code)
      end
      check(sbl.where(a:greater(1), a, b), shape, function(i) return xs[i] > 1 and xs[i] or ys[other[2](i)] end, what)
      check(a:copy():add(b, {scale = 2}), shape, function(i) return settle(xs[i] + 2 * ys[other[2](i)], dtype) end,
        what)
    end
    check(a // 7, shape, function(i) return settle(xs[i] // 7, dtype) end, what)
    check(a % 7, shape, function(i) return settle(xs[i] % 7, dtype) end, what)
    check(-a:abs():clip(1, 2), shape, function(i) return settle(-lesser(greater(math.abs(xs[i]), 1), 2), dtype) end,
      what)
  end)

  each_case("reduce along each axis", function(shape, dtype, what)
    local a, xs = draw(shape, dtype, shape[1] * shape[2] < 1000)
    for axis = 0, 2 do
      local count, length = axis == 0 and 1 or shape[3 - axis], axis == 0 and #xs or shape[axis]
      local function at(line, k) return axis == 1 and (k - 1) * count + line or (line - 1) * length + k end
      local function fold(name, start, join, finish)
        local found = name == "norm" and a:norm(2, axis > 0 and axis or nil) or a[name](a, axis > 0 and axis or nil)
        check(axis == 0 and sbl.array{found} or found, {count}, function(line)
          local total = start
          for k = 1, length do total = join(total, xs[at(line, k)], k) end
          return finish and finish(total, line) or total
        end, ("%s: %s along %d"):format(what, name, axis), (name == "mean" or name == "norm") and 1e-6 or 0)
      end
      fold("sum", 0, function(total, x) return total + x end)
      fold("norm", 0, function(total, x) return total + x * x end, function(total) return math.sqrt(total) end)
      if length == 0 then
        for _, name in ipairs({"mean", "min", "argmax"}) do
          support.raises("argument", "has no", a[name], a, axis > 0 and axis or nil)
        end
      else
        fold("mean", 0, function(total, x) return total + x end, function(total) return total / length end)
        for name, join in pairs({min = lesser, max = greater}) do
          fold(name, nil, function(total, x) return join(total or x, x) end)
          fold("arg" .. name, nil, function(total, x) return join(total or x, x) end, function(extreme, line)
            for k = 1, length do
              local x = xs[at(line, k)]
              if x == extreme or x ~= x then return k end
            end
          end)
        end
      end
      local running, order = {}, {}
      for line = 1, count do
        local places = {}
        for k = 1, length do
          running[at(line, k)], places[k] = xs[at(line, k)] + (k > 1 and running[at(line, k - 1)] or 0), k
        end
        table.sort(places, function(p, q)
          local x, y = xs[at(line, p)], xs[at(line, q)]
          if x == y or x ~= x and y ~= y then return p < q end
          return y ~= y or (axis == 1 and x > y or axis ~= 1 and x < y)
        end)
        for k = 1, length do order[at(line, k)] = places[k] end
      end
      local own_shape = axis == 0 and {#xs} or shape
      check(a:cumsum(axis > 0 and axis or nil), own_shape, function(i) return running[i] end, what .. ": cumsum")
      check(a:reshape(own_shape):argsort{axis = math.max(axis, 1), descending = axis == 1}, own_shape,
        function(i) return order[i] end, what .. ": argsort")
    end
  end)

  each_case("convert, transpose and take", function(shape, dtype, what)
    local a, xs = draw(shape, dtype)
    local rows, columns = shape[1], shape[2]
    for _, to in ipairs({"f64", "f32", "i32", "i64", "u8"}) do
      check(a:abs():clip(1, 2):sign():astype(to), shape, function() return 1 end, what)
      if not BITS[to] or BITS[dtype] and to ~= "u8" then
        check(a:astype(to), shape, function(i) return xs[i] end, what)
      end
    end
    check(a:transpose(), {columns, rows}, function(i) return xs[(i - 1) % rows * columns + (i - 1) // rows + 1] end,
      what)
    local backwards = #xs + 1 - sbl.arange(#xs, {dtype = BITS[dtype] and "i64" or "f64"})
    check(a:reshape{#xs}:take(backwards), {#xs}, function(i) return xs[#xs + 1 - i] end, what)
  end)

  it("have C's mathematics", function()
    local exp, log = math.exp, math.log
    local FORMS = {sqrt = math.sqrt, exp = exp, log = log, sin = math.sin, cos = math.cos, tan = math.tan,
      asin = math.asin, acos = math.acos, atan = math.atan, log2 = function(x) return log(x, 2) end,
      log10 = function(x) return log(x, 10) end, floor = function(x) return x // 1 end,
      ceil = function(x) return -(-x // 1) end, exp2 = function(x) return 2 ^ x end,
      expm1 = function(x) return exp(x) - 1 end, log1p = function(x) return log(1 + x) end,
      sigmoid = function(x) return 1 / (1 + exp(-x)) end, tanh = function(x) return 1 - 2 / (exp(2 * x) + 1) end,
      sinh = function(x) return (exp(x) - exp(-x)) / 2 end, cosh = function(x) return (exp(x) + exp(-x)) / 2 end,
      square = function(x) return x * x end}
    for dtype, tolerance in pairs({f32 = 1e-6, f64 = 1e-14}) do
      math.randomseed(1)
      local a, xs = draw({203}, dtype, true)
      for name, form in pairs(FORMS) do
        check(a[name](a), {203}, function(i) return form(xs[i]) end, name, tolerance)
      end
      for _, power in ipairs({2, 0.5, -1, 3, 0, 1.5}) do
        check((a + 0) ^ power, {203}, function(i) return (xs[i] + 0) ^ power end, "^" .. power, tolerance)
      end
      check(2 ^ a / a, {203}, function(i) return 2 ^ xs[i] / xs[i] end, "2^", tolerance)
    end
    assert.same({0, 2, 2, -0.0}, sbl.array{0.5, 1.5, 2.5, -0.4}:round():totable())
    assert.same({0, 1}, sbl.array{-1000, 1000}:sigmoid():totable())
  end)

  it("find the first element that a type cannot hold, and the extreme of many", function()
    local x = sbl.ones{LONG}
    x[LONG - 9], x[LONG - 2], x[LONG] = 256, 1e39, 1e39
    support.raises("argument", ("element %d is 256"):format(LONG - 9), x.astype, x, "u8")
    support.raises("argument", ("element %d is 9.99"):format(LONG - 2), x.astype, x, "f32")
    assert.same({LONG - 2, 1}, {x:argmax(), x:argmin()})
    local norms = sbl.array{{3e200, 4e200}, {0, 0}, {3e-200, 4e-200}}:norm(2, 2)
    assert.is_true(sbl.allclose(norms, sbl.array{5e200, 0, 5e-200}, {rtol = 1e-14}))
  end)

  it("are made full, counting or as the identity", function()
    assert.same({{1, 1}, {{-2}}, {1, 2, 3}}, {sbl.ones(2):totable(), sbl.full({1, 1}, -2, {dtype = "i32"}):totable(),
      sbl.arange(3):totable()})
    for _, options in ipairs({{stype = "csr"}, {stype = "row_sparse", dtype = "f32"}, {dtype = "u8"}}) do
      assert.same({{1, 0}, {0, 1}}, sbl.eye(2, options):totable())
    end
    assert.same({{2, 3}, {3, 4}}, (sbl.arange(2) + sbl.arange(2):reshape{2, 1}):totable())
  end)

  it("refuse what has no answer", function()
    local whole, x = sbl.arange(3, {dtype = "i64"}), sbl.zeros{3}
    support.raises("argument", "divided by zero", function() return whole % (whole - 2) end)
    support.raises("argument", "exp needs f32 or f64, not i64", whole.exp, whole)
    support.raises("argument", "past the range of i64", whole.cumsum, whole + (1 << 62))
    support.raises("argument", "3 f64 on " .. support.device .. " and 3x1 f64", x.add, x, sbl.zeros{3, 1})
    support.raises("argument", "different types", x.add, x, whole)
    support.raises("argument", "read-only", x.add, sbl.eye(3, {stype = "csr"}).values, 1)
    support.raises("argument", "cannot be joined along axis 1", sbl.concat, {x, sbl.zeros{3, 1}})
    support.raises("argument", "only axis 1", x.take, x, {1}, {axis = 2})
    support.raises("argument", "u8 cannot count to 256", sbl.arange, 256, {dtype = "u8"})
  end)

  it("that a loop leaves behind are collected", function()
    local x, length = sbl.zeros{1}, support.is_emulated and 2e4 or 1e6
    local peak = sbl.memory.peak(function()
      for _ = 1, support.is_emulated and 2 or 60 do x = (sbl.zeros{length} + 1) * 2 + x end
    end)
    assert.is_true(peak < 16 * 8 * length and x[1] >= 4)
  end)

  it("selects by a mask, and never takes one for positions", function()
    local x = sbl.array{3, -1, 0, 0 / 0, 2}
    assert.same({{1, 2, 4, 5}, {3, 2}, {}},
      {x:nonzero():totable(), x:take(x:greater(0):nonzero()):totable(), x:greater(9):nonzero():totable()})
    assert.equal(0, #sbl.zeros(0):nonzero())
    assert.same({2, 3}, sbl.array({0, 1 << 62, -1}, {dtype = "i64"}):nonzero():totable())
    support.raises("argument", "a:coo()", x.nonzero, x:reshape{5, 1})
    support.raises("argument", "mask:nonzero()", x.take, x, x:not_equal(7))
    local all, columns = sbl.ones{2, 2}:greater(0), sbl.array{{0, 0, 4}}:tostype("csr").indices
    for _, mask in ipairs({all:transpose():reshape{4}, all:diagonal(), sbl.concat{all, all}:reshape{8}}) do
      support.raises("argument", "mask:nonzero()", x.take, x, mask)
    end
    support.raises("argument", "count from 0", x.take, x, columns:reshape{1})
    support.raises("argument", "mask:nonzero()", function() return x[x:greater(0)] end)
    support.raises("argument", "a:less(b)", function() return x < 2 end)
    support.raises("argument", "a:maximum(b)", x.max, x, x)
    support.raises("argument", "NaN or an infinity", x.histogram, x)
  end)

  it("takes a bare axis in argsort, and transpose_b in a product", function()
    local m = sbl.array{{3, 1, 0}, {2, 4, 0}}
    assert.same({{2, 1, 1}, {1, 2, 2}}, m:argsort(1):totable())
    for _, left in ipairs({m, m:tostype("csr")}) do
      for _, right in ipairs({m, m:tostype("csr"), m:tostype("csr")}) do
        assert.same({{10, 10}, {10, 20}}, sbl.dot(left, right, {transpose_b = true}):totable())
      end
    end
  end)
end)
