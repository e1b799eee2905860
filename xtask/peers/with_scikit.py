"""scikit-learn, with each solver that might be its fastest, and oneDAL through its extension."""

from functools import partial
from importlib.metadata import version
from typing import Any

import daal4py
import joblib
import numpy as np
import sklearnex.neighbors
import sklearnex.svm
from sklearn import linear_model, naive_bayes, neighbors, svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neural_network import MLPClassifier

from contest import Array, Entry, Job, Peer, Rows

Estimator = Any


def support_vectors(job: Job, library: Any) -> Estimator:
    s = job.settings
    kernel = s["kernel"].replace("polynomial", "poly")
    shape = {"degree": s["degree"], "gamma": job.gamma, "coef0": s["coef0"]}
    return library.SVC(C=s["c"], kernel=kernel, tol=s["tolerance"], cache_size=s["cache"], **shape)


def nearest(job: Job, library: Any, algorithm: str) -> Estimator | None:
    s = job.settings
    if algorithm == "kd_tree" and (job.width > 50 or s["metric"] in ("cosine", "hamming")):
        return None
    return library.KNeighborsClassifier(
        s["k"], weights=s["vote"], metric=s["metric"], algorithm=algorithm, n_jobs=job.threads
    )


def one_neuron(job: Job) -> Estimator:
    """The nearest thing to the pocket is the perceptron, which does less."""
    run = {"max_iter": job.steps, "n_jobs": job.threads, "random_state": 0}
    tolerance = None if "epochs" in job.given else 1e-3
    if job.model != "adaline":
        return linear_model.Perceptron(tol=tolerance, **run)
    squares = job.x.power(2) if job.sparse else np.square(job.x)
    rate = 0.5 / (1 + float(squares.sum(axis=1).max()))
    return linear_model.SGDClassifier(
        "squared_error", penalty=None, learning_rate="constant", eta0=rate, tol=tolerance, **run
    )


def network(job: Job) -> Estimator:
    patience = job.steps if "epochs" in job.given else 10
    run = {"max_iter": job.steps, "n_iter_no_change": patience, "random_state": 0}
    return MLPClassifier(job.hidden, batch_size=job.batch, alpha=0, **run)


def discriminants(job: Job, solver: str) -> Estimator | None:
    shrinkage = job.settings["shrinkage"] or None
    suited = not shrinkage if solver == "svd" else shrinkage or job.width < len(job.y)
    if not suited:
        return None
    if job.model == "lda":
        return LinearDiscriminantAnalysis(solver.replace("eigen", "lsqr"), shrinkage)
    return QuadraticDiscriminantAnalysis(solver=solver, shrinkage=shrinkage)


def mixture(job: Job, rows: Array) -> Estimator:
    """A mixture for the rows of one class; for `auto`, the count grows while the BIC falls."""
    s = job.settings
    fitted = partial(
        GaussianMixture,
        covariance_type=s["covariance"].replace("diagonal", "diag"),
        max_iter=s["iterations"],
        tol=s["tolerance"],
        n_init=s["restarts"],
        reg_covar=1e-3,  # With less, it fails in f32 on the public sets.
        init_params="k-means++",
        random_state=0,
    )
    if s["components"] != "auto":
        return fitted(min(s["components"], len(rows))).fit(rows)
    # Limiar's search: it ends after three counts that do not lower the BIC.
    best, least = None, np.inf
    for count in range(1, min(s["max-components"], len(rows)) + 1):
        candidate = fitted(count).fit(rows)
        if (bic := candidate.bic(rows)) < least:
            best, least = candidate, bic
        elif best is not None and count - best.n_components >= 3:
            break
    return best


def onedal_mixture(job: Job, rows: Array) -> Estimator:
    """oneDAL's EM from k-means++ centres. It cannot score rows, so scikit-learn does that."""
    s = job.settings
    count = min(s["components"], len(rows))
    centres = daal4py.kmeans_init(count, "float", "plusPlusDense").compute(rows).centroids
    spread = (np.cov(rows.T) + 1e-3 * np.eye(job.width)).astype(rows.dtype)
    shares = np.full((1, count), 1 / count, rows.dtype)
    solver = daal4py.em_gmm(count, "float", "defaultDense", s["iterations"], s["tolerance"], 1e-3)
    result = solver.compute(rows, shares, centres, [spread] * count)
    model = GaussianMixture(count)
    model.weights_, model.means_ = result.weights[0], result.means
    model.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(result.covariances)).mT
    return model


