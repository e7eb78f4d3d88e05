---@meta
-- Heaps and what their workloads return.

---@alias sbl.Allocator "soa"|"bitmap"|"scatter"|"slab"|"system"

---@class sbl.Heap
---@field allocator sbl.Allocator
---@field bytes integer
---@field device sbl.Device
---@field close fun(self: sbl.Heap)
---@field [string] any

---@class sbl.HeapOptions
---@field allocator sbl.Allocator?
---@field bytes sbl.Size
---@field coalesce boolean?
---@field classes sbl.Class[]?
---@field device sbl.Device?

---@class sbl.ClassStats
---@field name string
---@field bytes integer
---@field objects integer
---@field slots integer
---@field block_slots integer?
---@field capacity integer?

---@class sbl.HeapStats
---@field objects integer
---@field slots integer
---@field fragmentation number
---@field data_bytes integer
---@field overhead_bytes integer
---@field blocks integer?
---@field block_bytes integer?
---@field capacity integer?
---@field classes sbl.ClassStats[]

---@class sbl.WorkloadResult
---@field seconds number
---@field setup_seconds number
---@field enumerate_seconds number
---@field device string
---@field kernel_used string
---@field error number?

---@class sbl.ScalabilityResult: sbl.WorkloadResult
---@field alloc_seconds number
---@field free_seconds number
---@field objects integer

---@class sbl.NbodyResult: sbl.WorkloadResult
---@field checksum number

---@class sbl.WatorResult: sbl.WorkloadResult
---@field series sbl.Results

---@class sbl.ChurnResult: sbl.WorkloadResult
---@field allocations integer
---@field refusals integer

---@class sbl.Native
---@field heap fun(options: sbl.HeapOptions, classes: table[]?): sbl.Heap
---@field heap_methods sbl.Heap
---@field workloads table<string, fun(heap: sbl.Heap|string, options: table?): any>
