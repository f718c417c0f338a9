"""How two embeddings are compared. A score is the cosine, or the distance with its sign turned."""

from typing import Literal, get_args

Distance = Literal["cosine", "euclidean", "manhattan"]
DISTANCES: tuple[Distance, ...] = get_args(Distance)
