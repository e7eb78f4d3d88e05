"""usage: gapbs_graph.py STEM directed|undirected

Writes STEM.sg and STEM.wsg, gapbs's own formats, from the csr in STEM-{offsets,indices,values}.npy.
"""
import sys

import numpy as np
import scipy.sparse

stem, is_directed = sys.argv[1], sys.argv[2] == "directed"
offsets, indices, values = (np.load(f"{stem}-{part}.npy") for part in ("offsets", "indices", "values"))
vertices = len(offsets) - 1
out_edges = scipy.sparse.csr_array((values, indices, offsets), shape=(vertices, vertices))
sides = [out_edges, out_edges.T.tocsr()] if is_directed else [out_edges]

for extension in ("sg", "wsg"):
    with open(f"{stem}.{extension}", "wb") as file:
        file.write(bytes([is_directed]))
        np.array([out_edges.nnz, vertices], np.int64).tofile(file)
        for side in sides:
            side.indptr.astype(np.int64).tofile(file)
            columns = [side.indices] if extension == "sg" else [side.indices, side.data]
            np.column_stack(columns).astype(np.int32).tofile(file)
