"""Records scikit-learn's answers for recorded.rs: `python record_scores.py > recorded.json`."""

import json
import sys
import warnings
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from scipy.stats import binomtest
from sklearn import calibration, metrics

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def curves(positive: NDArray[np.bool_], score: Floats, weights: Floats) -> dict[str, Any]:
    """One class's curves from left to right, as lists of x and y."""
    x, y, _ = metrics.roc_curve(positive, score, sample_weight=weights, drop_intermediate=False)
    precision, recall, _ = metrics.precision_recall_curve(positive, score, sample_weight=weights)
    return {
        "roc": [x.tolist(), y.tolist()],
        "precision_recall": [recall[::-1].tolist(), precision[::-1].tolist()],
    }


def scores(name: str, truth: Ints, tallies: Ints, weights: Floats | None = None) -> dict[str, Any]:
    """Every score, for probabilities in proportion to whole tallies, which tie often."""
    p = tallies / tallies.sum(axis=1, keepdims=True)
    labels = list(range(p.shape[1]))
    predicted = p.argmax(axis=1)
    w = np.ones(len(truth)) if weights is None else weights
    given = {"sample_weight": w}
    per_class = metrics.precision_recall_fscore_support
    ranked = [1] if len(labels) == 2 else sorted(set(truth.tolist()))
    interval = binomtest(int((truth == predicted).sum()), len(truth)).proportion_ci(method="wilson")

    def mean_area(area: Any) -> float:
        return float(np.mean([area(truth == c, p[:, c], **given) for c in ranked]))

    return {
        "name": name,
        "truth": truth.tolist(),
        "tallies": tallies.tolist(),
        "weights": w.tolist(),
        "confusion": metrics.confusion_matrix(truth, predicted, labels=labels, **given).tolist(),
        "per_class": np.transpose(per_class(truth, predicted, labels=labels, **given)).tolist(),
        "macro_average": per_class(truth, predicted, average="macro", **given)[:3],
        "accuracy": metrics.accuracy_score(truth, predicted, **given),
        "interval": list(interval) if weights is None else None,
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted, **given),
        "matthews": metrics.matthews_corrcoef(truth, predicted, **given),
        "log_loss": metrics.log_loss(truth, p, labels=labels, **given),
        "roc_auc": mean_area(metrics.roc_auc_score),
        "average_precision": mean_area(metrics.average_precision_score),
        **curves(truth == 1, p[:, 1], w),
    }


def platt(rng: np.random.Generator) -> dict[str, Any]:
    """Platt's sigmoid, which scikit-learn writes with the opposite signs."""
    truth = (rng.random(40) < 0.3).astype(np.int64)
    margins = np.round(rng.normal(3 * truth - 0.5, 2), 2)
    slope, offset = calibration._sigmoid_calibration(margins, truth)
    return {"truth": truth.tolist(), "margins": margins.tolist(), "sigmoid": [-slope, -offset]}


def main() -> None:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)

    def draw(shares: list[float]) -> tuple[Ints, Ints]:
        truth = rng.choice(len(shares), 30, p=shares)
        tallies = rng.integers(0, 4, (30, len(shares)))
        tallies[np.arange(30), truth] += rng.integers(0, 3, 30)
        tallies[tallies.sum(axis=1) == 0] = 1
        return truth, tallies

    truth, tallies = draw([0.5, 0.3, 0.2, 0.0])
    tallies[:, 0] += 1
    cases = [
        scores("two classes", *draw([0.75, 0.25])),
        scores("three classes", *draw([0.5, 0.15, 0.35])),
        scores("weights", *draw([0.3, 0.5, 0.2]), rng.integers(1, 9, 30) / 4),
        scores("predicted but never true", *draw([0.6, 0.4, 0.0])),
        scores("one class never predicted, one never met", truth, tallies * (np.arange(4) < 2)),
        scores("one answer for all", truth, np.tile([1, 3, 2], (30, 1))),
    ]
    json.dump(
        {"scikit-learn": sklearn.__version__, "scores": cases, "platt": platt(rng)}, sys.stdout
    )
    print()


if __name__ == "__main__":
    main()
