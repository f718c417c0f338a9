"""Settings that several graph networks have, each with a default of its own."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field
from torch.optim import SGD, Adagrad, Adam, Optimizer

ATTENTION_GAIN = 5
"""Two-hop attention's logit is one sum of small values, and needs larger steps than a gate's."""
OPTIMISERS: dict[str, Callable[..., Optimizer]] = {"adam": Adam, "adagrad": Adagrad, "sgd": SGD}

Layers = Annotated[int, Field(ge=1, le=8, description="Graph convolutions.")]
TwoHopLimit = Annotated[int, Field(ge=1, le=1000, description="The most two-hop neighbours.")]
Margin = Annotated[
    float, Field(gt=0, description="How much nearer a partner must be than a negative.")
]
Balance = Annotated[float, Field(gt=0, description="The weight of each negative in the loss.")]
SharedSeedVectors = Annotated[
    bool, Field(description="Start both ends of a seed from one vector, which shortens training.")
]
XavierStart = Annotated[
    bool, Field(description="Start the matrices at random, not as maps that keep distances.")
]
Optimiser = Annotated[
    Literal["adam", "adagrad", "sgd"], Field(description="How a gradient becomes a step.")
]
Dropout = Annotated[
    float, Field(ge=0, lt=1, description="The share of the seeds hidden in each epoch.")
]
