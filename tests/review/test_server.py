import shutil
import signal
import subprocess
import sys
import time
from urllib.parse import urlsplit

import httpx
import pytest

import ea_dgl
from ea_dgl import InputError
from ea_dgl.pipeline.rerun import rerun_job
from ea_dgl.pipeline.run import run_in_process
from ea_dgl.review.session import Session


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=120) as client:
        yield client


def applied(session):
    session.apply()
    while session.progress["running"]:
        time.sleep(0.05)
    return session.progress


def test_nothing_is_reached_without_the_token(server, client, questions, saved):
    origin = server.url.rsplit("/", 2)[0]
    answer = dict(zip(("left", "right"), questions[0], strict=True)) | {"answer": True}
    assert urlsplit(origin).hostname == "127.0.0.1"
    for start in (origin, f"{origin}/wrong", f"{origin}/é", server.url[:-2]):
        for path in ("/", "/page.js", "/api/state"):
            assert client.get(start + path).status_code == 403
        assert client.post(f"{start}/api/answer", json=answer).status_code == 403
    assert saved() == {}
    assert client.get("api/state", headers={"Host": "example.org"}).status_code == 400
    assert client.get("").headers["Referrer-Policy"] == "no-referrer"
    visits = [client.get(server.url_for_one_visit).status_code for _ in range(2)]
    assert visits == [307, 403]


def test_a_bad_request_is_named_and_saves_nothing(client, questions, saved):
    left, right = questions[0]
    for body in ({"left": "nobody", "right": right, "answer": True}, {"left": left}, []):
        assert client.post("api/answer", json=body).status_code == 400
    assert "no entity 'nobody'" in client.get("api/records?left=nobody").json()["error"]
    assert client.get("api/evidence").status_code == 400
    assert client.get("api/search", params={"text": "([\\"}).json() == []
    assert saved() == {}


def test_the_questions_keep_the_order_of_the_run_s_review_file(client, out, questions):
    (out / "review.csv").write_text("edited")
    asked = client.get("api/state").json()["questions"]
    assert [(row["left"]["id"], row["right"]["id"]) for row in asked] == questions


def test_a_yes_displaces_a_contradicting_one_until_it_is_undone(out, questions, saved):
    session, (first, second) = Session(out), questions[:2]
    session.answer(*first, True)
    session.answer(first[0], second[1], True)
    assert saved() == {(first[0], second[1]): "yes"}
    session.undo()
    session.answer(*first, False)
    session.undo()
    assert saved() == {first: "yes"}
    assert session.undo() == {"left": first[0], "right": first[1]}
    assert (saved(), session.undo()) == ({}, None)


def test_an_id_that_looks_like_a_formula_is_answered_and_withdrawn(out):
    session, pair = Session(out), ("=left<b>&/?#", "=right<b>&/?#")
    session.answer(*pair, False)
    assert ",'=left" in (out / "saved_answers.csv").read_text()
    assert "error" not in applied(session)
    assert ea_dgl.load(out).explain(*pair).outcome == "rejected"
    assert session.answers()["pending"] == 0
    session.answer(*pair, None)
    assert session.answers() == {"answers": [], "pending": 1}
    assert "error" not in applied(session)
    assert ea_dgl.load(out).explain(*pair).outcome != "rejected"


def test_the_page_follows_another_run_and_refuses_the_history(out):
    session = Session(out)
    before = session.result.record.link_count
    record = run_in_process(rerun_job(out, "align", {"threshold": 0.99}))
    assert record.link_count < before
    assert session.result.overview()["found"] == f"{record.link_count} new links"
    with pytest.raises(InputError, match="an earlier result"):
        Session(record.earlier_result)


def test_without_the_cache_it_shows_and_saves_but_cannot_apply(out, first_run, questions, saved):
    record = out / "run.json"
    record.write_text(record.read_text().replace(str(first_run.parent), str(out.parent / "gone")))
    session, ids = Session(out), dict(zip(("left", "right"), questions[0], strict=True))
    assert session.result.evidence(ids)["reason"]
    session.answer(*questions[0], True)
    assert "changed or gone" in applied(session)["error"]
    assert saved() == {questions[0]: "yes"}


def test_the_command_prints_its_address_and_stops_on_ctrl_c(out, tmp_path):
    command = [sys.executable, "-m", "ea_dgl", "review", "--no-browser", str(out)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert "ea-dgl review" in httpx.get(url, trust_env=False, timeout=60).text
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    shutil.rmtree(out)
    assert "no run.json" in subprocess.run(command, capture_output=True, text=True).stderr
