"""usage: calls_peer.py numpy|cupy BATCH_SECONDS OPERANDS EXPRESSION...

Prints each expression's best mean time and a checksum of its value, as support/calls.lua works them out.
"""
import math
import sys
import time
import timeit

import scipy.sparse
import scipy.sparse.linalg
import scipy.special

import mkl_sparse

if sys.argv[1] == "cupy":
    import cupy as np
    import cupyx.scipy.sparse as sp
    Csr, wait = sp.csr_matrix, np.cuda.Device().synchronize
else:
    import numpy as np
    sp, Csr, wait = scipy.sparse, scipy.sparse.csr_array, lambda: None


def load(described):
    name, number, *paths = described.split(",")
    parts = [np.load(path).copy() for path in paths]  # numpy's own allocation asks for huge pages, as sbl's does
    if len(parts) == 3:
        return name, Csr(tuple(parts), (len(parts[2]) - 1, int(number)))
    return name, parts[0] if parts else int(number)


def cg(a, b, steps):
    x, r, p = np.zeros_like(b), b.copy(), b.copy()
    rr = r @ r
    for _ in range(steps):
        q = a @ p
        alpha = rr / (p @ q)
        x = x + alpha * p
        r = r - alpha * q
        rr, old = r @ r, rr
        p = r + (rr / old) * p
    return x


def checksum(value):
    if isinstance(value, mkl_sparse.Matrix):
        value = value.to_scipy()
    if getattr(value, "ndim", 0) == 0:
        return float(value)
    by_row = np.asarray(value.astype(float).sum(1) if value.ndim == 2 else value, float).ravel()
    return by_row @ (np.arange(1, len(by_row) + 1) % 7 + 1)


def main(batch_seconds, operands, *expressions):
    scope = dict(map(load, operands.split(";")), np=np, sp=sp, special=scipy.special, mkl=mkl_sparse, cg=cg,
                 rng=np.random.default_rng(1))
    for name, value in list(scope.items()):
        if isinstance(value, np.ndarray) and value.dtype.kind == "i":
            scope[name + "0"] = value - 1  # positions from 0
    for expression in expressions:
        timer = timeit.Timer(expression, timer=lambda: wait() or time.perf_counter(), globals=scope)
        found = checksum(eval(expression, scope))
        count = math.ceil(float(batch_seconds) / timer.timeit(1))
        print(min(timer.repeat(3, count)) / count, found)


if __name__ == "__main__":
    main(*sys.argv[2:])
