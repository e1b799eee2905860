"""Records LIBSVM's answers on a small problem into libsvm.json. Needs numpy and libsvm-official."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
from libsvm.svmutil import svm_predict, svm_train

KERNELS: dict[str, tuple[str, dict[str, float]]] = {
    "linear": ("-t 0", {}),
    "polynomial": ("-t 1 -g 0.5 -r 1 -d 3", {"gamma": 0.5, "coef0": 1, "degree": 3}),
    "rbf": ("-t 2 -g 0.5", {"gamma": 0.5}),
    "sigmoid": ("-t 3 -g 0.05 -r -0.5", {"gamma": 0.05, "coef0": -0.5}),
}


def main() -> None:
    rng = np.random.default_rng(0)
    labels = np.arange(72) % 3
    points = (rng.normal(size=(72, 3)) + 1.5 * np.eye(3)[labels]).round(2)
    rows, queries = points[:60].tolist(), points[60:].tolist()
    answers = []
    for name, (options, settings) in KERNELS.items():
        model = svm_train(labels[:60].tolist(), rows, f"{options} -c 2 -w1 3 -e 1e-9 -q")
        assert model.get_labels() == [0, 1, 2]
        _, _, decisions = svm_predict([0] * len(queries), queries, model, "-q")
        _, _, at_rows = svm_predict([0] * len(rows), rows, model, "-q")
        support = np.array(model.get_sv_indices()) - 1
        coefficients = np.array(model.get_sv_coef())
        objectives = []
        for pair, (a, b) in enumerate(combinations(range(3), 2)):
            of_a, of_b = labels[support] == a, labels[support] == b
            betas = coefficients[:, b - 1] * of_a + coefficients[:, a] * of_b
            sums = np.array(at_rows)[support, pair] + model.rho[pair]
            objectives.append(round(float(np.abs(betas).sum() - betas @ sums / 2), 8))
        answers.append(
            {
                "settings": {"kernel": name, "c": 2, **settings},
                "objectives": objectives,
                "decisions": np.round(decisions, 6).tolist(),
            }
        )
    record = {"rows": rows, "labels": labels[:60].tolist(), "queries": queries, "answers": answers}
    Path(__file__).with_name("libsvm.json").write_text(json.dumps(record) + "\n")


if __name__ == "__main__":
    main()
