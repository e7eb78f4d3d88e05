---@meta
-- Tensors, which bindings/tensor.c and mttkrp.c define.

---@class sbl.Tensor
---@field order integer
---@field dims integer[]
---@field nnz integer
---@field blocks integer
---@field key_bits integer
---@field base integer|integer[]
---@field dtype sbl.Real
---@field device sbl.Device
---@field bytes integer
---@field norm fun(self: sbl.Tensor): number
---@field indices fun(self: sbl.Tensor, mode: integer): sbl.Array
---@field values fun(self: sbl.Tensor): sbl.Array
---@field save fun(self: sbl.Tensor, path: string, options: {format: "tns"|"bin"|nil}?): string
---@field to fun(self: sbl.Tensor, device: sbl.Device): sbl.Tensor
---@field mttkrp fun(t: sbl.Tensor, factors: sbl.Array[], mode: integer, options: sbl.MttkrpOptions?): sbl.MttkrpResult
---@field close fun(self: sbl.Tensor)

---@class sbl.TensorLoadOptions: sbl.ArrayOptions
---@field format "auto"|"tns"|"bin"|nil
---@field base integer|integer[]|nil
---@field header boolean?

---@class sbl.TensorRandomOptions: sbl.ArrayOptions
---@field dims integer[]
---@field nnz number?
---@field skew number?
---@field seed integer?

---@class sbl.TensorCooOptions: sbl.ArrayOptions
---@field indices (integer[]|sbl.Array)[]
---@field values number[]|sbl.Array
---@field dims integer[]?

---@class sbl.TensorKernelOptions
---@field kernel string?
---@field stream boolean|"auto"|nil
---@field streams integer?
---@field max_block_size integer?
---@field partitions integer?
---@field verify boolean?

---@class sbl.MttkrpOptions: sbl.TensorKernelOptions
---@field out sbl.Array?

---@class sbl.MttkrpResult: sbl.ProductResult
---@field bytes_streamed integer
---@field block_size integer?

---@class sbl.CpdOptions: sbl.TensorKernelOptions
---@field rank integer?
---@field max_iterations integer?
---@field tolerance number?
---@field seed integer?
---@field init sbl.Array[]?
---@field progress boolean?

---@class sbl.CpdResult
---@field fit number
---@field iterations integer
---@field converged boolean
---@field weights sbl.Array
---@field factors sbl.Array[]
---@field history sbl.Results
---@field seconds number
---@field mttkrp_seconds number
---@field setup_seconds number
---@field bytes_streamed integer
---@field kernel_used string
---@field device string
---@field error number?

---@class sbl.Native
---@field load_tensor fun(path: string, options: sbl.TensorLoadOptions?): sbl.Tensor
---@field random_tensor fun(options: sbl.TensorRandomOptions): sbl.Tensor
---@field tensor_coo fun(options: sbl.TensorCooOptions): sbl.Tensor
---@field tensor_methods sbl.Tensor
