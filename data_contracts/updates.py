"""What `match` writes."""

import dataframely as dy

from ea_dgl.data_contracts.contract import Contract


class NewMatches(Contract):
    """The links of new left entities, best first. One `replaces` the left entity, if any, whose
    doubtful link to the same partner it has outbid."""

    left = dy.String(primary_key=True)
    right = dy.String(nullable=False)
    score = dy.Float64(nullable=False, min=0, max=1)
    left_name = dy.String(nullable=True)
    right_name = dy.String(nullable=True)
    replaces = dy.String(nullable=True)


class NewMembers(Contract):
    """Every new entity, sorted by id. `score` is the probability of its `cluster`, or where
    that is null, that it has none. The `member` of that `source` is the one that it fits best."""

    id = dy.String(primary_key=True)
    cluster = dy.Int64(nullable=True, min=1)
    score = dy.Float64(nullable=False, min=0, max=1)
    name = dy.String(nullable=True)
    source = dy.String(nullable=True)
    member = dy.String(nullable=True)
    member_name = dy.String(nullable=True)
