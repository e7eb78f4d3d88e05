"""usage: calls_peer.py BATCH_SECONDS OPERANDS EXPRESSION...

Prints each expression's best mean time and a checksum of its value, as support/calls.lua works them out.
"""
import math
import sys
import timeit

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg
import scipy.special

import mkl_sparse


def load(described):
    name, number, *paths = described.split(",")
    parts = [np.load(path).copy() for path in paths]  # numpy's own allocation asks for huge pages, as sbl's does
    if len(parts) == 3:
        return name, sp.csr_array(tuple(parts), (len(parts[2]) - 1, int(number)))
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
    if np.ndim(value) == 0:
        return float(value)
    by_row = np.asarray(value.astype(float).sum(1) if value.ndim == 2 else value, float)
    return by_row @ (np.arange(1, len(by_row) + 1) % 7 + 1)


def main(batch_seconds, operands, *expressions):
    scope = dict(map(load, operands.split(";")), np=np, sp=sp, special=scipy.special, mkl=mkl_sparse, cg=cg,
                 rng=np.random.default_rng(1))
    for name, value in list(scope.items()):
        if isinstance(value, np.ndarray) and value.dtype.kind == "i":
            scope[name + "0"] = value - 1  # positions from 0
    for expression in expressions:
        timer = timeit.Timer(expression, globals=scope)
        found = checksum(eval(expression, scope))
        count = math.ceil(float(batch_seconds) / timer.timeit(1))
        print(min(timer.repeat(3, count)) / count, found)


if __name__ == "__main__":
    main(*sys.argv[1:])
