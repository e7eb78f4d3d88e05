local support = require("support")

describe("an array", function()
  it("holds what it was given, in every type", function()
    for dtype, bytes in pairs({f64 = 48, f32 = 24, i32 = 24, i64 = 48}) do
      local a <close> = sbl.array({{1, 2, 3}, {4, 5, -6}}, {dtype = dtype})
      assert.same({{2, 3}, dtype, "dense", support.device, bytes, 2},
        {a.shape, a.dtype, a.stype, a.device, a.bytes, #a})
      assert.same({{1, 2, 3}, {4, 5, -6}}, a:to("cpu"):totable())
      assert.same({4, 9, -6, 5, 21, 6}, {a:get(2, 1), a:sum(), a:min(), a:max(), a:norm(1), a:norm(math.huge)})
      assert.same({{1, 4, 7}, {10, 13, -20}}, (a * 2 + a - 2):totable())
      assert.same({{0, -3, -8}, {-15, -24, -35}}, (1 + -a * a):totable())
    end
  end)

  it("is indexed from 1, and ends like a list", function()
    local a = sbl.zeros({3})
    a[2] = 0.1
    assert.same({0, 0.1, 0}, {a[1], a[2.0], a[3], a[4]})
    support.raises("argument", "from 1 to 3", a.get, a, 0)
    support.raises("argument", "from 1 to 3", function() a[4] = 1 end)
    support.raises("argument", "a:get(row, column)", function() return sbl.zeros({2, 2})[1] end)
  end)

  it("keeps large integers exact", function()
    local id = (1 << 62) + 1
    local a = sbl.array({id, 1}, {dtype = "i64"})
    assert.same({id, id + 1}, {a:max(), a:sum()})
    assert.is_false(sbl.allclose(a, a - sbl.array({1, 0}, {dtype = "i64"}), {rtol = 0}))
  end)

  it("refuses values that its type cannot hold", function()
    support.raises("argument", "element 2: an i32 array cannot hold 1.5", sbl.array, {1, 1.5}, {dtype = "i32"})
    support.raises("argument", "cannot hold", sbl.array, {1 << 31}, {dtype = "i32"})
    support.raises("argument", "cannot hold", sbl.array, {1e39}, {dtype = "f32"})
    support.raises("argument", "row 2", sbl.array, {{1, 2}, {3}})
    support.raises("argument", "expected a number", sbl.array, {"1"})
    support.raises("argument", "element 1 is 0.5", function() return sbl.array({0.5}):astype("i64") end)
    support.raises("argument", "astype", function() return sbl.zeros(1, {dtype = "i32"}) / 2 end)
  end)

  it("shows both sides of a mismatch", function()
    support.raises("argument", "shapes: 2 f64", function() return sbl.zeros(2) + sbl.zeros({2, 3}) end)
    support.raises("argument", "and 2 f32", function() return sbl.zeros(2) + sbl.zeros(2, {dtype = "f32"}) end)
  end)

  it("has norms that neither overflow nor pass over a NaN", function()
    assert.equal(5, sbl.array({3, -4}):norm())
    assert.near(5, sbl.array({3e200, 4e200}):norm() / 1e200, 1e-14)
    assert.near(6, sbl.array({3, 4, 5}):norm(3), 1e-14)
    local holed = sbl.array({1, 0 / 0, 3})
    for _, value in ipairs({holed:min(), holed:max(), holed:norm(), holed:sum()}) do assert.is_true(value ~= value) end
    assert.is_false(sbl.allclose(holed, holed))
  end)

  it("may be empty", function()
    local a = sbl.array({})
    assert.same({0, 0, {}}, {a:sum(), a:norm(), (a + a):totable()})
    support.raises("argument", "empty", a.max, a)
  end)

  it("is compared within tolerances, across types", function()
    local a = sbl.array({1, math.huge})
    assert.is_true(sbl.allclose(sbl.array({1 + 5e-7, math.huge}), a:astype("f32")))
    assert.is_false(sbl.allclose(sbl.array({1 + 2e-6, math.huge}), a))
    assert.is_true(sbl.allclose(sbl.array({1.5, math.huge}), a, {atol = 0.5}))
    assert.is_false(sbl.allclose(sbl.array({1, 1}), a))
  end)

  it("gives a histogram", function()
    local function counts(histogram)
      local texts = {}
      for i, row in ipairs(histogram) do texts[i] = ("%s-%s:%d"):format(row.lo, row.hi, row.count) end
      return table.concat(texts, " ")
    end
    local degrees = sbl.array({0, 1, 1, 3, 4, 7}, {dtype = "i64"})
    assert.equal("0-4:4 4-8:2", counts(degrees:histogram{bins = 2}))
    assert.equal("0-1:1 1-2:2 2-4:1 4-8:2", counts(degrees:histogram{log = true}))
    assert.equal("0.0-0.5:1 0.5-1.0:2", counts(sbl.array({0, 0.5, 1}):histogram{bins = 2}))
  end)

  it("prints a summary, and cannot be used once closed", function()
    local a = sbl.array({1, 2.5})
    assert.equal(("array 2 f64 on %s: {1, 2.5}"):format(support.device), tostring(a))
    a:close()
    a:close()
    assert.equal("array (closed)", tostring(a))
    for _, use in ipairs({a.sum, function() return a[1] end, function() return #a end, function() return 1 + a end}) do
      support.raises("argument", "closed", use, a)
    end
  end)
end)

describe("sbl.random", function()
  it("depends on the seed alone", function()
    local threads = sbl.threads()
    sbl.threads(5)
    local a = sbl.random({70001})
    sbl.threads(1)
    assert.is_true(sbl.allclose(a:to("cpu"), sbl.random({70001}, {seed = 1, device = "cpu"}), {rtol = 0}))
    sbl.threads(threads)
    assert.are_not.equal(a[1], sbl.random({1}, {seed = 2})[1])
    assert.is_true(a:min() >= 0 and a:max() < 1)
    assert.near(0.5, a:sum() / #a, 0.005)
  end)

  it("has a normal distribution, the same on every device", function()
    local n = support.is_emulated and 4000 or 400000
    local x = sbl.random({n}, {distribution = "normal", seed = 3})
    assert.is_true(sbl.allclose(x:to("cpu"), sbl.random({n}, {distribution = "normal", seed = 3, device = "cpu"}),
      {rtol = 0}))
    for bound, share in pairs({[-2] = 0.02275, [-0.5] = 0.30854, [0] = 0.5, [1] = 0.84134, [2.5] = 0.99379}) do
      assert.near(share, x:less(bound):mean(), 4 * math.sqrt(share * (1 - share) / n))
    end
  end)

  it("gives integers below a bound", function()
    local dice = sbl.random({600}, {dtype = "i32", below = 6})
    assert.same({0, 5}, {dice:min(), dice:max()})
  end)
end)
