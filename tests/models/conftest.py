import pytest

from ea_dgl.pipeline.job import STAGE_NAMES, Job


@pytest.fixture(autouse=True)
def _no_unread_report(monkeypatch):
    """A report takes a fifth of a small run, so only a run with an output folder makes one."""
    stages = property(lambda job: STAGE_NAMES if job.out else STAGE_NAMES[:-1])
    monkeypatch.setattr(Job, "stage_names", stages)
