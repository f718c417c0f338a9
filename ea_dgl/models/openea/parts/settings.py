"""The settings that choose and weight the parts. An approach is a set of defaults for them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, create_model, field_validator, model_validator

from ea_dgl.train.settings import (
    Epochs,
    LearningRate,
    PublishedSettings,
    RefreshEvery,
    ValidateEvery,
)

OPENEA_TRAINING = {
    "epochs": 2000,
    "validate_every": 10,
    "patience": 2,
    "optimiser": "adagrad",
    "learning_rate": 0.01,
    "batch_size": 5000,
}
"""What most of OpenEA's settings files for 15,000 links have in common."""
_CHOICES = (
    "optimiser",
    "embedding",
    "loss",
    "sampling",
    "join",
    "paths",
    "predicate_alignment",
    "training",
)


class Composition(PublishedSettings):
    epochs: Epochs = 100
    learning_rate: LearningRate = 0.5
    validate_every: ValidateEvery = 5
    optimiser: Literal["rowwise", "adagrad", "adam", "sgd"] = Field(
        "rowwise", description="Adagrad with one step size per vector, or a usual, slower one."
    )
    weight_rate: float = Field(
        0.002, gt=0, description="Under rowwise, the step size of the matrices and networks."
    )
    batch_size: int = Field(4096, ge=16, description="The most triples in a step.")
    dimensions: int = Field(100, ge=4, le=1024, multiple_of=2, description="A vector's length.")

    embedding: Literal[
        "transe", "transh", "transr", "transd", "hole", "simple", "rotate", "proje", "conve", "none"
    ] = Field("transe", description="How a triple is scored.")
    loss: Literal["margin", "logistic", "limit"] = Field("margin", description="The triples' loss.")
    margin: float = Field(
        1.5, ge=0, description="A triple's lead over a negative, or the distance that parts them."
    )
    positive_limit: float = Field(
        0, ge=0, description="Under the limit loss, a triple this close is close enough."
    )
    balance: float = Field(
        0.2, gt=0, description="The weight of a negative in the limit and logistic losses."
    )
    negatives: int = Field(
        1, ge=0, le=256, description="Negatives per triple; 0 only draws the triples together."
    )
    sampling: Literal["uniform", "truncated"] = Field(
        "uniform", description="Draw negatives from the whole graph, or near the true entity."
    )
    nearest_share: float = Field(
        0.1, ge=0.001, le=1, description="The share of a graph that truncated negatives come from."
    )
    refresh_every: RefreshEvery = 5

    join: Literal["transformation", "calibration", "sharing", "swapping"] = Field(
        "sharing", description="How links join the two graphs."
    )
    join_weight: float = Field(
        5, gt=0, description="A link's weight in transformation and calibration."
    )
    cycle_weight: float = Field(
        0, ge=0, description="Above 0, a second transformation must lead every entity back."
    )

    paths: Literal["none", "composed", "recurrent"] = Field(
        "none", description="Learn from two relations in a row, or from long walks."
    )
    path_weight: float = Field(0.1, gt=0, description="The weight of the paths' loss.")
    walk_length: int = Field(7, ge=1, le=50, description="The triples in a walk.")
    depth_bias: float = Field(
        0.7, gt=0, lt=1, description="How much a walk prefers to move away from where it was."
    )
    crossing_bias: float = Field(
        0.7, gt=0, lt=1, description="How much a walk prefers entities that have a link."
    )
    layers: int = Field(1, ge=1, le=4, description="The recurrent layers that read a walk.")
    dropout: float = Field(0.1, ge=0, lt=1, description="The share of their values dropped.")

    literals: bool = Field(True, description="Off switches off every part that reads attributes.")
    attribute_correlation: bool = Field(
        False, description="Draw together entities whose attributes tend to occur together."
    )
    correlation_weight: float = Field(0.05, gt=0, description="The weight of that pull.")
    correlation_threshold: float = Field(
        0.9, gt=0, lt=1, description="The least cosine of two entities' attributes for it."
    )
    character_literals: bool = Field(False, description="Embed values by their characters.")
    literal_views: bool = Field(False, description="Add a name view and an attribute view.")
    literal_weight: float = Field(
        5, gt=0, description="How hard those two parts pull on the entities' vectors."
    )
    value_matching: bool = Field(False, description="Add links whose values are spelt alike.")
    value_threshold: float = Field(
        0.6, gt=0, le=1, description="The least similarity of such a link's values."
    )
    predicate_alignment: Literal["none", "names", "soft"] = Field(
        "none", description="Pair relations and attributes by their names, or by vectors as well."
    )
    predicate_threshold: float = Field(
        0.9, ge=0.6, le=1, description="The least similarity of such a pair."
    )

    training: Literal["supervised", "self-training", "co-training"] = Field(
        "supervised", description="Who adds links: nobody, the embedding, or descriptions too."
    )
    propose_every: int = Field(10, ge=1, description="Epochs between rounds of added links.")
    link_threshold: float = Field(
        0.7, ge=0, le=1, description="The least cosine of a link that the embedding adds."
    )
    description_threshold: float = Field(
        0.8, ge=0, le=1, description="The least cosine of a link that descriptions add."
    )
    editing: bool = Field(True, description="Let a better link replace one added earlier.")
    soft_links: bool = Field(False, description="Weight an added link by its cosine.")

    @field_validator(*_CHOICES, mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return "none" if value is None else str(value).lower()

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.embedding == "none" and self.paths != "recurrent":
            raise ValueError("embedding=none needs paths=recurrent, or no triple would be learnt.")
        if self.cycle_weight and self.join != "transformation":
            raise ValueError("cycle_weight needs join=transformation. Set cycle_weight=0.")
        return self

    @property
    def features(self) -> tuple[str, ...]:
        """The kinds of features that the chosen parts read."""
        on_literals = {
            "literals": self.character_literals or self.literal_views,
            "literal_words": self.literal_views or self.training == "co-training",
            "value_matches": self.value_matching,
        }
        kinds = [kind for kind, read in on_literals.items() if read and self.literals]
        return (*kinds, "predicates") if self.predicate_alignment != "none" else tuple(kinds)


def composition(
    name: str,
    /,
    base: type[Composition] = Composition,
    *,
    paper: Mapping[str, Any],
    **defaults: Any,
) -> type[Composition]:
    """The same settings with other defaults. `paper` adds to OpenEA's training for the preset."""
    fields: dict[str, Any] = {}
    for key, value in defaults.items():
        field = base.model_fields[key]
        described = field.annotation, *field.metadata, Field(description=field.description)
        fields[key] = Annotated[described], value
    settings = create_model(name, __base__=base, **fields)
    settings.paper_preset = OPENEA_TRAINING | dict(paper)
    return settings
