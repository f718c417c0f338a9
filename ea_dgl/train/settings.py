"""The settings of the trainer. A model gives them its own defaults, through these types."""

from typing import Annotated

from pydantic import Field

from ea_dgl.common.settings import ModelSettings
from ea_dgl.train.presets import PresetSettings

Epochs = Annotated[int, Field(ge=0, description="The most epochs; 0 trains nothing.")]
LearningRate = Annotated[float, Field(gt=0, description="The optimiser's step size.")]
SharedRate = Annotated[
    float, Field(gt=0, description="The part of that step size for weights that entities share.")
]
GateRate = Annotated[
    float,
    Field(ge=0, description="That step size's multiple for gates and attention; 0 fixes them."),
]
ValidateEvery = Annotated[
    int, Field(ge=1, description="Epochs between checks on the validation links.")
]
Negatives = Annotated[int, Field(ge=1, le=1000, description="Negatives per link.")]
Temperature = Annotated[
    float, Field(gt=0, description="Divides the scores in the contrastive loss.")
]
RefreshEvery = Annotated[
    int, Field(ge=1, description="Epochs between searches for each entity's nearest others.")
]


class TrainingSettings(ModelSettings):
    epochs: Epochs = 100
    learning_rate: LearningRate = 0.001
    validate_every: ValidateEvery = 5
    patience: int = Field(3, ge=1, description="Stop after this many checks below the best.")
    checkpoint_seconds: float = Field(
        15, ge=0, description="The least time between checkpoints; 0 saves every epoch."
    )


class PublishedSettings(PresetSettings, TrainingSettings):
    """Those of a paper's model that uses the trainer."""
