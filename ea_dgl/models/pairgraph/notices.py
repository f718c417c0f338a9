"""What a run has to tell its user about the data."""

from ea_dgl.models.pairgraph.final import Outcome
from ea_dgl.models.pairgraph.search import Search


def notices_of(search: Search, outcome: Outcome, doubted_seeds: int) -> list[str]:
    notices = []
    if doubted_seeds:
        notices.append(f"Seeds that the graphs speak against: {doubted_seeds:,}. See review.csv.")
    if search.found_too_little:
        more = "More seeds, or names and values on both sides, would help."
        notices.append(
            "There is too little to go on, or the two sides have few entities in common: "
            f"hardly any entities found a sure partner. {more}"
        )
    for side, count in outcome.duplicates.items():
        how = "Put it on the left and set" if side == "right" else "Set"
        notices.append(
            f"The {side} source seems to hold about {count:,} duplicates, of which only the best "
            f"copy is linked. {how} many_to_one=true to link them all. Merging duplicates within "
            "a source is the job of `ea-dgl resolve`."
        )
    return notices
