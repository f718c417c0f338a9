"""The user's links, read back as arrays of entity indexes."""

from dataclasses import dataclass

import numpy as np

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.arrays import Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Links, Rejected


@dataclass(frozen=True)
class KnownLinks:
    """Each has shape (links, 2). Test links are not among them."""

    training: Ints
    validation: Ints
    rejected: Ints
    confirmed: Ints
    """The training links that are answers."""

    @classmethod
    def read(cls, training: Artifact, validation: Artifact) -> "KnownLinks":
        given = Links.read(training.folder)
        tables = (
            given,
            Links.read(validation.folder),
            Rejected.read(training.folder),
            given.filter(source="answer"),
        )
        return cls(*(table.select(SIDES).to_numpy(order="c").astype(np.int64) for table in tables))

    @property
    def seeds(self) -> Ints:
        return np.concatenate([self.training, self.validation])
