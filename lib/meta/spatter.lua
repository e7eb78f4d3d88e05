---@meta
-- Gathers, scatters and ceilings, which bindings/spatter.c defines.

---@class sbl.SpatterResult
---@field bytes integer
---@field seconds number
---@field bandwidth number
---@field actual_bandwidth number?
---@field runs number[]
---@field source_bytes integer
---@field target_bytes integer
---@field index_bytes integer
---@field bytes_written integer?
---@field name string?
---@field kernel_used string
---@field device string

---@class sbl.BandwidthOptions
---@field kind "read"|"write"|"copy"|"triad"|"upload"|nil
---@field bytes sbl.Size? of each array
---@field nruns integer?
---@field device sbl.Device?

---@class sbl.Native
---@field spatter_run fun(plan: table): sbl.SpatterResult
---@field spatter_sizes fun(plan: table): sbl.SpatterResult
---@field bandwidth fun(options: sbl.BandwidthOptions?): {bytes: integer, seconds: number, bandwidth: number}
