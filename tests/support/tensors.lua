-- Tensors as Lua lists, and MTTKRP on them: the oracle for the specs of tensors.
local tensors = {}

-- Small whole numbers, so that every sum is exact. Low indices are the commonest.
function tensors.draw(dims, count, dtype)
  local listed = {indices = {}, values = {}, dims = dims, dtype = dtype}
  for mode, length in ipairs(dims) do
    listed.indices[mode] = {}
    for e = 1, count do listed.indices[mode][e] = math.random(math.random() < 0.3 and math.min(length, 2) or length) end
  end
  for e = 1, count do listed.values[e] = math.random(-3, 3) end
  return listed
end

function tensors.whole_factors(listed, rank)
  local factors = {}
  for mode, length in ipairs(listed.dims) do
    factors[mode] = sbl.random({length, rank}, {dtype = "i32", below = 3, seed = mode, device = "cpu"})
      :astype(listed.dtype or "f64")
  end
  return factors
end

function tensors.mttkrp(listed, factors, mode)
  local rank = factors[1].shape[2]
  local out = sbl.zeros(factors[mode].shape, {dtype = listed.dtype, device = "cpu"})
  for e, value in ipairs(listed.values) do
    for r = 1, rank do
      local term, row = value, listed.indices[mode][e]
      for m, factor in ipairs(factors) do term = term * (m == mode and 1 or factor:get(listed.indices[m][e], r)) end
      out:set(row, r, out:get(row, r) + term)
    end
  end
  return out
end

function tensors.on_device(arrays)
  local moved = {}
  for i, array in ipairs(arrays) do moved[i] = array:to("auto") end
  return moved
end

-- The entries as sorted text, for comparing tensors.
function tensors.text(tensor)
  local lines = tensor:values():totable()
  for mode = tensor.order, 1, -1 do
    for e, index in ipairs(tensor:indices(mode):totable()) do
      lines[e] = ("%d %s"):format(index, mode == tensor.order and ("%.17g"):format(lines[e]) or lines[e])
    end
  end
  table.sort(lines)
  return table.concat(tensor.dims, "x") .. ": " .. table.concat(lines, ", ")
end

return tensors
