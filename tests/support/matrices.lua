-- Matrices as Lua tables, and their arithmetic: the oracle for the specs of arrays.
local assert = require("luassert")

local matrices = {}

function matrices.make(rows, columns, element)
  local made = {rows = rows, columns = columns}
  for i = 1, rows do
    made[i] = {}
    for j = 1, columns do made[i][j] = element(i, j) end
  end
  return made
end

-- Small whole numbers, so that every sum is exact in f32 and in any order.
local function value() return math.random(1, 4) * (2 * math.random(0, 1) - 1) end

matrices.PATTERNS = {
  empty = function() return 0 end,
  full = value,
  scattered = function() return math.random() < 0.3 and value() or 0 end,
  ["empty rows"] = function(i) return i % 4 == 2 and math.random() < 0.6 and value() or 0 end,
  ["one long row"] = function(i) return (i == 2 or math.random() < 0.01) and value() or 0 end,
}

function matrices.transpose(a)
  return matrices.make(a.columns, a.rows, function(i, j) return a[j][i] end)
end

function matrices.product(a, b)
  local product = matrices.make(a.rows, b.columns, function() return 0 end)
  for i, row in ipairs(a) do
    for k, factor in ipairs(row) do
      for j = 1, factor ~= 0 and b.columns or 0 do product[i][j] = product[i][j] + factor * b[k][j] end
    end
  end
  return product
end

-- The arrays come from coordinates, so that no spec's operand depends on a device's conversions.
function matrices.array(a, stype, dtype)
  local rows, cols, values, flat = {}, {}, {}, {}
  for i, row in ipairs(a) do
    for j, element in ipairs(row) do
      flat[#flat + 1] = element
      if element ~= 0 then rows[#rows + 1], cols[#cols + 1], values[#values + 1] = i, j, element end
    end
  end
  if stype == "vector" then return sbl.array(flat, {dtype = dtype}) end
  if stype == "dense" then return sbl.array(flat, {dtype = dtype}):reshape{a.rows, a.columns} end
  return sbl.sparse.coo{rows = rows, cols = cols, values = values, shape = {a.rows, a.columns}, stype = stype,
    dtype = dtype}
end

-- Reads the storage itself, and holds it to its rules on the way.
local function unpack_storage(array)
  local rows, columns = array.shape[1], array.shape[2] or 1
  local found = matrices.make(rows, columns, function() return 0 end)
  local item_bytes = array.dtype == "f32" and 4 or 8
  if array.stype == "dense" then
    for i, row in ipairs(array:totable()) do found[i] = array.shape[2] and row or {row} end
    return found, rows * columns * item_bytes
  end
  local indices, values = array.indices:totable(), array.values:totable()
  if array.stype == "row_sparse" then
    for k, id in ipairs(indices) do
      assert(id > (indices[k - 1] or -1) and id < rows, "the rows are out of order")
      found[id + 1] = values[k]
    end
    return found, #indices * (4 + columns * item_bytes)
  end
  local offsets = array.offsets:totable()
  assert.same({rows + 1, 0, #indices, #indices}, {#offsets, offsets[1], offsets[rows + 1], array.nnz})
  for i = 1, rows do
    assert(offsets[i] <= offsets[i + 1], "the offsets fall")
    for e = offsets[i] + 1, offsets[i + 1] do
      assert(indices[e] < columns and (e == offsets[i] + 1 or indices[e] > indices[e - 1]), "the columns are wrong")
      found[i][indices[e] + 1] = values[e]
    end
  end
  return found, array.offsets.bytes + #indices * (4 + item_bytes)
end

function matrices.check(array, expected, stype, what)
  local shape = stype == "vector" and {expected.rows * expected.columns} or {expected.rows, expected.columns}
  assert.same({stype == "vector" and "dense" or stype, shape}, {array.stype, array.shape}, what)
  local found, bytes = unpack_storage(array)
  if stype == "vector" and expected.columns ~= 1 then found = matrices.transpose(found) end
  for i, row in ipairs(expected) do
    for j, element in ipairs(row) do
      if found[i][j] ~= element then
        error(("%s: (%d, %d) is %s, not %s"):format(what or "", i, j, found[i][j], element))
      end
    end
  end
  assert.equal(bytes, array.bytes, what)
  array:close()
end

return matrices
