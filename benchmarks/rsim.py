"""Robust shape interaction (Ji, Salzmann and Li, 2015), as a baseline in NumPy and SciPy.

For each rank from K to 4K it takes the normalised cut of max(V V', 0) ** 3.5, with unit rows in V. It keeps the labels
with the least raw cut over eigengap.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

# In pixels. With it the published error comes out; with 300 and more, one scene is lost.
UNIT = 100

# From the unit rows of V and K, the affinity and the K + 1 largest eigenvalues with their vectors.
Spectrum = Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray, np.ndarray]]


def plain_rsim(tracks: np.ndarray, count: int) -> np.ndarray:
    """Labels for (P, F, 2) tracks without gaps, as one would first write it."""
    shape = np.linalg.svd(_rows(tracks), full_matrices=False)[0][:, : 4 * count]
    return _best_cut(shape, count, _plain_spectrum)


def rsim(tracks: np.ndarray, count: int) -> np.ndarray:
    """The same, tuned: single precision, a power made of products, and Lanczos for the few eigenvectors needed."""
    rows = _rows(tracks)
    shape = rows @ np.linalg.eigh(rows.T @ rows)[1][:, : -4 * count - 1 : -1]
    return _best_cut((shape / np.linalg.norm(shape, axis=0)).astype(np.float32), count, _fast_spectrum)


def _rows(tracks: np.ndarray) -> np.ndarray:
    return np.dstack([(tracks - tracks.mean(axis=(0, 1))) / UNIT, np.ones(tracks.shape[:2])]).reshape(len(tracks), -1)


def _plain_spectrum(unit: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    affinity = np.maximum(unit @ unit.T, 0) ** 3.5
    scale = 1 / np.sqrt(affinity.sum(axis=1) + 1)
    normalised = (affinity + 0.5 * np.eye(len(unit))) * scale * scale[:, None]
    return affinity, *eigh(normalised, subset_by_index=(len(unit) - count - 1, len(unit) - 1))


def _fast_spectrum(unit: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # The floor keeps the powers from becoming subnormal.
    cosines = np.maximum(unit @ unit.T.copy(), 1e-5)
    affinity = np.sqrt(cosines)
    for _ in range(3):
        affinity *= cosines
    scale = 1 / np.sqrt(affinity.sum(axis=1) + 1)
    normalised = np.multiply(affinity, scale, out=cosines)
    normalised *= scale[:, None]
    normalised.flat[:: len(unit) + 1] += 0.5 * scale**2
    return affinity, *eigsh(normalised, count + 1, which="LA", v0=scale + unit[:, -1], ncv=3 * count + 6, tol=1e-4)


def _best_cut(shape: np.ndarray, count: int, spectrum: Spectrum) -> np.ndarray:
    candidates = []
    for rank in range(count, shape.shape[1] + 1):
        affinity, values, vectors = spectrum(_unit(shape[:, :rank]), count)
        labels = _discretise(_unit(vectors[:, 1:]))
        members = np.eye(count, dtype=affinity.dtype)[labels]
        candidates.append((np.vdot(affinity @ members, 1 - members) / max(values[1] - values[0], 1e-9), labels))
    return min(candidates, key=lambda candidate: candidate[0])[1]


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _discretise(unit: np.ndarray) -> np.ndarray:
    """Yu and Shi's rotation towards indicator vectors."""
    rotation = unit[:1]
    while len(rotation) < unit.shape[1]:
        rotation = np.vstack([rotation, unit[np.abs(unit @ rotation.T).sum(axis=1).argmin()]])
    labels = (unit @ rotation.T).argmax(axis=1)
    for _ in range(20):
        left, _, right = np.linalg.svd(np.eye(len(rotation))[labels].T @ unit)
        labels, before = (unit @ (left @ right).T).argmax(axis=1), labels
        if np.array_equal(labels, before):
            break
    return labels
