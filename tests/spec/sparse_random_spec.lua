local support = require("support")

local function random(rows, columns, density, options)
  options = options or {}
  options.shape, options.density = {rows, columns}, density
  return sbl.sparse.random(options)
end

describe("sbl.sparse.random", function()
  it("gives exactly the entries asked for, in order and in range", function()
    for _, distribution in ipairs({"uniform", "powerlaw"}) do
      for _, case in ipairs({{7, 9, 0}, {7, 9, 1}, {0, 5, 0.5}, {300, 200, 0.37}, {300, 200, 0.99}, {2, 100000, 0.4},
        {100000, 2, 0.01}, {3, 2 ^ 31 - 1, 1e-7}}) do
        local s = random(case[1], case[2], case[3], {distribution = distribution})
        assert.equal(math.floor(case[1] * case[2] * case[3] + 0.5), s.nnz)
        local rows, offsets = {}, s.offsets:totable()
        for i = 1, case[1] do
          for e = offsets[i] + 1, offsets[i + 1] do rows[e] = i end
        end
        local rebuilt = sbl.sparse.coo{rows = rows, cols = s.indices + 1, values = s.values, shape = s.shape}
        assert.is_true(sbl.allclose(rebuilt.indices, s.indices, {rtol = 0}) and s:prune().nnz == s.nnz)
      end
    end
    assert.equal(370 * 5, random(1000, 5, 0.37, {stype = "row_sparse"}).nnz)
  end)

  it("makes every choice of places as likely", function()
    local counts, DRAWS = {}, 6000
    for seed = 1, DRAWS do
      local s = random(2, 3, 0.5, {seed = seed})
      local key = table.concat(s.offsets:totable()) .. table.concat(s.indices:totable())
      counts[key] = (counts[key] or 0) + 1
    end
    local choices, chi_square = 0, 0
    for _, count in pairs(counts) do
      choices, chi_square = choices + 1, chi_square + (count - DRAWS / 20) ^ 2 / (DRAWS / 20)
    end
    assert.same({20, true}, {choices, chi_square < 44}) -- the 0.1% point for 19 degrees of freedom

    local pattern = sbl.graph.from(random(2000, 2000, 0.25))
    for _, direction in ipairs({"in", "out"}) do
      assert.near(2000 * 0.25 * 0.75, (pattern:degrees(direction) - 500):norm() ^ 2 / 2000, 45)
    end
  end)

  it("has rows that fall off as 1/k with powerlaw", function()
    local lengths = sbl.graph.from(random(1000, 1000, 0.002, {distribution = "powerlaw"})):degrees("out"):totable()
    table.sort(lengths, function(a, b) return a > b end)
    for _, k in ipairs({1, 2, 10}) do assert.near(2000 / 7.485 / k, lengths[k], 2) end
  end)

  it("depends on the seed and not on the threads", function()
    local threads = sbl.threads()
    finally(function() sbl.threads(threads) end)
    local first = random(40000, 300, 0.01, {seed = 1})
    sbl.threads(5)
    assert.is_true(sbl.allclose(first, random(40000, 300, 0.01, {seed = 1}), {rtol = 0}))
    assert.is_false(sbl.allclose(first, random(40000, 300, 0.01, {seed = 2})))
  end)
end)

describe("a product of real numbers", function()
  local function each_kernel(matrix, right, visit)
    local operation = #right.shape == 1 and "spmv" or "spmm"
    for _, kernel in ipairs(sbl.kernels(operation)) do
      visit(function() return sbl[operation](matrix, right, {kernel = kernel, verify = true}) end, kernel)
    end
  end

  it("has the same bits on every run of each kernel, and auto picks the layout that suits", function()
    for name, suited in pairs({["kron:17"] = "tiled", ["grid:150"] = "diagonals", ["uniform:10"] = "balanced"}) do
      local matrix = sbl.sparse.load(name, {dtype = "f32"})
      each_kernel(matrix, sbl.random({#matrix}, {dtype = "f32"}), function(multiply, kernel)
        local result = multiply()
        assert.is_true(result.error < 4e-7 and sbl.allclose(result.output, multiply().output, {rtol = 0}))
        assert.equal(kernel == "auto" and suited or kernel, result.kernel_used)
      end)
    end
  end)

  it("stays accurate in f32 along a row of a million", function()
    local row = random(1, 1e6, 1, {dtype = "f32"})
    for _, shape in ipairs({{1e6}, {1e6, 3}}) do
      local tenths = sbl.zeros(shape, {dtype = "f32"}) + 0.1
      assert.near(0.1 * row:sum(), sbl.dot(row, tenths):max(), 0.1 * row:sum() * 1e-6)
    end
  end)

  it("is held to the reference by verify", function()
    local huge = sbl.sparse.coo{rows = {1, 1}, cols = {1, 2}, values = {3e38, -2e38}, dtype = "f32"}
    support.raises("verify", "row 1, column 1", sbl.spmv, huge, sbl.array({2, 2}, {dtype = "f32"}), {verify = true})
  end)
end)

describe("the memory of a product", function()
  it("is in the ledger, as the process's resident peak shows", function()
    if io.open("/proc/self/maps"):read("a"):find("libasan") then return pending("ASan's own memory is resident too") end
    local ran = support.sbl("-e", [[
      local function peak_bytes() return 1024 * io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+)") end
      local before = peak_bytes()
      local peak = sbl.memory.peak(function()
        sbl.dot(sbl.sparse.random{shape = {128, 1e6}, density = 0.1024, dtype = "f32"},
          sbl.sparse.random{shape = {1e6, 256}, density = 0.1024, dtype = "f32", stype = "row_sparse"})
      end)
      print(peak, peak_bytes() - before)]])
    local ledger, resident = ran.out:match("(%S+)\t(%S+)")
    assert.is_true(tonumber(ledger) >= 210.3e6 and tonumber(ledger) <= 1.1 * 210.3e6 + 1e6)
    assert.near(tonumber(ledger), tonumber(resident), 0.03 * ledger)
  end)

  it("is refused at once where OpenBLAS would hang for want of address space", function()
    if io.open("/proc/self/maps"):read("a"):find("libasan") then return pending("ASan cannot start under ulimit -v") end
    local ran = support.shell([[ulimit -v 200000; timeout 20 "$SBL" --threads 2 \
      -e 'sbl.dot(sbl.zeros{9, 9}, sbl.zeros{9, 9})']])
    support.contains(ran.err, "OpenBLAS needs")
  end)
end)
