"""What a peer is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rows = Any  # A NumPy array, or SciPy's compressed sparse rows.


@dataclass
class Job:
    """One workload, as `cargo xtask bench` describes it."""

    task: str
    model: str
    folder: str
    width: int
    threads: int
    given: dict[str, list[str]]  # The settings that it names, with a grid's several values.
    settings: dict[str, Any] = field(default_factory=dict)  # All of them, defaults included.
    folds: list[int] = field(default_factory=list)  # For a grid, the fold of each training row.
    steps: int = 1  # The epochs that Limiar ran.
    limit: float = 0  # Seconds, until some peer has finished.
    best: float | None = None  # The seconds of the fastest peer so far.

    def file(self, name: str) -> Path:
        return Path(self.folder) / name

    @cached_property
    def x(self) -> Rows:
        return self.rows("train")

    @cached_property
    def y(self) -> Array:
        return np.fromfile(self.file("train.y"), "<u4").astype(int)

    @cached_property
    def queries(self) -> Rows:
        return self.rows("test")

    @cached_property
    def truth(self) -> Array:
        return np.fromfile(self.file("test.y"), "<u4").astype(int)

    @property
    def sparse(self) -> bool:
        return self.file("train.columns").exists()

    @property
    def class_count(self) -> int:
        return int(self.y.max()) + 1

    @property
    def hidden(self) -> list[int]:
        return [int(size) for size in str(self.settings["hidden"]).split("x")]

    @property
    def batch(self) -> int:
        """For `auto`, scikit-learn's own default."""
        batch = self.settings["batch"]
        return min(200 if batch == "auto" else int(batch), len(self.y))

    def rows(self, part: str) -> Rows:
        values = np.fromfile(self.file(f"{part}.x"), "<f4")
        if self.sparse:
            from scipy.sparse import csr_matrix  # PyTorch's environment has no SciPy.

            columns = np.fromfile(self.file(f"{part}.columns"), "<i4")
            starts = np.fromfile(self.file(f"{part}.starts"), "<i4")
            return csr_matrix((values, columns, starts), (len(starts) - 1, self.width), float)
        layout: Any = {"matrix": "F"}.get(self.task, "C")
        precision = float if self.task in ("f64", "matrix") else np.float32
        return values.reshape(-1, self.width).astype(precision, layout)

    @cached_property
    def gamma(self) -> float:
        """The kernel's γ as a number, since the peers give `scale` another meaning."""
        gamma = self.settings["gamma"]
        if gamma != "scale":
            return 1 / self.width if gamma == "auto" else float(gamma)
        if self.sparse:
            return float(1 / (self.x.power(2).mean(0) - np.square(self.x.mean(0))).sum())
        return float(1 / self.x.var(axis=0, dtype=float).sum())


@dataclass
class Entry:
    """The two calls that are timed. Whatever comes before them is off the clock."""

    fit: Callable[[], Any]
    # Gives classes, or a probability per class. Without it, `fit` gives a grid's scores or nothing.
    predict: Callable[[Any, Rows], Array] | None = None


@dataclass
class Peer:
    """One way to do some jobs. `enter` gives None for any other."""

    name: str
    enter: Callable[[Job], Entry | None]
    threaded: bool = True
