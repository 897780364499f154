"""DeepXDE and neuraloperator's FNO, each trained for a given time."""

import contextlib
import os
import sys
import time
from dataclasses import dataclass
from typing import Any

os.environ["DDE_BACKEND"] = "pytorch"

import deepxde as dde
import neuralop
import numpy as np
import torch

Array = Any


@dataclass
class Split:
    """Samples first. With points, each row is one value: DeepXDE's unaligned layout."""

    x: Array
    y: Array
    points: Array = None


def standardized(values: Array, like: Array, pointwise: bool = True) -> Array:
    mean = like.mean(axis=0) if pointwise else like.mean()
    return ((values - mean) / (like - mean).std()).astype("float32")


def restored(values: Array, like: Array) -> Array:
    mean = like.mean(axis=0)
    return values.reshape(-1, *like.shape[1:]) * (like - mean).std() + mean


def flat(values: Array) -> Array:
    return values.reshape(len(values), -1)


def deeponet(train: Split, test: Split, seconds: float) -> Array:
    """POD-DeepONet on aligned data, where it is DeepXDE's better model, and else DeepONet."""
    dde.config.set_random_seed(1)
    x, y = flat(standardized(train.x, train.x)), flat(standardized(train.y, train.y))
    x_test = flat(standardized(test.x, train.x))
    hidden = [128, 128, 128]
    if train.points is None:
        basis = np.linalg.svd(y, full_matrices=False)[2][:48].T * np.sqrt(y.shape[1]) / 8
        grid = np.zeros((y.shape[1], 1), "float32")
        data = dde.data.TripleCartesianProd((x, grid), y, (x[:2], grid), y[:2])
        layers = [x.shape[1], *hidden, basis.shape[1]]
        net = dde.nn.PODDeepONet(basis.astype("float32"), layers, "gelu", "Glorot normal")
        asked, batch = (x_test, grid), min(128, len(x))
    else:
        data = dde.data.Triple((x, train.points), y, (x[:2], train.points[:2]), y[:2])
        net = dde.nn.DeepONet([x.shape[1], *hidden], [2, *hidden], "gelu", "Glorot normal")
        asked, batch = (x_test, test.points), 512
    model = dde.Model(data, net)
    with contextlib.redirect_stdout(sys.stderr):
        model.compile("adam", lr=1e-3, decay=("step", 1000, 0.8))
        timer = dde.callbacks.Timer(seconds / 60)
        model.train(10**9, batch_size=batch, display_every=10**9, callbacks=[timer])
    return restored(model.predict(asked), train.y)


def fno(train: Split, test: Split, seconds: float) -> Array:
    """An output axis that the input lacks, such as time, becomes the channels."""
    torch.manual_seed(1)
    grid = train.x.shape[1:]
    x, x_test = (torch.tensor(standardized(v, train.x, False))[:, None] for v in (train.x, test.x))
    y = torch.tensor(standardized(train.y, train.y)).reshape(len(x), -1, *grid)
    modes = tuple(min(n, 16) for n in grid)
    model = neuralop.models.FNO(modes, in_channels=1, out_channels=y.shape[1], hidden_channels=32)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=1e-4)
    start = time.monotonic()
    while (share := (time.monotonic() - start) / seconds) < 1:
        optimizer.param_groups[0]["lr"] = 2.5e-3 * (1 + np.cos(np.pi * share))
        rows = torch.randint(len(x), (32,))
        optimizer.zero_grad()
        (model(x[rows]) - y[rows]).flatten(1).norm(dim=1).mean().backward()
        optimizer.step()
    with torch.no_grad():
        return restored(model(x_test).numpy(), train.y)
