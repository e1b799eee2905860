"""A plain baseline for the dual perceptron, which no peer has: one against one, with no pocket.

It keeps every row's decision value, so a mistake costs one kernel row and a right answer nothing.
"""

from itertools import combinations

import numpy as np

from contest import Array, Entry, Job, Peer

Expansion = tuple[Array, Array]  # Rows, and their coefficients: a column per pair of classes.


def enter(job: Job) -> Entry | None:
    if job.model != "kernel-perceptron" or job.settings["kernel"] != "rbf" or job.sparse:
        return None
    gamma, classes = job.gamma, np.arange(job.class_count)
    pairs = np.array(list(combinations(classes, 2)))

    def kernel(x: Array, norms: Array, z: Array) -> Array:
        """RBF, plus 1 for the bias."""
        squared = norms[:, None] + np.square(z).sum(axis=1) - 2 * (x @ z.T)
        return np.asarray(np.exp(-gamma * squared) + 1)

    def fit_pair(x: Array, signs: Array) -> Array:
        norms, margins, mistakes = np.square(x).sum(axis=1), np.zeros(len(x)), np.zeros(len(x))
        for _ in range(job.settings["epochs"]):
            row = 0
            while (wrong := margins[row:] <= 0).any():
                row += int(wrong.argmax())
                mistakes[row] += 1
                margins += signs[row] * signs * kernel(x, norms, x[row : row + 1])[:, 0]
                row += 1
        return np.asarray(mistakes * signs)

    def fit() -> Expansion:
        coefficients = np.zeros((len(job.y), len(pairs)), np.float32)
        for column, pair in enumerate(pairs):
            rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(job.y, pair)))
            signs = np.where(job.y[rows] == pair[1], 1, -1)
            coefficients[rows, column] = fit_pair(job.x[rows], signs)
        used = coefficients.any(axis=1)
        return job.x[used], coefficients[used]

    def predict(model: Expansion, rows: Array) -> Array:
        second = kernel(rows, np.square(rows).sum(axis=1), model[0]) @ model[1] > 0
        ballots = (pairs[:, :, None] == classes).astype(np.float32)
        return np.asarray((~second @ ballots[:, 0] + second @ ballots[:, 1]).argmax(axis=1))

    return Entry(fit, predict)


VERSIONS = [f"NumPy {np.__version__}"]
PEERS = [Peer("plain NumPy", enter)]
