"""MKL, GraphBLAS and scipy on a product that sbl has saved as .npy files.

usage: sparse_peer.py PEER STEM. It prints the peer's version, its best time and the sum of its result.
"""
import sys
import time

import numpy as np


def with_scipy(offsets, indices, values, right):
    import scipy.sparse
    matrix = scipy.sparse.csr_array((values, indices, offsets), (len(offsets) - 1, len(right)))
    return scipy.__version__, lambda: matrix @ right


def with_graphblas(offsets, indices, values, right):
    import graphblas as gb
    matrix = gb.Matrix.from_csr(offsets, indices, values, ncols=len(right))
    shape = (matrix.nrows,) + right.shape[1:]
    kind = gb.Vector if right.ndim == 1 else gb.Matrix
    operand, out = kind.from_dense(right), kind.from_dense(np.zeros(shape, right.dtype))

    def multiply():  # Adding into a full output is its fastest form.
        out(gb.binary.plus) << matrix @ operand
        out.wait()

    multiply()
    first = out.to_dense()
    return ".".join(map(str, gb.ss.about["library_version"])), lambda: multiply() or first


def with_mkl(offsets, indices, values, right):
    import mkl_sparse as mkl
    import scipy.sparse
    csr = scipy.sparse.csr_array((values, indices, offsets), (len(offsets) - 1, len(right)))
    matrix = mkl.Matrix(csr.dtype, csr).optimize(mkl.PLAIN, right.size // len(right))
    out = np.zeros((csr.shape[0],) + right.shape[1:], csr.dtype)
    return mkl.version(), lambda: matrix.multiply(mkl.PLAIN, right, out)


def main(peer, stem):
    # A copy is numpy's own allocation, which asks for huge pages as sbl's does.
    arrays = [np.load(f"{stem}-{part}.npy").copy() for part in ("offsets", "indices", "values", "right")]
    version, multiply = {"scipy": with_scipy, "graphblas": with_graphblas, "mkl": with_mkl}[peer](*arrays)
    times = []
    while len(times) < 3 or sum(times) < 0.5:
        start = time.perf_counter()
        result = multiply()
        times.append(time.perf_counter() - start)
    print("v" + version, min(times), result.sum(dtype=float))


if __name__ == "__main__":
    main(*sys.argv[1:])
