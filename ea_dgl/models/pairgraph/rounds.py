"""What one round is asked to do."""

from typing import NamedTuple

from ea_dgl.common.arrays import Ints


class Round(NamedTuple):
    given: Ints
    """The links that it takes as certain."""
    hidden: Ints
    """Seeds that it does not know of, and from which the structure network learns."""
    everyone: bool = False
    """Rescore all entities, and not only those whose neighbours' beliefs have moved."""
    second_look: bool = False
    """Find new candidates even for entities that are all but sure of their partner."""
    relearn: bool = True
    """Count the relations' correspondence again, and train the type embeddings."""
    retype: bool = True
    """If false, the type embeddings stay as they are in any case."""
    new_dictionary: bool = False
    new_overlap: bool = False
    """Estimate the overlap again."""
    from_beliefs: bool = False
    """Where hidden seeds are few, let the structure network learn from believed links too."""
    optimistic: bool = False
    """Raise the match prior, so that links spread."""
