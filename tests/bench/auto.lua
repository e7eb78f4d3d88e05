-- `auto` beside the best named kernel, for each operation on inputs of several kinds.
local measured = dofile("tests/support/measured.lua")
local worst = 0

local function compare(operation, name, run)
  local best = {}
  for _ = 1, 3 do
    for _, kernel in ipairs(sbl.kernels(operation)) do
      -- Bottom-up search alone reads the whole graph for each of a grid's thousands of levels.
      local is_rival = kernel ~= "reference" and kernel ~= "bottom_up"
      for _ = 1, is_rival and (best[kernel] or 0) < 2 * (best.auto or math.huge) and 3 or 0 do
        best[kernel] = math.min(best[kernel] or math.huge, run(kernel))
      end
    end
  end
  local winner
  for kernel, seconds in pairs(best) do
    if kernel ~= "auto" and seconds < (best[winner] or math.huge) then winner = kernel end
  end
  worst = math.max(worst, best.auto / best[winner])
  print(("%s on %s: auto takes %.2f times the time of %s"):format(operation, name, best.auto / best[winner], winner))
end

local function random(shape, density, distribution)
  return function() return sbl.sparse.random{shape = shape, density = density, distribution = distribution,
    dtype = "f32"} end
end

local function compare_all(name, on, takes_tensors)
  for _, operation in ipairs(measured) do
    if operation.takes_tensors == takes_tensors then
      compare(operation.name, name, function(kernel)
        local seconds = 0
        for mode = 1, on.factors and #on.factors or 1 do
          on.mode = mode
          local result, output = operation.call(on, {kernel = kernel})
          result[output]:close()
          seconds = seconds + result.seconds
        end
        return seconds
      end)
    end
  end
end

for _, input in ipairs({{"kron:12"}, {"kron:19"}, {"uniform:15"}, {"uniform:19"}, {"grid:1000"},
  {"power-law rows", random({3e5, 3e5}, 5e-5, "powerlaw")}, {"2 entries a row", random({2e6, 2e6}, 1e-6)}}) do
  local csr <close> = input[2] and input[2]() or sbl.sparse.load(input[1], {dtype = "f32"})
  local graph <close> = sbl.graph.from(csr)
  compare_all(input[1], {csr = csr, graph = graph, iterations = 8, source = graph:degrees("out"):argmax(),
    vector = sbl.random({#csr}, {dtype = "f32"}),
    dense = sbl.random({#csr, 16}, {dtype = "f32"}), thin = csr:slice(#csr - #csr // 100)}, false)
end

for _, shape in ipairs({"12092x9184x28818", "183x24x1140x1717", "1000000x1200000x900000", "100000x300x50000x40x9"}) do
  local tensor <close> = sbl.tensor.load("zipf:" .. shape .. ":2e6")
  compare_all(shape, {tensor = tensor, factors = tensor:random_factors(16)}, true)
end
print(("at worst %.2f; the target is 1.1"):format(worst))
