"""Gives the nightly deployment a run file, and turns its schedule on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from prefect import get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate, DeploymentUpdate
from prefect.client.schemas.objects import DeploymentSchedule
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import validated
from ea_dgl.flows.jobs import checked
from ea_dgl.flows.nightly import nightly
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.resolve_job import job_in
from ea_dgl.pipeline.sources import find_files, find_sources

_SLUG = "nightly"


@dataclass(frozen=True)
class Schedule:
    run_file: Path
    on_gpu: bool
    cron: CronSchedule | None
    """None leaves the times as they are."""

    @classmethod
    def from_options(cls, run_file: Path | None, cron: str | None) -> Self | None:
        """Finds now what would otherwise fail in the night."""
        if run_file is None:
            if cron:
                raise InputError(
                    "--cron says when to run the file that --nightly names. Give both."
                )
            return None
        job = checked(job_in(run_file))
        if isinstance(job, Job):
            find_sources(job)
        else:
            job.check()
            find_files(job)
        times = (
            validated(CronSchedule, {"cron": cron, "timezone": "UTC"}, "option") if cron else None
        )
        return cls(run_file.absolute(), isinstance(job, Job) and job.device == "cuda", times)

    def apply(self) -> str:
        """Says what now happens. A schedule that has this file and was paused stays paused."""
        names = [f"{nightly.name}/nightly", f"{nightly.name}/nightly-gpu"]
        chosen, other = reversed(names) if self.on_gpu else names
        with get_client(sync_client=True) as client:
            deployment, twin = map(client.read_deployment_by_name, (chosen, other))
            # The file's `device` may have changed since the last start.
            here, there = self._schedule_in(deployment), self._schedule_in(twin)
            states = [here.active] if here else []
            states += [there.active and not twin.paused] if there else []
            active = any(states) or not states
            parameters = deployment.parameters | {"run_file": str(self.run_file)}
            client.update_deployment(deployment.id, DeploymentUpdate(parameters=parameters))
            if own := _own_schedule(deployment):
                client.update_deployment_schedule(deployment.id, own.id, active, self.cron)
            elif self.cron:
                new = DeploymentScheduleCreate(schedule=self.cron, slug=_SLUG, active=active)
                client.create_deployment_schedules(deployment.id, [new])
            else:
                raise InputError(f"The schedule of {chosen} was deleted. Give one with --cron.")
            if there:
                client.update_deployment_schedule(twin.id, there.id, False)
        if active and not deployment.paused:
            return f"{chosen} now runs {self.run_file} on its schedule."
        return f"{chosen} is paused. To run {self.run_file} on its schedule, resume it in the UI."

    def _schedule_in(self, deployment: DeploymentResponse) -> DeploymentSchedule | None:
        has_file = deployment.parameters.get("run_file") == str(self.run_file)
        return _own_schedule(deployment) if has_file else None


def _own_schedule(deployment: DeploymentResponse) -> DeploymentSchedule | None:
    """The one from prefect.yaml, among any that were added in the UI."""
    return next((one for one in deployment.schedules if one.slug == _SLUG), None)
