local dense = sbl.random{50, 50}
local csr, rows = dense:tostype("csr"), dense:tostype("row_sparse")
assert(sbl.allclose(csr:transpose(), dense:transpose()) and sbl.allclose(csr * dense, dense * dense))
assert(sbl.allclose(dense:sum(1), dense:transpose():sum(2)) and sbl.allclose(csr + csr, dense:astype("f32") * 2))
assert(rows:slice(2, 9):retain{1}.nnz == 50 and csr:retain{1}.nnz == 50)
assert(sbl.random{600, 112}:tostype("csr").nnz == 600 * 112) -- whose scan has several tiles
sbl.dot(sbl.zeros({1, 7e4}, {dtype = "f32"}), sbl.zeros({7e4}, {dtype = "f32"})) -- which is added up in parts
local order = sbl.random({50}, {distribution = "normal"}):exp():argsort()
assert(order:cumsum()[50] == sbl.arange(50):sum() and sbl.arange(3):cumsum()[3] == 6)
assert(sbl.allclose(csr:take(order), dense:take(order)))
assert(sbl.allclose(csr:diagonal(), dense:diagonal()) and #sbl.concat{csr, csr}:coo().rows == 5000)
