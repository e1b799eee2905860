#!/usr/bin/env bash
# Records LIBSVM's own models and answers for the tests. It needs svm-train, svm-scale and
# svm-predict. The rows are the iris measurements, with labels that are not in ascending order.
set -euo pipefail
cd "$(dirname "$0")"

rows() {
    awk -F, -v every="$1" 'NR > 1 && NR % every == 0 {
        print ($5 == "setosa" ? 7 : $5 == "versicolor" ? -1 : 3), "1:" $1, "2:" $2, "3:" $3, "4:" $4
    }' ../../crates/limiar/data/iris.csv
}
rows 5 > three.train
grep -v '^7' three.train > two.train
rows 3 > queries.txt

for classes in two three; do
    for kernel in 0 1 2 3; do
        name=$classes-$kernel
        svm-train -q -t $kernel -c 10 -g 0.01 -r -0.5 $classes.train $name.model
        svm-predict -q queries.txt $name.model $name.answers
    done
done
