"""Races the peers of some modules: serve.py MODULE...

It prints their versions, and then answers each line of JSON, a job, with a line of outcomes. Every
run is a forked process, so it pays for no import, has its own peak memory and can be stopped.
"""

import importlib
import json
import math
import os
import re
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np

from contest import Array, Entry, Job, Peer

Outcome = dict[str, Any]

# The rules of repetition are the same as for Limiar, in src/bench/measure.rs.
LONG_RUN, ENOUGH_SECONDS, ENOUGH_RUNS = 1.0, 0.15, 50
SINGLE_ROWS = 100


def best_of(work: Callable[[], Any], limit: float) -> tuple[float, Any]:
    """The time of the fastest run, and a result. A run over the limit ends the process."""
    times: list[float] = []
    while True:
        signal.setitimer(signal.ITIMER_REAL, limit)
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        signal.setitimer(signal.ITIMER_REAL, 0)
        enough = len(times) >= ENOUGH_RUNS or (len(times) > 1 and sum(times) >= ENOUGH_SECONDS)
        if enough or sum(times) >= LONG_RUN:
            return min(times), result
        del result


def resident(field: str) -> int:
    """The bytes in one field of the process's status, less the code of libraries."""
    sizes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path("/proc/self/status").read_text()))
    return 1024 * (int(sizes[field]) - int(sizes["RssFile"]))


def quality(answers: Array, truth: Array) -> Outcome:
    if answers.ndim == 1:
        return {"accuracy": float(np.mean(answers == truth))}
    likelihoods = answers[np.arange(len(truth)), truth].clip(1e-15)
    return quality(answers.argmax(axis=1), truth) | {"figures": [-np.log(likelihoods).mean()]}


def measure(entry: Entry, job: Job, limit: float) -> Iterator[Outcome]:
    """Gives each figure once it is known, so that a fit counts even if predicting is stopped."""
    _ = job.x, job.y, job.queries, job.truth  # Read off the clock.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident("VmRSS")
    seconds, model = best_of(entry.fit, limit)
    yield {"fit": seconds}
    if job.task == "grid":
        yield {"figures": model}
    if predict := entry.predict:
        if job.task == "row":
            rows = [job.queries[at : at + 1] for at in range(SINGLE_ROWS)]
            seconds, each = best_of(lambda: [predict(model, row) for row in rows], limit)
            yield {"predict": seconds / SINGLE_ROWS}
            yield quality(np.concatenate(each), job.truth[:SINGLE_ROWS])
        else:
            seconds, answers = best_of(lambda: predict(model, job.queries), limit)
            yield {"predict": seconds} | quality(answers, job.truth)
    if job.task != "program":
        yield {"memory": max(0, resident("VmHWM") - before)}


def compete(peer: Peer, job: Job, limit: float) -> Iterator[Outcome]:
    os.environ.update(POLARS_MAX_THREADS=str(job.threads), OMP_NUM_THREADS=str(job.threads))
    pools = sys.modules.get("threadpoolctl")
    try:
        with pools.threadpool_limits(job.threads) if pools else nullcontext():
            if entry := peer.enter(job):
                yield {"name": peer.name, "threads": job.threads}
                yield from measure(entry, job, limit)
    except Exception as error:  # noqa: BLE001 - A peer's failure is a result.
        yield {"name": peer.name, "failure": " ".join(str(error).split())[:200]}


def run_apart(peer: Peer, job: Job, limit: float) -> Outcome:
    """The outcome of one peer in a process of its own; empty if the job is not for it."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        os.setpgrp()
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        for figures in compete(peer, job, limit):
            os.write(writing, f"{json.dumps(figures)}\n".encode())
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as lines:
        outcome = {key: value for line in lines for key, value in json.loads(line).items()}
    with suppress(ProcessLookupError):
        os.killpg(child, signal.SIGKILL)  # Also ends a script that a stopped run had started.
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code == -signal.SIGALRM:
        outcome["stopped"] = limit
    elif code not in (0, -signal.SIGKILL):
        outcome |= {"name": peer.name, "failure": f"it ended with status {code}"}
    return outcome


def race(peers: list[Peer], job: Job) -> Iterator[Outcome]:
    cores, best = job.threads, job.best or math.inf
    for peer in peers:
        for job.threads in sorted({1, cores if peer.threaded else 1}, reverse=True):
            limit = job.limit if best == math.inf else max(1.0, min(3 * best, best + 10))
            if not (outcome := run_apart(peer, job, limit)):
                continue
            if "stopped" not in outcome and "failure" not in outcome:
                best = min(best, outcome["fit"] + outcome.get("predict", 0))
            yield outcome


def main(names: list[str]) -> None:
    modules = [importlib.import_module(name) for name in names]
    warnings.simplefilter("ignore")
    versions = [version for module in modules for version in module.VERSIONS]
    print(json.dumps(versions), flush=True)
    peers = [peer for module in modules for peer in module.PEERS]
    for line in sys.stdin:
        print(json.dumps(list(race(peers, Job(**json.loads(line))))), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
