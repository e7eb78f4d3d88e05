-- The sizes that check-gpu sweeps change no result.
local support = require("support")

describe("the sparse products", function()
  -- A row of ones that spans many pieces, between short and empty rows. Row i then sums to a known value.
  local LENGTHS, rows, columns, expected = {3, 0, 30000, 1, 0, 0, 800, 2}, {}, {}, {}
  for row, length in ipairs(LENGTHS) do
    for column = 1, length do rows[#rows + 1], columns[#rows + 1] = row, column end
    expected[row] = length * (length + 1) / 2
  end
  local ramp = {}
  for column = 1, 30000 do ramp[column] = column + 0.0 end
  local a, x = sbl.sparse.coo{rows = rows, cols = columns}, sbl.array(ramp)

  it("with any piece, add up a hub's carries", function()
    for _, piece in ipairs({768, 1792, 2816}) do
      assert.same(expected, sbl.spmv(a, x, {kernel = "balanced", piece = piece}).output:totable())
    end
    for _, piece in ipairs({13, 1000}) do
      local output = sbl.spmm(a, sbl.array{ramp, ramp}:transpose(), {kernel = "balanced", piece = piece}).output
      assert.same({expected, expected}, output:transpose():totable())
    end
    support.raises("unsupported", "768", sbl.spmv, a, x, {kernel = "balanced", piece = 5})
  end)

  it("with any lanes to a row", function()
    for _, lanes in ipairs({1, 2, 8, 32}) do
      assert.same(expected, sbl.spmv(a, x, {kernel = "rows", lanes = lanes}).output:totable())
    end
    support.raises("argument", "power of two", sbl.spmv, a, x, {kernel = "rows", lanes = 3})
  end)
end)

it("MTTKRP of any order, packed or not, in any waves", function()
  for i, shape in ipairs({"9x7", "9x7x5", "9x7x5x4", "9x7x5x4x3", "5x4x3x3x2x2x2"}) do
    local tensor <close> = sbl.tensor.load(("zipf:%s:50"):format(shape), {dtype = i % 2 == 0 and "f32" or "f64"})
    for _, kernel in ipairs({"register", "hierarchical"}) do
      for _, packed in ipairs({false, true}) do
        local r = tensor:mttkrp(tensor:random_factors(packed and 12 or 5), 1 + i % 2,
          {kernel = kernel, packed = packed, waves = i, verify = true})
        assert.is_true(r.error < 1e-5)
      end
    end
  end
end)
