"""How long `ea-dgl review` takes to have its first pair, and then that pair's evidence.

python benchmarks/review.py OUT
"""

import subprocess
import sys
import time

import httpx
import psutil


def main(out: str) -> None:
    command = [sys.executable, "-m", "ea_dgl", "review", out, "--no-browser"]
    client, start = httpx.Client(trust_env=False, timeout=600), time.perf_counter()
    with client, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            client.base_url = server.stdout.readline().split()[-1]
            first = client.get("api/state").json()["questions"][0]
            pair = {side: first[side]["id"] for side in ("left", "right")}
            for part in ("records", "evidence"):
                client.get(f"api/{part}", params=pair).raise_for_status()
                cpu = sum(psutil.Process(server.pid).cpu_times()[:2])
                print(f"{part}: {time.perf_counter() - start:.1f} s, {cpu:.1f} s of CPU time")
        finally:
            server.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
