"""What `match` writes."""

import dataframely as dy

from ea_dgl.data_contracts.results import Matches


class NewMatches(Matches):
    """The links of new left entities, best first. One `replaces` the left entity, if any, whose
    doubtful link to the same partner it has outbid."""

    replaces = dy.String(nullable=True)
