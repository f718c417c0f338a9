import numpy as np
import polars as pl

import ea_dgl
from ea_dgl.stages.align.review import questions


def test_doubtful_pairs_come_first_and_neighbours_are_asked_about_once():
    ranking = pl.DataFrame(
        {"left": range(5), "right": range(5), "score": [1.0, 0.5, 0.5, 0.45, 0.9]}
    ).with_columns(probability="score")
    triples = np.array([[2, 0, 3], [0, 0, 1]])
    assert questions(ranking, triples)["left"].to_list() == [2, 1, 4]


def test_answers_bind_the_next_run_and_stay_in_its_review_file(small_files, tmp_path):
    review = tmp_path / "out" / "review.csv"
    options = small_files | {"gold": None, "out": review.parent}
    surest = ea_dgl.align(**options).matches
    refused, forced = surest.row(0)[:2], (surest["left"][1], surest["right"][2])
    with review.open("a") as file:
        file.write(f"No,{','.join(refused)},,,,\nyes,{','.join(forced)},,,,\n")

    result = ea_dgl.align(**options, answers=review)
    assert "The earlier review.csv is kept as review.kept-1.csv." in result.notices
    assert refused not in result.candidates.select("left", "right").rows()
    assert forced[0] not in result.matches["left"]
    assert forced[1] not in result.candidates["right"]
    kept = pl.read_csv(review).drop_nulls("answer").select("answer", "left", "right").rows()
    assert kept == [("yes", *forced), ("no", *refused)]
