local graph = sbl.graph.load("kron:5", {weighted = true})
for _, dtype in ipairs({"f32", "f64"}) do
  for _, options in ipairs({{kernel = "switched", switch_degree = 8, switch_limit = 1},
    {kernel = "classes", switch_degree = 4, hub_degree = 16, column_block = 20}, {method = "gauss_seidel"}}) do
    options.dtype, options.max_iterations, options.verify = dtype, 2, true
    graph:pagerank(options)
  end
end
for _, searched in ipairs({graph, sbl.graph.load("web:6", {weighted = true})}) do
  local source = searched:degrees("out"):argmax()
  searched:bfs{source = source, verify = true}
  searched:sssp{source = source, delta = 0.1, verify = true}
  searched:components{verify = true}
end
graph:components{kernel = "shiloach_vishkin", verify = true}
