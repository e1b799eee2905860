"""PyTorch at its fastest on a processor: fused Adam, and no DataLoader."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
import torch._dynamo  # The optimiser would import it on the clock.

from contest import Array, Entry, Job, Peer


def enter(job: Job) -> Entry | None:
    if job.model != "mlp" or job.sparse or job.task == "program":
        return None
    torch.set_num_threads(job.threads)
    torch.set_flush_denormal(True)
    x, y = torch.from_numpy(job.x).float(), torch.from_numpy(job.y)
    sizes = [job.width, *job.hidden, job.class_count]

    def fit() -> Any:
        torch.manual_seed(0)
        layers = [(torch.nn.Linear(*shape), torch.nn.ReLU()) for shape in pairwise(sizes)]
        network = torch.nn.Sequential(*[part for layer in layers for part in layer][:-1])
        optimizer = torch.optim.Adam(network.parameters(), fused=True)
        for _ in range(job.steps):
            for rows in torch.randperm(len(x)).split(job.batch):
                optimizer.zero_grad()
                torch.nn.functional.cross_entropy(network(x[rows]), y[rows]).backward()
                optimizer.step()
        return network

    def predict(network: Any, rows: Array) -> Array:
        with torch.inference_mode():
            return np.asarray(network(torch.from_numpy(rows).float()).argmax(1))

    return Entry(fit, predict)


VERSIONS = [f"PyTorch {torch.__version__}"]
PEERS = [Peer("PyTorch", enter)]
