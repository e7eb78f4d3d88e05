-- A script's kernels beside the built-in ones.
require("support.peers").print_machine()
require("support.user_kernels")(1 << 26, 20000, function(name, ratio)
  print(("%s: %.2f times the built-in time; the target is at most 1.1"):format(name, ratio))
end)
