-- Published tensors, against what numpy makes of them.
local support = require("support")

if not support.data then return pending("published tensors: SBL_TEST_DATA is not set") end

local MOST_EMULATED_ENTRIES = 1000

local function load(file) return sbl.tensor.load(support.data .. "/" .. file) end

local function table_factors(tensor)
  local factors = {}
  for m, length in ipairs(tensor.dims) do
    local rows = {}
    for i = 1, length do
      rows[i] = {}
      for r = 1, 3 do rows[i][r] = ((i * i + (m + r) * i + r * r * m) % 17 + 1) / 17 end
    end
    factors[m] = sbl.array(rows)
  end
  return factors
end

describe("a published tensor", function()
  for _, row in ipairs(support.expected("tensors.tsv")) do
    (support.is_emulated and row.nnz > MOST_EMULATED_ENTRIES and pending or it)(row.file, function()
      local tensor = load(row.file)
      assert.same({row.dims, row.nnz}, {table.concat(tensor.dims, "x"), tensor.nnz})
      assert.near(row.norm, tensor:norm(), 1e-10 * row.norm)
      if row.mttkrp_norms == "-" then return end
      local factors, mode = table_factors(tensor), 0
      for norm in row.mttkrp_norms:gmatch("[^,]+") do
        mode = mode + 1
        for _, kernel in ipairs(sbl.kernels("mttkrp")) do
          assert.near(tonumber(norm), tensor:mttkrp(factors, mode, {kernel = kernel}).output:norm(), 1e-10 * norm,
            kernel)
        end
      end
      if row.fit == "-" then return end
      assert.near(row.fit, tensor:cpd{init = factors, max_iterations = 10, tolerance = 0}.fit, 1e-7 * row.fit)
    end)
  end

  (support.is_emulated and pending or it)("of amino acids reaches SPLATT's fit at rank 3", function()
    assert.near(0.9749, load("tensors/genten_aminoacid_data.txt"):cpd{rank = 3, max_iterations = 200}.fit, 1e-4)
  end)

  it("is refused as listed", function()
    support.refuses_as_listed("tensor", sbl.tensor.load)
  end)
end)
