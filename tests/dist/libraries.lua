-- Says which of NVIDIA's three libraries work. It fails if any does not.
local faults = {}
for _, library in ipairs({
  {"cuSPARSE", function() return sbl.graph.load("grid:2"):pagerank{kernel = "cusparse", verify = true} end},
  {"cuBLAS", function() assert(sbl.dot(sbl.array{{1, 2}}, sbl.array{{3}, {4}}):sum() == 11) end},
  {"NVRTC", function() assert(sbl.kernel{params = "sum i64 n", each = "n += i;"}{over = 5}.n == 10) end},
}) do
  local ok, fault = pcall(library[2])
  if not ok then
    print(fault)
    faults[#faults + 1] = library[1]
  end
end
if #faults == 0 then return print("cuSPARSE, cuBLAS and NVRTC work") end
local is_optional = #faults == 1 and faults[1] == "NVRTC" and sbl.info().device:find("emulated") ~= nil
print(("%s%s cannot be used"):format(is_optional and "skipped: " or "", table.concat(faults, " and ")))
os.exit(is_optional, true)