def per_class(job: Job, density: Any) -> Entry:
    def predict(densities: list[Estimator], rows: Rows) -> Array:
        joint = np.column_stack([each.score_samples(rows) for each in densities]) + log_priors
        return np.asarray(joint.argmax(axis=1))

    log_priors = np.log(np.bincount(job.y))
    classes = range(job.class_count)
    return Entry(lambda: [density(job, job.x[job.y == label]) for label in classes], predict)


def grid(job: Job, estimator: Estimator) -> Entry:
    def scores() -> list[float]:
        # Threads start faster than processes, and the solvers release the interpreter's lock.
        with joblib.parallel_config("threading"):
            results = search.fit(job.x, job.y).cv_results_
        by_fold = [results[f"split{fold}_test_score"] for fold in range(max(job.folds) + 1)]
        return [float(score) for score in np.transpose(by_fold).flat]

    axes = {"C": list(map(float, job.given["c"])), "gamma": list(map(float, job.given["gamma"]))}
    folds = PredefinedSplit(job.folds)
    estimator.set_params(break_ties=True)  # By the decision values, as Limiar does.
    search = GridSearchCV(estimator, axes, cv=folds, n_jobs=job.threads, refit=False)
    return Entry(scores)


def entry(job: Job, estimator: Estimator | None) -> Entry | None:
    if estimator is None or job.task == "program":
        return None
    if job.task == "grid":
        return grid(job, estimator)
    if job.task == "calibrate":
        calibrated = CalibratedClassifierCV(estimator, ensemble=False)
        return Entry(lambda: calibrated.fit(job.x, job.y), lambda m, rows: m.predict_proba(rows))
    return Entry(lambda: clone(estimator).fit(job.x, job.y), lambda m, rows: m.predict(rows))


def standard(job: Job) -> Estimator | None:
    """scikit-learn's usual estimator for a model."""
    match job.model:
        case "svm":
            return support_vectors(job, svm)
        case "knn":
            return nearest(job, neighbors, "brute")
        case "centroid":
            return neighbors.NearestCentroid(job.settings["metric"])
        case "perceptron" | "pocket" | "adaline":
            return one_neuron(job)
        case "mlp":
            return network(job)
        case "gaussian-nb":
            return naive_bayes.GaussianNB()
        case "bernoulli-nb":
            return naive_bayes.BernoulliNB()
        case "multinomial-nb":
            return naive_bayes.MultinomialNB()
        case "categorical-nb":
            return naive_bayes.CategoricalNB(min_categories=int(job.queries.max()) + 1)
        case "lda" | "qda":
            return discriminants(job, "eigen")
    return None


def accelerated(job: Job) -> Estimator | None:
    """oneDAL's estimator for a model."""
    if job.model == "svm":
        return support_vectors(job, sklearnex.svm).set_params(n_jobs=job.threads)
    if job.model == "knn" and job.settings["metric"] != "hamming" and not job.sparse:
        return nearest(job, sklearnex.neighbors, "brute")
    return None


def scikit(job: Job) -> Entry | None:
    if job.model == "mixture":
        return per_class(job, mixture)
    # One fit of its SVM has one thread, and its calibration is LIBSVM's.
    repeated = job.model == "svm" and job.task != "grid" and job.threads > 1
    return None if repeated or job.task == "calibrate" else entry(job, standard(job))


def onedal(job: Job) -> Entry | None:
    daal4py.daalinit(job.threads)
    return entry(job, accelerated(job))


def onedal_em(job: Job) -> Entry | None:
    s = job.settings
    if job.model != "mixture" or s["covariance"] != "full" or s["components"] == "auto":
        return None
    daal4py.daalinit(job.threads)
    return per_class(job, onedal_mixture)


def tree(library: Any, job: Job) -> Entry | None:
    suits = job.model == "knn" and not job.sparse
    return entry(job, nearest(job, library, "kd_tree")) if suits else None


def by_svd(job: Job) -> Entry | None:
    return entry(job, discriminants(job, "svd")) if job.model in ("lda", "qda") else None


VERSIONS = [f"{name} {version(name)}" for name in ("scikit-learn", "scikit-learn-intelex")]
PEERS = [
    Peer("oneDAL", onedal),
    Peer("oneDAL k-d tree", partial(tree, sklearnex.neighbors)),
    Peer("scikit-learn", scikit),
    Peer("scikit-learn k-d tree", partial(tree, neighbors)),
    Peer("scikit-learn SVD", by_svd),
    Peer("oneDAL EM", onedal_em),
]
