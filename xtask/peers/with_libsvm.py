"""LIBSVM and LIBLINEAR. Their input is converted off the clock."""

from ctypes import c_double
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from liblinear import liblinearutil
from libsvm import svm, svmutil
from scipy.sparse import csr_matrix

from contest import Array, Entry, Job, Peer, Rows

KERNELS = ["linear", "polynomial", "rbf", "sigmoid"]


def svm_options(job: Job) -> str:
    s = job.settings
    kernel = f"-t {KERNELS.index(s['kernel'])} -g {job.gamma} -d {s['degree']} -r {s['coef0']}"
    calibrate = int(job.task == "calibrate")
    return f"-q -c {s['c']} -e {s['tolerance']} -m {s['cache']} -b {calibrate} {kernel}"


def libsvm(job: Job) -> Entry | None:
    if job.model != "svm" or job.task in ("grid", "row", "program"):
        return None
    problem = svm.svm_problem(job.y, csr_matrix(job.x))
    queries = svm.svm_problem(job.truth, csr_matrix(job.queries))
    nodes = queries.x[: queries.l]

    def classes(model: Any, _: Rows) -> Array:
        return np.array([svm.libsvm.svm_predict(model, row) for row in nodes])

    def probabilities(model: Any, _: Rows) -> Array:
        table = (c_double * job.class_count * queries.l)()
        for row, out in zip(nodes, table, strict=True):
            svm.libsvm.svm_predict_probability(model, row, out)
        return np.array(table)[:, np.argsort(model.get_labels())]

    fit = partial(svmutil.svm_train, problem, svm_options(job))
    return Entry(fit, probabilities if job.task == "calibrate" else classes)


def linear_fit(job: Job, solver: int) -> Any:
    """A call that gives the weights: a column per class, with the biases in the last row."""
    problem = liblinearutil.problem(job.y, csr_matrix(job.x), bias=1)

    def fit() -> Array:
        model = liblinearutil.train(problem, f"-q -s {solver} -c {job.settings['c']} -B 1")
        columns = job.class_count if job.class_count > 2 else 1
        weights = np.ctypeslib.as_array(model.w, (job.width + 1, columns))
        by_label = weights if columns > 1 else np.hstack([weights, -weights])
        return np.asarray(by_label[:, np.argsort(model.get_labels())])

    return fit


def liblinear(loss: str, solver: int, job: Job) -> Entry | None:
    if job.model != "linear-svm" or job.settings["loss"] != loss or job.task == "program":
        return None

    def predict(weights: Array, rows: Rows) -> Array:
        """One matrix product, which is faster than LIBLINEAR's own loop."""
        return np.asarray((rows @ weights[:-1].astype(rows.dtype) + weights[-1]).argmax(axis=1))

    return Entry(linear_fit(job, solver), predict)


VERSIONS = [f"{name.upper()} {version(f'{name}-official')}" for name in ("libsvm", "liblinear")]
PEERS = [
    Peer("LIBSVM", libsvm),
    Peer("LIBLINEAR -s 2", partial(liblinear, "squared-hinge", 2), threaded=False),
    Peer("LIBLINEAR -s 1", partial(liblinear, "squared-hinge", 1), threaded=False),
    Peer("LIBLINEAR -s 3", partial(liblinear, "hinge", 3), threaded=False),
]
