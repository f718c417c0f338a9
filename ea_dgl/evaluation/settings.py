"""The settings of the `evaluate` stage."""

from pydantic import Field

from ea_dgl.common.settings import Settings


class EvaluateSettings(Settings):
    complete_gold: bool = Field(
        False, description="Gold and seeds hold every true link, so any other link is wrong."
    )
