"""faiss's exact indexes, with a vote on top."""

from typing import Any

import faiss
import numpy as np

from contest import Array, Entry, Job, Peer

METRICS = {
    "euclidean": faiss.METRIC_L2,
    "manhattan": faiss.METRIC_L1,
    "chebyshev": faiss.METRIC_Linf,
    "cosine": faiss.METRIC_INNER_PRODUCT,
}


def enter(job: Job) -> Entry | None:
    s = job.settings
    if job.model != "knn" or job.sparse or job.task == "program" or s["vote"] != "uniform":
        return None
    metric, class_count = s["metric"], job.class_count
    if metric == "hamming" and not np.isin(job.x, (0, 1)).all():
        return None
    faiss.omp_set_num_threads(job.threads)

    def prepared(rows: Array) -> Array:
        if metric == "hamming":
            return np.packbits(rows > 0, axis=1)
        if metric == "cosine":
            rows = rows.astype(np.float32)
            faiss.normalize_L2(rows)
        return rows

    def fit() -> Any:
        rows = prepared(job.x)
        index: Any
        if metric == "hamming":
            index = faiss.IndexBinaryFlat(8 * rows.shape[1])
        else:
            index = faiss.IndexFlat(job.width, METRICS[metric])
        index.add(rows)
        return index

    def predict(index: Any, rows: Array) -> Array:
        votes = np.zeros((len(rows), class_count), int)
        for labels in job.y[index.search(prepared(rows), s["k"])[1]].T:
            votes[np.arange(len(rows)), labels] += 1
        return np.asarray(votes.argmax(axis=1))

    return Entry(fit, predict)


VERSIONS = [f"faiss {faiss.__version__}"]
PEERS = [Peer("faiss", enter)]
