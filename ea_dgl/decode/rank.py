"""A scorer and a decoder, applied to chosen entities."""

from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from ea_dgl.common.arrays import Ints
from ea_dgl.decode.decoded import Decoded
from ea_dgl.decode.registry import decoder_module
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
from ea_dgl.scoring.scorer import Scorer
from ea_dgl.scoring.table import UNSCORED


@dataclass(frozen=True)
class Ranker:
    scorer: Scorer
    decoder: str
    settings: DecodeSettings

    def rank(
        self, left: Ints, right: Ints, rejected: Ints | None = None
    ) -> tuple[ScoredPairs, Decoded]:
        """The candidate pairs under the decoder's scores, and its choice among them."""
        return self.decode(self.candidates(left, right, rejected))

    def candidates(self, left: Ints, right: Ints, rejected: Ints | None = None) -> ScoredPairs:
        """Under the model's own scores."""
        pairs = self.scorer.best(left, right, self.settings.top_k)
        if rejected is not None and len(rejected):
            pairs = pairs.where(~np.isin(pairs.keys, pair_keys(*rejected.T)))
        return pairs

    def decode(self, pairs: ScoredPairs) -> tuple[ScoredPairs, Decoded]:
        decoded: Decoded = import_module(decoder_module(self.decoder)).decode(pairs, self.settings)
        # A pair that only fills a short row has no evidence, whatever a decoder makes of it.
        chosen = decoded.chosen & (pairs.score != UNSCORED)
        return pairs.rescored(decoded.score), replace(decoded, chosen=chosen)
