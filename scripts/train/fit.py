"""Fits the evaluator to samples."""

import sys
import time

import graphs
import numpy as np
import torch
from model import Evaluator
from samples import FRAME, Samples
from torch import Tensor
from torch.nn import functional

BATCH = 64
COST_WEIGHT = 0.3
WARM_UP = 0.02
REPORT_SECONDS = 30
NOT_A_MOVE = -1e4


def losses(model: Evaluator, batch: Samples) -> Tensor:
    """Cross-entropy of the moves, error of the costs, and the share of best moves ranked first."""
    graph = graphs.build(batch, model.network.exact)
    logits, costs = model(graph)
    roles = torch.from_numpy(batch["role"][graph.position].astype(np.int64))
    places = torch.from_numpy(graph.position * FRAME * FRAME + graph.place)
    dense = torch.full((len(batch) * FRAME * FRAME,), NOT_A_MOVE)
    dense = dense.scatter(0, places, logits.gather(1, roles[:, None])[:, 0]).view(len(batch), -1)

    moves = torch.from_numpy(batch["moves"].astype(np.int64))
    shares = torch.from_numpy(batch["shares"].copy()) * (dense.gather(1, moves) > NOT_A_MOVE)
    policy = -(dense.log_softmax(1).gather(1, moves) * shares).sum() / len(batch)
    first = ((dense.argmax(1) == moves[:, 0]) * shares.sum(1)).sum() / shares.sum()

    wanted = torch.from_numpy(batch["costs"].copy())
    known = ~wanted.isnan()
    cost = functional.huber_loss(costs[known], wanted[known], "sum", delta=3.0) / len(batch)
    return torch.stack([policy, cost, first])


def fit(
    model: Evaluator, sources: list[tuple[Samples, float]], count: int, rate: float, seed: int
) -> None:
    """Learns from `count` samples, taking each batch from one source, drawn by its weight."""
    random = np.random.default_rng(seed)
    weights = np.array([weight for _, weight in sources])
    optimiser = torch.optim.AdamW(
        model.parameters(), rate, (0.9, 0.99), weight_decay=0.01, fused=True
    )
    steps = count // BATCH
    recent: list[Tensor] = []
    reported = time.monotonic()
    for step in range(steps):
        done = step / steps
        optimiser.param_groups[0]["lr"] = rate * min(done / WARM_UP + 0.01, 1.0, 1.5 * (1 - done))
        samples = sources[random.choice(len(sources), p=weights / weights.sum())][0]
        loss = losses(model, samples[random.integers(len(samples), size=BATCH)])
        optimiser.zero_grad()
        (loss[0] + COST_WEIGHT * loss[1]).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimiser.step()
        recent.append(loss.detach())
        if time.monotonic() - reported > REPORT_SECONDS or step == steps - 1:
            policy, cost, first = torch.stack(recent).nanmean(0).tolist()
            line = f"{done:4.0%}  moves {policy:.3f}  costs {cost:.3f}  ranked first {first:.1%}"
            print(line, file=sys.stderr, flush=True)
            recent, reported = [], time.monotonic()
