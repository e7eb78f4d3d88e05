for _, allocator in ipairs(require("sbl.heap_study").ALLOCATORS) do
  local heap <close> = sbl.heap{allocator = allocator, bytes = "256KiB"}
  sbl.workloads.scalability(heap, {threads = 40, per_thread = 2, verify = true})
  sbl.workloads.nbody(heap, {bodies = 70, steps = 1, verify = true})
  sbl.workloads.wator(heap, {width = 6, height = 6, steps = 2, verify = true})
  if allocator == "soa" or allocator == "system" then
    sbl.workloads.churn(heap, {threads = 40, per_thread = 2, rounds = 1})
    local Point = sbl.class("Point", "f32 x")
    local checked <close> = sbl.heap{allocator = allocator, bytes = "256KiB", classes = {Point}, debug = true}
    checked:column(Point, "x")
    require("sbl.native").heap_reap(checked, {checked:references(Point, 3)}) -- as a method would, with no compiler
  end
  if allocator == "soa" then
    assert(sbl.workloads.wator(heap, {width = 32, height = 24, steps = 4, verify = true, defragment = true}).moved > 0)
  end
end
