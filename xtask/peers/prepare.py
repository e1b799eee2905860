"""Turns Debian's unpacked data packages into the benchmark's sets: prepare.py PACKAGES SETS.

src/bench/sets.rs describes the files.
"""

import gzip
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import rdata
from numpy.typing import NDArray

Array = NDArray[Any]
Rows = tuple[Array, Array]


def read_frame(packages: Path, name: str, label: str) -> Rows:
    with warnings.catch_warnings(action="ignore"):  # The files do not name their encoding.
        frame = rdata.read_rda(next(packages.rglob(f"{name}.rda")))[name]
    classes = np.unique(frame[label].astype(str), return_inverse=True)[1]
    return frame.drop(columns=label).to_numpy(float), classes


def read_fashion(packages: Path, part: str) -> Rows:
    def read(kind: str, header: int) -> Array:
        packed = next(packages.rglob(f"{part}-{kind}-*.gz")).read_bytes()
        return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header)

    return read("images", 16).reshape(-1, 28 * 28), read("labels", 8)


def take(rows: Rows, which: slice | Array) -> Rows:
    return rows[0][which], rows[1][which]


def split(rows: Rows, count: int) -> list[Rows]:
    return [take(rows, slice(count)), take(rows, slice(count, None))]


def standardised(parts: list[Rows]) -> list[Rows]:
    mean, spread = parts[0][0].mean(axis=0), parts[0][0].std(axis=0)
    return [((x - mean) / np.where(spread > 0, spread, 1), y) for x, y in parts]


def save(folder: Path, parts: list[Rows]) -> None:
    folder.mkdir()
    (folder / "width").write_text(str(parts[0][0].shape[1]))
    for part, (x, y) in zip(["train", "test"], parts, strict=True):
        x.astype("<f4").tofile(folder / f"{part}.x")
        y.astype("<u4").tofile(folder / f"{part}.y")


def main(packages: Path, sets: Path) -> None:
    spam = read_frame(packages, "spam", "type")
    order = np.random.default_rng(0).permutation(len(spam[1]))
    save(sets / "spam", standardised(split(take(spam, order), 3601)))
    for name, frame, label, count in [
        ("satellite", "Satellite", "classes", 4435),
        ("letter", "LetterRecognition", "lettr", 16_000),
        ("shuttle", "Shuttle", "Class", 43_500),
    ]:
        parts = split(read_frame(packages, frame, label), count)
        save(sets / name, standardised(parts))
        save(sets / f"{name}-unscaled", parts)
    train, test = read_fashion(packages, "train"), read_fashion(packages, "t10k")
    save(sets / "fashion", standardised([train, test]))
    save(sets / "fashion10k", standardised([take(train, slice(10_000)), test]))
    save(sets / "fashion-bits", [(x > 127, y) for x, y in (train, test)])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
