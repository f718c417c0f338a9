"""`ea-dgl serve` and `ea-dgl deploy`."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from ea_dgl.cli.options import Cache
from ea_dgl.common.errors import InputError

app = Typer()

_SECONDS_BETWEEN_SWEEPS = 5

Nightly = Annotated[Path | None, Option(metavar="FILE", help="A run file to run on a schedule.")]
Cron = Annotated[
    str | None, Option(metavar="TIMES", help="When to run it, in UTC.  [default: 0 2 * * *]")
]


@app.command()
def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="The port.")] = 4200,
    nightly: Nightly = None,
    cron: Cron = None,
    cache: Cache = None,
    home: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            envvar="PREFECT_HOME",
            help="For the server's database and logs.  [default: the user's data folder]",
        ),
    ] = None,
) -> None:
    """Start Prefect: a server, its UI, our deployments and a worker."""
    from platformdirs import user_data_path

    from ea_dgl.pipeline.base_job import default_cache

    home = (home or user_data_path("ea-dgl") / "prefect").expanduser().absolute()
    os.environ["EA_DGL_CACHE"] = str((cache or default_cache()).expanduser().absolute())

    from ea_dgl.flows.leftovers import end_interrupted_tasks
    from ea_dgl.flows.schedule import Schedule
    from ea_dgl.flows.server import Address
    from ea_dgl.flows.service import running_service

    address, schedule = Address(host, port), Schedule.from_options(nightly, cron)
    for number in (signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a hang-up stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    print(f"Starting Prefect, with its database and logs in {home}.", flush=True)
    with suppress(KeyboardInterrupt), running_service(home, address, schedule, print) as programs:
        print(f"Ready: open {address.origin}. Ctrl-C stops it.")
        print(f"To see `ea-dgl align` there: export PREFECT_API_URL={address.api_url}", flush=True)
        while True:
            # No process reports on a run that the server has marked as crashed.
            end_interrupted_tasks()
            for _ in range(_SECONDS_BETWEEN_SWEEPS):
                time.sleep(1)
                for program in programs:
                    program.check()


@app.command()
def deploy(
    pool: Annotated[str, Option(metavar="NAME", help="The work pool; made if absent.")] = "ea-dgl",
    nightly: Nightly = None,
    cron: Cron = None,
) -> None:
    """Put our deployments on your server. PREFECT_API_URL names it."""
    from ea_dgl.cli.execute import server_is_set

    if not server_is_set():
        raise InputError("Set PREFECT_API_URL to your server, or start one with `ea-dgl serve`.")
    from ea_dgl.flows import deploy as deployments
    from ea_dgl.flows.client import check_server
    from ea_dgl.flows.schedule import Schedule

    schedule = Schedule.from_options(nightly, cron)
    check_server()
    print(*deployments.deploy(pool), sep="\n")
    if schedule:
        print(schedule.apply())
    print(f"They are defined in {deployments.DEPLOYMENTS / 'prefect.yaml'}.")
    print(f"Start a worker where ea-dgl is installed: prefect worker start --pool {pool}")
