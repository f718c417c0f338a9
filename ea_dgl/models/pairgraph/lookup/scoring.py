"""The log-odds of new entities' candidates."""

import numpy as np
from scipy.special import logit

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.duplicates import copy_weights, runners_up
from ea_dgl.models.pairgraph.fields import find_fields
from ea_dgl.models.pairgraph.lookup.retrieval import Query, Retrieval, entries
from ea_dgl.models.pairgraph.names import Names
from ea_dgl.models.pairgraph.patterns import Agreements
from ea_dgl.models.pairgraph.restored import TaughtValues, places_of
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.value_prior import ValuePrior
from ea_dgl.models.pairgraph.value_scorer import ValueScorer, unlike_share
from ea_dgl.models.pairgraph.values import ValueEvidence
from ea_dgl.scoring.pairs import ScoredPairs


class Lookup:
    def __init__(self, index: Arrays, settings: PairGraphSettings) -> None:
        self._index, self._settings = index, settings
        self._retrieval, self._taught = Retrieval(index, settings), TaughtValues.stored(index)
        scripts = index["scripts"]
        unlike = unlike_share(settings, bool(scripts.all() and scripts[0] != scripts[1]))
        none = np.zeros(0, np.float32)
        self._scorer = ValueScorer(ValuePrior.trained(), none.astype(int), none, unlike, settings)

    def score(self, new: Arrays) -> ScoredPairs:
        """`new` is from features/new_cells.py."""
        query = self._retrieval.query(new)
        values = query.values
        scorer = self._taught.teach(values, self._scorer)
        evidence = values.of(query.left, query.right)
        log_odds = scorer.bounded(scorer.total(scorer.terms(values, evidence)))
        log_odds += self._index["match_prior"]
        if self._retrieval.dictionaries:
            log_odds += self._name_weight(query, evidence.record("cosine"))
        scores = ScoredPairs(query.left, query.right, log_odds)
        if copies := float(self._index.get("copies", 0)):
            # The new entities do not compete yet, so no right one counts as taken.
            others = runners_up(scores, np.zeros(len(scores)), values, "right")
            log_odds += copy_weights(scores, others, copies)
        if len(self._index.get("pattern_shares", ())):
            log_odds -= self._pattern_excess(query, evidence, scores)[query.left]
        return ScoredPairs(query.left, query.rights[query.right], log_odds)

    def counterparts(self, new: Arrays) -> Ints:
        """Shape (fields, 2): each attribute of `new` that agrees with one of the indexed graph, and
        the left attribute that the run compared with that one."""
        query = self._retrieval.query(new)
        order = np.lexsort([-query.values.cosines(query.left, query.right), query.left])
        best, count = order[np.diff(query.left[order], prepend=-1) > 0], query.values.left_count
        links = np.stack([query.left[best], count + query.right[best]], axis=1)
        found = find_fields(query.values.cells, count, links, np.zeros((0, 2), np.int64))
        fields = self._index["fields"]
        own, field = np.nonzero(found.right[:, None] == fields[:, 1])
        return np.stack([found.left[own], fields[field, 0]], axis=1)

    def _pattern_excess(self, query: Query, evidence: ValueEvidence, scores: ScoredPairs) -> Floats:
        """Per new entity: how far its likely link's log-odds pass what a shared conflict allows.
        All its candidates go down by that much, or a rival would win in its place."""
        found, shares = Agreements.of(evidence), self._index["pattern_shares"]
        pairs = found.pair[found.conflicts]
        slots = query.values.slot_attributes()[found.field[found.conflicts]]
        limits = np.append(logit(shares), np.inf)[places_of(slots, self._index["pattern_slots"])]
        likely = matching_marginals(scores, len(query.rights), exclusive=False).probability > 0.5
        excess = np.zeros(query.values.left_count)
        np.maximum.at(
            excess, query.left[pairs], (scores.score[pairs] - limits).clip(0) * likely[pairs]
        )
        return excess

    def _name_weight(self, query: Query, cosine: Floats) -> Floats:
        count = query.values.left_count
        scripts = self._index["scripts"].repeat([count, len(query.rights)])
        order, tables = np.argsort(query.words), {}
        for kind, dictionary in self._retrieval.dictionaries.items():
            table = entries(dictionary, query.words)
            if kind == "words":
                # What the candidates' own words translate to is never read, and may be absent.
                places = np.searchsorted(query.words, table.columns, sorter=order)
                table = table._replace(columns=order[places % len(order)], width=len(order))
            else:
                table = table._replace(width=len(query.arrays["trigram_rarity"]))
            tables[kind] = [table.matrix()]
        names = Names(query.arrays | {"script": scripts}, None, count).with_dictionaries(tables)
        return self._settings.weight_dictionary * names.gain(query.left, query.right, cosine)
