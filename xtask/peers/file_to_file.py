"""What an analyst would write in place of `limiar train` and `limiar predict`."""

import pickle
import sys
from pathlib import Path

import numpy as np
import polars as pl

if sys.argv[1] == "train":
    table = pl.read_csv("train.csv")
    x = table.drop("label").cast(pl.Float32).to_numpy(order="c")
    mean, spread = x.mean(axis=0), np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    model = pickle.loads(Path("untrained.pickle").read_bytes())
    model.fit((x - mean) / spread, table["label"].to_numpy())
    Path("model.pickle").write_bytes(pickle.dumps((mean, spread, model)))
else:
    mean, spread, model = pickle.loads(Path("model.pickle").read_bytes())
    table = pl.read_csv("test.csv")
    x = table.drop("label").cast(pl.Float32).to_numpy(order="c")
    pl.DataFrame({"prediction": model.predict((x - mean) / spread)}).write_csv("script.csv")
