-- A script's kernels beside the built-in ones.
local is_emulated = sbl.info().device:find("emulated")
local _, fault = pcall(sbl.kernel{each = ";"}, {over = 0})
if tostring(fault):find("does not compile") or tostring(fault):find("there is no compiler") then
  return print("skipped: " .. tostring(fault):match("[^\n]*"))
end

local rows = {}
dofile(arg[0]:match("^.*/") .. "../support/user_kernels.lua")(is_emulated and 256 or 1 << 28, is_emulated and 20 or
  20000,
  function(name, ratio)
    rows[#rows + 1] = {name = name, ratio = ratio}
    if not is_emulated then print(("ratio: a script's %s: %.2f times the built-in time"):format(name, ratio)) end
  end)
if not is_emulated then sbl.results(rows):save(sbl.out("user-kernels.csv")) end
print(("%d cases checked%s"):format(#rows, is_emulated and "; emulated times are not kept" or ""))
