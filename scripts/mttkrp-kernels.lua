-- BLCO takes `hierarchical` for modes of at most 100 rows, and `register` for the rest.
local study = require("sbl.study")
local options = sbl.options{
  description = "How do the MTTKRP kernels compare, on each mode and at each rank?",
  inputs = {default = {"zipf:12092x9184x28818:1e6", "zipf:183x24x1140x1717:1e6"}, help = study.TENSORS_HELP},
  {"ranks", {16, 32}, "the ranks"},
  study.repeats(),
}

local kernels = study.kernels_but_the_reference("mttkrp")
local measured = study.sweep{
  inputs = options.inputs, repeats = options.repeats, within = {"rank", "mode"},
  axes = {{rank = options.ranks}, {mode = sbl.range(1, 8)}, {kernel = kernels}},
  load = function(path) return {tensor = sbl.tensor.load(path), factors = {}, errors = {}} end,
  where = function(p, on) return p.mode <= on.tensor.order end,
  run = function(p, on)
    on.factors[p.rank] = on.factors[p.rank] or on.tensor:random_factors(p.rank)
    local function multiply(verify) return on.tensor:mttkrp(on.factors[p.rank], p.mode,
      {kernel = p.kernel, verify = verify}) end
    local case = table.concat({p.rank, p.mode, p.kernel}, " ")
    on.errors[case] = on.errors[case] or multiply(true).error -- once, since the reference is slow
    local result = multiply(false)
    result.error = on.errors[case]
    return result
  end,
}:normalize{column = "seconds", within = {"input", "rank", "mode"}, baseline = {kernel = "auto"}, as = "relative"}

measured = study.add_ceiling(measured)
local summary = measured:group{by = {"kernel"}, geomean = {"relative", "bandwidth", "of_ceiling"},
  max = "error"}:sort("relative")
study.report{
  name = "kernels", rows = measured, shown = summary,
  finding = "by the geometric mean over all cases, the time relative to auto is " ..
    study.enumerate(summary, function(row)
    return (row.relative and ("%.2f"):format(row.relative) or ("unknown (" .. row.status .. ")")) .. " for " ..
      row.kernel
  end),
  plot = {kind = "bar", x = "mode", y = "seconds", by = "kernel", panel = {"input", "rank"}, logy = true},
}
