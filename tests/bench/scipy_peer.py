"""scipy's side of the benchmarks. Each command prints numbers on one line."""
import sys
import time

import numpy as np
import scipy
import scipy.io
import scipy.sparse


def pagerank(in_edges, tolerance, max_iterations):
    """The same iteration as sbl's, in f32. Gives the ranks and the quickest product's time."""
    n = in_edges.shape[0]
    out = in_edges.T @ np.ones(n, in_edges.dtype)
    dead_ends = np.flatnonzero(out == 0)
    inverse = np.divide(1, out, out=np.zeros(n, np.float32), where=out > 0)
    ranks = np.full(n, 1 / n, np.float32)
    quickest = float("inf")
    for _ in range(max_iterations):
        spread = 0.15 * ranks.sum(dtype=float) + 0.85 * ranks[dead_ends].sum(dtype=float)
        contributions = ranks * inverse
        start = time.perf_counter()
        new = in_edges @ contributions
        quickest = min(quickest, time.perf_counter() - start)
        new *= np.float32(0.85)
        new += np.float32(spread / n)
        change = np.abs(new - ranks).sum(dtype=float)
        ranks = new
        if change < tolerance:
            break
    return ranks, quickest


def probe(ranks):
    return float(ranks.astype(float) @ (np.arange(1, len(ranks) + 1) % 7 + 1))


def spmv(path, iterations):
    edges, n = map(int, np.fromfile(path, np.int64, 2, offset=1))
    offsets = np.fromfile(path, np.int64, n + 1, offset=17).astype(np.int32)
    sources = np.fromfile(path, np.int32, edges, offset=17 + 8 * (n + 1))
    matrix = scipy.sparse.csr_array((np.ones(edges, np.float32), sources, offsets), (n, n))
    ranks, seconds = pagerank(matrix, 0, int(iterations))
    print(seconds, probe(ranks))


def load(path):
    start = time.perf_counter()
    in_edges = scipy.io.mmread(path).T.tocsr()
    loaded = time.perf_counter()
    ranks, _ = pagerank(in_edges.astype(np.float32), 1e-6, 500)
    print(loaded - start, time.perf_counter() - start, in_edges.nnz, probe(ranks))


def write(path, kind):
    """About 200 MB of a skewed graph: real and sorted by column, or a pattern in no order."""
    random = np.random.default_rng(1)
    n, count = 1_000_000, 6_000_000 if kind == "real" else 14_600_000
    ends = random.permutation(n)[(random.random((2, count)) ** 2 * n).astype(int)]
    matrix = scipy.sparse.coo_array((random.random(count), tuple(ends)), (n, n)).tocsc().tocoo()
    if kind == "pattern":
        order = random.permutation(matrix.nnz)
        matrix = scipy.sparse.coo_array((matrix.data, (matrix.row[order], matrix.col[order])), (n, n))
    scipy.io.mmwrite(path, matrix, field=kind, symmetry="general")


def version():
    print(scipy.__version__)


if __name__ == "__main__":
    {"spmv": spmv, "load": load, "write": write, "version": version}[sys.argv[1]](*sys.argv[2:])
