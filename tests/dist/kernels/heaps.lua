for _, allocator in ipairs(require("sbl.heap_study").ALLOCATORS) do
  local heap <close> = sbl.heap{allocator = allocator, bytes = "256KiB"}
  sbl.workloads.scalability(heap, {threads = 40, per_thread = 2, verify = true})
  sbl.workloads.nbody(heap, {bodies = 70, steps = 1, verify = true})
  sbl.workloads.wator(heap, {width = 6, height = 6, steps = 2, verify = true})
  if allocator == "soa" or allocator == "system" then
    sbl.workloads.churn(heap, {threads = 40, per_thread = 2, rounds = 1})
    local Point = sbl.class("Point", "f32 x")
    sbl.heap{allocator = allocator, bytes = "256KiB", classes = {Point}}:column(Point, "x")
  end
end
