"""Judges Limiar's solution against LIBSVM's or LIBLINEAR's: agree.py CASE.

Both objectives are recomputed here, in f64 and by the same code. The reference answers are slow to
get, so they are kept beside the set.
"""

import hashlib
import json
import pickle
import sys
from collections.abc import Callable
from ctypes import c_double
from itertools import combinations
from math import comb
from pathlib import Path
from typing import Any

import numpy as np
from libsvm import svm, svmutil
from scipy.sparse import csr_matrix
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

import with_libsvm
from contest import Array, Job

LEAST_AGREEMENT, LARGEST_GAP = 0.998, 1e-4
MAX_SPARSE_VALUES = 20_000_000  # LIBSVM's own sparse rows are too slow on more.

Machine = tuple[Array, Array]  # Training rows, and their αy.
Verdict = tuple[bool, str]
Answers = tuple[list[int], Array, Array, Array]  # Labels, support rows, their αy, and decisions.


def remembered(job: Job, options: str, solve: Callable[[Job], Any]) -> Any:
    key = hashlib.sha256(f"{with_libsvm.VERSIONS} {options}".encode()).hexdigest()
    path = job.file(f"reference-{key[:16]}.pickle")
    if not path.exists():
        path.write_bytes(pickle.dumps(solve(job)))
    return pickle.loads(path.read_bytes())


def run_libsvm(job: Job) -> Answers:
    model = svmutil.svm_train(job.y, csr_matrix(job.x), with_libsvm.svm_options(job))
    queries = svm.svm_problem(job.truth, csr_matrix(job.queries))
    decisions = (c_double * comb(job.class_count, 2) * queries.l)()
    for row, out in zip(queries.x[: queries.l], decisions, strict=True):
        svm.libsvm.svm_predict_values(model, row, out)
    rows = np.array(model.get_sv_indices()) - 1
    return model.get_labels(), rows, np.array(model.get_sv_coef()), np.array(decisions)


def run_dense_libsvm(job: Job) -> Answers:
    """The copy of LIBSVM inside scikit-learn, which has dense rows. For three classes or more."""
    settings = {"C": job.settings["c"], "gamma": job.gamma, "cache_size": job.settings["cache"]}
    model = SVC(decision_function_shape="ovo", **settings).fit(job.x, job.y)
    decisions = model.decision_function(job.queries)
    return list(model.classes_), model.support_, model.dual_coef_.T, decisions


def libsvm_solution(job: Job) -> tuple[list[Machine], Array]:
    """The machine of each pair, in Limiar's order, and each test row's votes for each class."""
    run = run_dense_libsvm if job.x.size > MAX_SPARSE_VALUES else run_libsvm
    labels, rows, coefficients, decisions = run(job)
    classes, pairs = job.y[rows], list(combinations(range(len(labels)), 2))
    machines = {}
    for i, j in pairs:
        first, second = classes == labels[i], classes == labels[j]
        terms = np.where(first, coefficients[:, j - 1], coefficients[:, i]) * (first | second)
        machines[tuple(sorted([labels[i], labels[j]]))] = (rows[terms != 0], terms[terms != 0])

    winners = np.where(decisions > 0, *np.array(labels)[np.transpose(pairs)])
    votes = (winners[:, :, None] == np.arange(len(labels))).sum(axis=1)
    return [machines[pair] for pair in pairs], votes


def dual_objective(job: Job, machines: list[Machine]) -> Array:
    """Σα − ½‖w‖² for each pair."""
    objectives = []
    for rows, terms in machines:
        gram = rbf_kernel(job.x[rows].astype(float), gamma=job.gamma)
        objectives.append(np.abs(terms).sum() - terms @ gram @ terms / 2)
    return np.array(objectives)


def judge_kernel(job: Job, solution: list[Machine], predictions: Array) -> Verdict:
    machines, votes = remembered(job, with_libsvm.svm_options(job), libsvm_solution)
    clear = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1
    agreement = np.mean((predictions == votes.argmax(axis=1))[clear])
    gaps = dual_objective(job, solution) / dual_objective(job, machines) - 1
    gap = gaps[np.abs(gaps).argmax()]
    return bool(agreement >= LEAST_AGREEMENT and abs(gap) <= LARGEST_GAP), (
        f"{agreement:.2%} of predictions equal LIBSVM's, {np.sum(~clear)} tied votes aside; "
        f"the dual objective is off by {gap:+.1e} of LIBSVM's in the worst pair"
    )


def primal_objective(job: Job, weights: Array) -> Array:
    """½‖w‖² + C Σ max(0, 1 − y(w·x + b))² for each column: the classes, or the second of two."""
    classes = np.arange(job.class_count)[-weights.shape[1] :]
    signs = np.where(job.y[:, None] == classes, 1, -1)
    shortfalls = np.maximum(0, 1 - signs * (job.x @ weights[:-1] + weights[-1]))
    losses = job.settings["c"] * np.square(shortfalls).sum(axis=0)
    return np.asarray(np.square(weights[:-1]).sum(axis=0) / 2 + losses)


def judge_linear(job: Job, weights: Array) -> Verdict:
    theirs = remembered(job, str(job.settings["c"]), lambda job: with_libsvm.linear_fit(job, 2)())
    ratios = primal_objective(job, weights) / primal_objective(job, theirs[:, -weights.shape[1] :])
    return bool(ratios.max() <= 1), (
        f"each class's objective is {ratios.min():.6f} to {ratios.max():.6f} of LIBLINEAR's"
    )


def main(case: dict[str, Any]) -> None:
    job = Job(**case["job"])
    if job.model == "linear-svm":
        passed, finding = judge_linear(job, np.transpose(case["solution"]))
    else:
        machines = [(np.array(rows), np.array(terms)) for rows, terms in case["solution"]]
        passed, finding = judge_kernel(job, machines, np.array(case["predictions"]))
    print(json.dumps({"passed": passed, "finding": finding}))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()))
