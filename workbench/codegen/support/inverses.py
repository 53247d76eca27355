"""Inverses of sums of positive semidefinite matrices, held as triangular factors."""

import numpy as np
import scipy

from workbench.codegen.support.coordinate_sums import _dot, _sum
from workbench.codegen.support.inputs import Array
from workbench.codegen.support.linear_algebra import (
    _SINGULAR,
    _cholesky,
    _diag,
    _diagonal,
    _pivoted,
    _root,
    _transposed,
)


def _substituted(factor: Array, vector: Array, back: bool = False) -> Array:
    """The inverse of a lower triangular factor, or `back` of its transpose, times each vector."""
    if factor.ndim > 2:
        return np.linalg.solve(_transposed(factor) if back else factor, vector[..., None])[..., 0]
    if vector.size == 0:
        return vector
    rows = vector.reshape(-1, len(factor))
    return scipy.linalg.blas.dtrsm(1.0, factor, rows, side=1, lower=1, trans_a=not back).reshape(vector.shape)


class _Inverse:
    """The inverse of P, the sum of the parts. With a `root` L, (S^-1 + P)^-1 for S = L L', as L (I + L' P L)^-1 L'.

    A large part can round away the others in the sum. The factor then comes from the parts' own roots, by QR.
    """

    def __init__(self, *parts: Array, root: Array = None) -> None:
        self.root, self.singular = root, False
        self.known = getattr(parts[0], "inverse", None) if len(parts) == 1 and root is None else None
        self.ranges: list[tuple[Array, Array, Array]] = []  # of each part: its root, pivots, and rows of Q
        self.fits: list[tuple[Array, Array]] = []  # of each part that knows its rows: the part, and its rows of Q
        total: Array = sum(parts[1:], parts[0])
        inner = total
        if root is not None:
            inner = np.eye(root.shape[-1]) + _transposed(root) @ total @ root
        if inner.ndim > 2:
            self.factor = _cholesky(inner)
            return
        self.factor, failed = scipy.linalg.lapack.dpotrf(inner.T, lower=1)
        rounded = total.diagonal() if root is None else (abs(total) @ abs(root) * abs(root)).sum(0)
        least = 1e-12 if inner is parts[0] else 1e-5  # a pivot, against what was rounded on the way to it
        if failed or np.count_nonzero(self.factor.diagonal() ** 2 < least * rounded):
            self._from_roots(parts, total)

    def _from_roots(self, parts: tuple[Array, ...], total: Array) -> None:
        roots, size = [_pivoted(np.asarray(part)) for part in parts], len(self.factor)
        rank, unit = size, np.eye(size)
        if self.root is None:
            if not any(len(kept) == size for _, kept in roots):
                parts, roots = (np.asarray(total),), [_pivoted(np.asarray(total))]
            rank, self.root, unit = max(len(kept) for _, kept in roots), unit, 0 * unit
        known = [getattr(part, "rows", None) is not None for part in parts]
        own_rows = [
            np.sqrt(part.scale) * part.rows if knows else root.T
            for part, knows, (root, _) in zip(parts, known, roots, strict=True)
        ]
        blocks = [*(rows @ self.root for rows in own_rows), unit]
        rows = np.concatenate(blocks)
        order = np.argsort(-abs(rows).max(1))  # with large rows first, and pivoting, small rows keep their digits
        q, r, columns = scipy.linalg.qr(rows[order], mode="economic", pivoting=True, check_finite=False)
        self.factor, self.root, self.singular = r[:rank, :rank].T, self.root[:, columns[:rank]], rank < size
        shares = np.split(q[np.argsort(order), :rank], np.cumsum([len(block) for block in blocks[:-1]]))
        for part, knows, (root, kept), share in zip(parts, known, roots, shares, strict=False):
            if knows:
                self.fits.append((part, share))
            else:
                self.ranges.append((root, kept, share))

    def _whitened(self, vector: Array) -> Array:
        """The factor's inverse times the vector. If that lies in a large part's range, Q gives it with less loss."""
        for part, share in self.fits:
            if part.scale and np.array_equal(getattr(vector, "rows", ()), part.rows):
                return vector.scale / np.sqrt(part.scale) * vector.right @ share
        vector = np.asarray(vector)
        direct = vector if self.root is None else (vector[..., None, :] @ self.root)[..., 0, :]
        white, least = _substituted(self.factor, direct), np.inf
        for root, kept, share in self.ranges:
            weights = _substituted(root[kept], vector[..., kept])
            length, missed = abs(weights).max(initial=0), abs(weights @ root.T - vector)
            if length < least and (missed <= 1e-10 * abs(weights) @ abs(root.T)).all():
                white, least = weights @ share, length
        return white

    def _require_inverse(self) -> None:
        if self.singular:
            raise ValueError(_SINGULAR)

    def log_det(self) -> Array:
        """Of P or, with a root, of I + S P."""
        self._require_inverse()
        return 2 * _sum(np.log(abs(_diagonal(self.factor))))

    def quadratic(self, vector: Array) -> Array:
        """A singular matrix will do, for a vector in its range."""
        white = self._whitened(vector)
        return _dot(white, white)

    def times(self, *summands: Array) -> Array:
        self._require_inverse()
        each = summands if self.ranges or self.fits else [sum(summands[1:], summands[0])]
        solved = _substituted(self.factor, sum(map(self._whitened, each)), back=True)
        return solved if self.root is None else (solved[..., None, :] @ _transposed(self.root))[..., 0, :]

    def matrix(self) -> Array:
        if self.known is not None:  # a posterior had it from its statistic
            return self.known
        self._require_inverse()
        root = np.eye(self.factor.shape[-1]) if self.root is None else self.root
        half = _substituted(self.factor if self.factor.ndim == 2 else self.factor[..., None, :, :], root)
        return half @ _transposed(half)


class _Complement:
    """(S^-1 + D^2)^-1 for a diagonal D, as D^-1 (I - (I + D S D)^-1) D^-1: one factorisation, and no product."""

    def __init__(self, covariance: Array, scale: Array) -> None:
        inner = covariance * scale
        inner *= scale[:, None]
        inner.flat[:: len(scale) + 1] += 1
        self.scale, self.factor = scale, scipy.linalg.lapack.dpotrf(inner.T, lower=1, overwrite_a=1)[0]

    def log_det(self) -> Array:
        return 2 * _sum(np.log(self.factor.diagonal()))

    def times(self, *summands: Array) -> Array:
        scaled = sum(summands[1:], summands[0]) / self.scale
        return (scaled - _substituted(self.factor, _substituted(self.factor, scaled), back=True)) / self.scale

    def matrix(self) -> Array:
        lower = scipy.linalg.lapack.dpotri(self.factor, lower=1)[0]
        result = lower + lower.T
        result.flat[:: len(result) + 1] = lower.diagonal() - 1
        result /= -self.scale
        result /= self.scale[:, None]
        return result


def _shrunk(covariance: Array, *precisions: Array) -> _Inverse:
    """(S^-1 + P)^-1. S is never inverted and may be singular."""
    return _Inverse(*precisions, root=_root(covariance))


def _shrunk_by_diagonal(covariance: Array, precision: Array) -> _Inverse | _Complement:
    size = covariance.shape[-1]
    if covariance.ndim == 2 and np.ndim(precision) < 2:
        gain = precision * covariance.diagonal()
        if gain.min() > 1e-2 and gain.max() < 1e5:  # the subtraction loses few digits here
            return _Complement(covariance, np.sqrt(precision) * np.ones(size))
    return _shrunk(covariance, _diag(precision, size))
