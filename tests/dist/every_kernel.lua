-- Launches each of sbl's GPU kernels on a small input, for the sanitizers. emulator_spec.lua sees to it.
local folder = arg[0]:match("^.*/") .. "kernels/"
local names = require("sbl.native").list_folder(folder)
table.sort(names)
for _, name in ipairs(names) do dofile(folder .. name) end
print("every kernel was launched")
