-- Wa-tor against populations computed elsewhere. `make bench` checks the published size.
local support = require("support")

if not support.data then
  pending("the published populations: SBL_TEST_DATA is not set")
  return
end

for _, allocator in ipairs(require("sbl.heap_study").ALLOCATORS) do
  for _, size in ipairs({{64, 48, 100}, {512, 384, 200}}) do
    local width, height, steps = table.unpack(size)
    -- The emulator takes about half a minute over the whole of the larger one.
    local is_long = support.is_emulated and width == 512
    if is_long and allocator ~= "soa" and not os.getenv("SBL_TEST_LONG") then steps = 10 end
    it(("%s has the populations of %d by %d to step %d"):format(allocator, width, height, steps), function()
      local heap <close> = sbl.heap{allocator = allocator, bytes = "64MiB"}
      local series = sbl.workloads.wator(heap, {width = width, height = height, steps = steps}).series
      local checked = 0
      for _, expected in ipairs(support.expected("wator.tsv")) do
        local row = expected.width == width and series[expected.step + 1]
        if row then
          assert.same({expected.fish, expected.sharks}, {row.fish, row.sharks})
          checked = checked + 1
        end
      end
      assert.is_true(checked >= 3)
    end)
  end
end
