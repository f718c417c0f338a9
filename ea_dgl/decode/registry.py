"""The decoders by name. Each is a module with one function:

decode(pairs: ScoredPairs, settings: DecodeSettings) -> Decoded
"""

from ea_dgl.common.errors import unknown_name

DECODERS = {
    "belief": "At most one partner each, by belief propagation; scores are probabilities.",
    "greedy": "Each left entity takes its best candidate.",
    "csls": "The same, after marking down entities that are near to many.",
    "sinkhorn": "A soft one-to-one assignment; scores are shares of one.",
    "assignment": "The one-to-one matching with the greatest total score.",
    "stable": "The one-to-one matching that no two entities would both leave.",
}


def reads_log_odds(name: str) -> bool:
    """Whether this decoder takes a model's scores as log-odds, and gives probabilities."""
    return name == "belief"


def decoder_module(name: str) -> str:
    if name not in DECODERS:
        raise unknown_name("decoder", name, DECODERS)
    return f"{__package__}.decoders.{name}"
