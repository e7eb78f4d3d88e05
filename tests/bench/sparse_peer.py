"""MKL, GraphBLAS and scipy on a product that sbl has saved as .npy files.

usage: sparse_peer.py PEER STEM. It prints the peer's version, its best time and the sum of its result.
"""
import ctypes
import glob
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


class MatrixKind(ctypes.Structure):
    _fields_ = [("type", ctypes.c_int), ("mode", ctypes.c_int), ("diagonal", ctypes.c_int)]


def with_mkl(offsets, indices, values, right):
    plain, general, row_major = 10, MatrixKind(20, 0, 0), 101
    mkl = ctypes.CDLL(glob.glob(sys.prefix + "/lib/libmkl_rt.so*")[0])
    rows, width = len(offsets) - 1, right.size // len(right)
    out = np.zeros((rows, width), np.float32)
    handle, one, zero = ctypes.c_void_p(), ctypes.c_float(1), ctypes.c_float(0)

    def call(name, *arguments):
        passed = [ctypes.c_void_p(a.ctypes.data) if isinstance(a, np.ndarray) else a for a in arguments]
        assert getattr(mkl, "mkl_sparse_" + name)(*passed) == 0, name
        return out

    call("s_create_csr", ctypes.byref(handle), 0, rows, len(right), offsets, offsets[1:], indices, values)
    if width == 1:
        call("set_mv_hint", handle, plain, general, 100000)
    else:
        call("set_mm_hint", handle, plain, general, row_major, width, 100000)
    call("optimize", handle)
    version = (ctypes.c_int * 16)()
    mkl.MKL_Get_Version(version)
    name = f"{version[0]}.{version[2]}"
    if width == 1:
        return name, lambda: call("s_mv", plain, one, handle, general, right, zero, out)
    return name, lambda: call("s_mm", plain, one, handle, general, row_major, right, width, width, zero, out, width)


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
