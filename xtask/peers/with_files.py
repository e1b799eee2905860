"""The jobs that start from a CSV file: reading it, and a whole script from file to file."""

import importlib
import pickle
import subprocess
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

import with_scikit
from contest import Array, Entry, Job, Peer, Rows


def reader(library: str, job: Job) -> Entry | None:
    if job.task != "read":
        return None
    # Polars fixes its number of threads when it is imported.
    return Entry(partial(importlib.import_module(library).read_csv, job.file("train.csv")))


def usual(job: Job) -> Any:
    if job.model == "linear-svm":
        return LinearSVC(C=job.settings["c"], tol=0.01)  # LIBLINEAR's own tolerance.
    return with_scikit.standard(job)


def script(choose: Any, job: Job) -> Entry | None:
    if job.task != "program" or (estimator := choose(job)) is None:
        return None
    job.file("untrained.pickle").write_bytes(pickle.dumps(estimator))

    def run(step: str) -> None:
        path = Path(__file__).with_name("file_to_file.py")
        subprocess.run([sys.executable, path, step], cwd=job.folder, check=True)

    def predict(_: None, __: Rows) -> Array:
        run("predict")
        return np.array(job.file("script.csv").read_text().split()[1:], int)

    return Entry(partial(run, "train"), predict)


VERSIONS = [f"Polars {version('polars')}", f"pandas {version('pandas')}"]
PEERS = [
    Peer("Polars", partial(reader, "polars")),
    Peer("pandas", partial(reader, "pandas"), threaded=False),
    Peer("script with oneDAL", partial(script, with_scikit.accelerated)),
    Peer("script with scikit-learn", partial(script, usual)),
]
