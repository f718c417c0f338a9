"""Settings that several graph networks have, each with a default of its own."""

from typing import Annotated, TypeAlias

from pydantic import Field

Layers: TypeAlias = Annotated[int, Field(ge=1, le=8, description="Graph convolutions.")]
TwoHopLimit: TypeAlias = Annotated[
    int, Field(ge=1, le=1000, description="The most two-hop neighbours.")
]
Margin: TypeAlias = Annotated[
    float, Field(gt=0, description="How much nearer a partner must be than a negative.")
]
Balance: TypeAlias = Annotated[
    float, Field(gt=0, description="The weight of each negative in the loss.")
]
Dropout: TypeAlias = Annotated[
    float, Field(ge=0, lt=1, description="The share of the seeds hidden in each epoch.")
]
