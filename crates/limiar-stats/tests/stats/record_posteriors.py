"""Records scikit-learn's answers in recorded.json, for recorded.rs to check against."""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn import covariance, discriminant_analysis, mixture, naive_bayes

Array = NDArray[Any]
LDA = discriminant_analysis.LinearDiscriminantAnalysis
QDA = discriminant_analysis.QuadraticDiscriminantAnalysis
PRIORS = [0.2, 0.7, 0.1]


def short(values: Array) -> Any:
    return np.vectorize(lambda x: float(f"{x:.9g}"))(values).tolist()


def gaussian_cases(x: Array, y: Array, w: Array, queries: Array) -> dict[str, Array]:
    # scikit-learn's discriminant analysis takes no weights, so rows are repeated.
    xs, ys = x.repeat(w, axis=0), y.repeat(w)
    exact = covariance.EmpiricalCovariance()
    models = {
        "gaussian-nb": naive_bayes.GaussianNB(var_smoothing=0, priors=PRIORS).fit(x, y, w),
        "lda": LDA(solver="lsqr").fit(xs, ys),
        "lda shrunk": LDA(solver="lsqr", shrinkage=0.3).fit(xs, ys),
        "qda": QDA(solver="eigen", covariance_estimator=exact, priors=PRIORS).fit(xs, ys),
        "qda shrunk": QDA(solver="eigen", shrinkage=0.3).fit(xs, ys),
        "qda auto": QDA(solver="eigen", shrinkage="auto").fit(xs, ys),
    }
    answers = {name: model.predict_proba(queries) for name, model in models.items()}
    eigen = LDA(solver="eigen").fit(xs, ys)
    answers["projection"] = eigen.transform(queries) - eigen.transform(xs).mean(axis=0)
    answers["explained"] = eigen.explained_variance_ratio_
    return answers


def count_cases(x: Array, y: Array, w: Array, queries: Array) -> dict[str, Array]:
    models = {
        "bernoulli-nb": naive_bayes.BernoulliNB(alpha=0.5, binarize=1),
        "multinomial-nb": naive_bayes.MultinomialNB(alpha=0.5),
        "categorical-nb": naive_bayes.CategoricalNB(alpha=0.5),
    }
    return {name: model.fit(x, y, w).predict_proba(queries) for name, model in models.items()}


def em_case(kind: str, x: Array, queries: Array) -> dict[str, Array]:
    """Five rounds from equal weights, the first three rows, and unit covariances."""
    width = x.shape[1]
    unit = {
        "full": np.stack([np.eye(width)] * 3),
        "tied": np.eye(width),
        "diag": np.ones((3, width)),
        "spherical": np.ones(3),
    }
    start = {"weights_init": [1 / 3] * 3, "means_init": x[:3], "precisions_init": unit[kind]}
    model = mixture.GaussianMixture(
        3, covariance_type=kind, reg_covar=0, tol=0, max_iter=5, **start
    ).fit(x)
    return {
        f"{kind} responsibilities": model.predict_proba(queries),
        f"{kind} log densities": model.score_samples(queries),
        f"{kind} criteria": np.array([model.score(x) * len(x), model.bic(x), model.aic(x)]),
    }


def main() -> None:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(0)
    labels = np.arange(66) % 3
    mixing = np.eye(3) + 0.5 * random.normal(size=(3, 3, 3))
    noise = np.einsum("nij,nj->ni", mixing[labels], random.normal(size=(66, 3)))
    reals = (random.normal(size=(3, 3))[labels] + noise).round(2) * [1, 2, 0.5]
    counts = random.binomial(3, random.uniform(0.25, 0.75, size=(3, 4))[labels])
    y, w = labels[:60], random.integers(1, 4, size=60)

    answers = gaussian_cases(reals[:60], y, w, reals[60:])
    answers |= count_cases(counts[:60], y, w, counts[60:])
    for kind in ["full", "tied", "diag", "spherical"]:
        answers |= em_case(kind, reals[:60], reals[60:])
    entries = {"reals": reals, "counts": counts, "labels": y, "weights": w} | answers
    lines = [f'"scikit-learn": "{sklearn.__version__}"']
    lines += [f'"{name}": {json.dumps(short(values.ravel()))}' for name, values in entries.items()]
    Path(__file__).with_name("recorded.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
