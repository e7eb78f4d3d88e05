-- The checks of results:plot's options.
local check = require("sbl.check")

local OPTIONS = {"kind", "x", "y", "z", "by", "panel", "logx", "logy", "logz", "xlabel", "ylabel", "zlabel", "title",
  "legend", "legend_at", "size", "font_size", "errorbars", "same_scale", "file", "best", "reference", "labels",
  "columns"}
local NO_EFFECT = {
  line = {"z", "zlabel", "logz", "best", "labels"},
  scatter = {"z", "zlabel", "logz", "best", "labels"},
  bar = {"z", "zlabel", "logz", "best", "logx"},
  box = {"z", "zlabel", "logz", "best", "logx", "labels", "errorbars"},
  heatmap = {"by", "legend", "legend_at", "errorbars", "logx", "logy", "reference", "labels"},
}

---@param options sbl.PlotOptions
---@return string kind
return function(options)
  check.options(check.type(options, "the options of plot", "table"), "plot", OPTIONS)
  local kind = check.choice(options.kind or "line", "kind", {"line", "bar", "scatter", "heatmap", "box"})
  check.optional_fields(options, "string", {"xlabel", "ylabel", "zlabel", "title", "legend", "file"})
  check.optional_fields(options, "boolean", {"errorbars", "same_scale", "labels"})
  check.optional_positive(options.font_size, "font_size")
  for _, name in ipairs({"logx", "logy", "logz"}) do
    local log = options[name]
    if log and log ~= true and log ~= 2 and log ~= 10 then check.fail("%s is true, false, 2 or 10", name) end
  end
  for _, name in ipairs(NO_EFFECT[kind]) do
    if options[name] then check.fail("%s has no effect on a plot of kind %q", name, kind) end
  end
  for name, needed in pairs({legend = "by", legend_at = "by", columns = "panel"}) do
    if options[name] and not options[needed] then check.fail("%s has no effect without %s", name, needed) end
  end
  if options.legend_at ~= nil then check.choice(options.legend_at, "legend_at", {"right", "top", "bottom", "none"}) end
  if options.legend and options.legend_at == "none" then check.fail('legend has no effect with legend_at = "none"') end
  if options.best ~= nil then check.choice(options.best, "best", {"min", "max"}) end
  if options.columns ~= nil and (check.finite(options.columns, "columns") < 1 or options.columns % 1 ~= 0) then
    check.fail("columns must be a whole number above 0, got %s", options.columns)
  end
  if options.reference ~= nil and check.finite(options.reference, "reference") <= 0 and options.logy then
    check.fail("a log scale cannot show a reference of %s", options.reference)
  end
  local size = options.size and check.list(options.size, "size")
  if size and #size > 2 then check.fail("size is {width, height}, or {width}") end
  for i = 1, size and math.max(#size, 1) or 0 do
    local inches = check.finite(size and size[i], "each of size's width and height")
    if inches < 1 or inches > 100 then check.fail("size is {width, height} in inches, 1 to 100, got %s", inches) end
  end
  if options.file then require("sbl.figure.gnuplot").check_path(options.file) end
  return kind
end
