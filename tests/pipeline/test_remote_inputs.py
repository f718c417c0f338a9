"""URLs, on servers that these tests start on loopback: HTTPS, an S3 bucket and PostgreSQL."""

import base64
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, quote, unquote, urlsplit

import psycopg
import pytest

from ea_dgl import InputError
from ea_dgl.data_contracts import Attributes, Entities, Triples
from ea_dgl.formats.locations import location, with_secrets
from ea_dgl.pipeline.job import make_job
from ea_dgl.pipeline.rerun import rerun_job
from ea_dgl.pipeline.run import Run, run_in_process

PASSWORD = "s3cr@t/w0rd"
PEOPLE = b"id,name\n1,Ada Byron\n2,Alan Turing\n"


@pytest.fixture
def ingest(tmp_path):
    """Gives the left side's folder, and whether it came from the cache."""
    (tmp_path / "right.csv").write_bytes(PEOPLE)

    def run(left, **options):
        with Run(make_job({"left": left, "right": tmp_path / "right.csv", **options})) as run:
            cached = run.perform("ingest").cached
            return run.artifacts["left"].folder, cached

    return run


def names(folder):
    return set(Entities.read(folder)["name"])


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("postgresql://al:p@ss/w?d@db:5432/x", "postgresql://al:***@db:5432/x"),
        ("postgresql://al:12/34@db/x", "postgresql://al:***@db/x"),
        ("postgresql://db/x?user=al&password=pw", "postgresql://db/x?user=al&password=***"),
        ("https://h/a.csv?X-Amz-Signature=ab&v=2", "https://h/a.csv?X-Amz-Signature=***&v=2"),
        ("postgresql://al:${PW}@db/x", "postgresql://al:${PW}@db/x"),
        ("https://h:8443/@al/a.csv", "https://h:8443/@al/a.csv"),
        ("postgresql://db:5432/x?user=al@work", "postgresql://db:5432/x?user=al@work"),
        ("sqlite:////data/a.db", Path("/data/a.db")),
    ],
)
def test_a_url_is_held_without_its_secrets(given, shown):
    assert location(given) == shown


def test_a_url_with_two_possible_hosts_is_refused_without_being_shown():
    with pytest.raises(InputError, match="either of two hosts") as refusal:
        make_job({"left": "https://al:w0rd@127.0.0.1/@127.0.0.2/a.csv"})
    assert "w0rd" not in str(refusal.value)


def test_a_missing_variable_is_named():
    with pytest.raises(InputError, match="no variable NO_SUCH_PASSWORD"):
        with_secrets("postgresql://al:${NO_SUCH_PASSWORD}@127.0.0.1/x")


class Objects(BaseHTTPRequestHandler):
    """As much of S3 as a reader needs. Outside `/bucket`, it is a web server with a password."""

    def do_GET(self):
        parts, objects = urlsplit(self.path), self.server.objects
        path, query = unquote(parts.path), parse_qs(parts.query)
        login = "Basic " + base64.b64encode(f"al:{PASSWORD}".encode()).decode()
        if not path.startswith("/bucket") and self.headers["Authorization"] != login:
            return self.reply(401, b"")
        if "list-type" in query:
            start = "/bucket/" + query.get("prefix", [""])[0]
            items = "".join(
                f"<Contents><Key>{key[8:]}</Key><Size>{len(content)}</Size></Contents>"
                for key, content in objects.items()
                if key.startswith(start)
            )
            count = f"<KeyCount>{items.count('<Key>')}</KeyCount>"
            return self.reply(200, f"<ListBucketResult>{count}{items}</ListBucketResult>".encode())
        return self.reply(200, objects[path]) if path in objects else self.reply(404, b"")

    def do_HEAD(self):
        self.do_GET()

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content * (self.command == "GET"))

    def log_message(self, *_): ...


@contextmanager
def serving(objects, context=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Objects) as server:
        server.objects = objects
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def bucket(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    objects = {}
    with serving(objects) as address:
        for name, value in {
            "ENDPOINT_URL": f"http://{address}",
            "ACCESS_KEY_ID": "dummy",
            "SECRET_ACCESS_KEY": "dummy",
            "DEFAULT_REGION": "us-east-1",
            "EC2_METADATA_DISABLED": "true",
            "CONFIG_FILE": os.devnull,
            "SHARED_CREDENTIALS_FILE": os.devnull,
        }.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        yield objects


def test_an_object_is_cached_until_it_changes(bucket, ingest):
    bucket["/bucket/a.csv"] = PEOPLE
    assert [ingest("s3://bucket/a.csv")[1] for _ in range(2)] == [False, True]
    bucket["/bucket/a.csv"] = PEOPLE.replace(b"Ada", b"Eda")
    assert names(ingest("s3://bucket/a.csv")[0]) == {"Eda Byron", "Alan Turing"}
    bucket["/bucket/a.csv"] = PEOPLE + b"3,Al,extra\n"
    with pytest.raises(InputError, match=r"^s3://bucket/a\.csv, line 4"):
        ingest("s3://bucket/a.csv")
    with pytest.raises(InputError, match=r"s3://bucket/b\.csv"):
        ingest("s3://bucket/b.csv")


@pytest.mark.parametrize("ending", ["parts", "parts/", "parts/p-*.csv"])
def test_a_prefix_or_a_pattern_of_objects(bucket, ingest, ending):
    bucket["/bucket/parts/p-1.csv"] = PEOPLE
    bucket["/bucket/parts/p-2.csv"] = b"id,name\n3,Cy Ng\n"
    bucket["/bucket/parts/_SUCCESS"] = b""
    assert names(ingest(f"s3://bucket/{ending}")[0]) == {"Ada Byron", "Alan Turing", "Cy Ng"}


def test_https_checks_the_certificate_and_sends_the_password(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext"
    files = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with serving({"/people.csv": PEOPLE}, context) as address:
        url = f"https://al:{quote(PASSWORD, safe='')}@{address}/people.csv"
        trusting, doubting = (
            subprocess.run(
                [sys.executable, "-m", "ea_dgl", "inspect", url],
                env=os.environ | trust,
                capture_output=True,
                text=True,
            )
            for trust in ({"SSL_CERT_FILE": str(certificate)}, {})
        )
    assert f"Read https://al:***@{address}/people.csv as 2 records" in trusting.stdout
    assert (doubting.returncode, "certificate" in doubting.stderr) == (2, True)
    assert "w0rd" not in doubting.stderr


def test_a_missing_driver_is_named(ingest, monkeypatch):
    for module, url, extra in (
        ("aiohttp", "https://127.0.0.1:1/a.csv", "https"),
        ("psycopg", "postgresql://127.0.0.1:1/a", "postgres"),
    ):
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(InputError, match=rf"package {module}.*'ea-dgl\[{extra}\]'"):
            ingest(url)


@pytest.fixture(scope="module")
def postgres():
    """The address of a new server, whose user `al` has `PASSWORD`."""
    programs = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not programs[0]:
        pytest.skip("PostgreSQL is not installed")
    folder = Path(programs[0]).parent
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.getuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with TemporaryDirectory() as home:

        def call(program, *arguments):
            command = [folder / program, "-D", f"{home}/data", *arguments]
            subprocess.run(command, user=user, cwd=home, check=True, stdout=subprocess.DEVNULL)

        Path(home, "password").write_text(PASSWORD)
        for path in (home, f"{home}/password") if user else ():
            shutil.chown(path, user)
        call("initdb", "-N", "-U", "al", "-A", "scram-sha-256", "-E", "UTF8", "--pwfile=password")
        options = f"-h 127.0.0.1 -p {port} -k '' -F"
        call("pg_ctl", "-w", "-l", f"{home}/log", "-o", options, "start")
        try:
            yield f"127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def database(postgres):
    with psycopg.connect(f"postgresql://al@{postgres}", password=PASSWORD, autocommit=True) as own:
        own.execute("""
        DROP SCHEMA IF EXISTS public, places CASCADE; CREATE SCHEMA public; CREATE SCHEMA places;
        CREATE TABLE places.towns (code uuid PRIMARY KEY, name text, "100% :odd" text);
        CREATE TABLE people (
            id int PRIMARY KEY, name text, born timestamp, tags text[], photo bytea,
            home uuid REFERENCES places.towns
        ) PARTITION BY RANGE (id);
        CREATE TABLE first_people PARTITION OF people FOR VALUES FROM (0) TO (10);
        INSERT INTO places.towns VALUES (md5('a')::uuid, 'London', E'a,\"\\nb');
        INSERT INTO people VALUES (1, 'Ada Byron', '1815-12-10', '{a,b}', 'x', md5('a')::uuid),
            (2, 'Alan Turing', '1912-06-23 02:15', NULL, NULL, NULL)""")
        yield own


@pytest.mark.xdist_group("postgres")
def test_a_database_is_cached_until_it_changes(database, postgres, ingest, monkeypatch):
    monkeypatch.setenv("THE_PASSWORD", PASSWORD)
    url = f"postgresql://al:${{THE_PASSWORD}}@{postgres}"
    folder, _ = ingest(url)
    assert sorted(Entities.read(folder)["name"]) == ["Ada Byron", "Alan Turing", "London"]
    assert len(Triples.read(folder)) == 1
    assert {"1815-12-10", "1912-06-23T02:15:00", "a", "b", 'a,"\nb'} < {
        *Attributes.read(folder)["value"]
    }
    # This moves the row, and changes nothing.
    database.execute("UPDATE people SET name = name WHERE id = 1")
    assert ingest(url) == (folder, True)
    database.execute("UPDATE people SET name = 'Ada King' WHERE id = 1")
    assert "Ada King" in names(ingest(url)[0])
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert ingest(f"postgres://al@{postgres}")[1]


@pytest.mark.xdist_group("postgres")
def test_a_password_is_stored_and_shown_nowhere(database, postgres, ingest, tmp_path):
    with pytest.raises(InputError, match="password authentication failed") as refusal:
        ingest(f"postgresql://al:bad-w0rd@{postgres}")
    assert "w0rd" not in str(refusal.value)
    options = {"right": tmp_path / "right.csv", "types": ["people"], "out": tmp_path / "out"}
    job = make_job({"left": f"postgresql://al:{quote(PASSWORD, safe='')}@{postgres}", **options})
    record = run_in_process(job)
    assert f"Read postgresql://al:***@{postgres} (left) as people: 2 records" in record.readings[0]
    assert "w0rd" not in repr(job)
    assert not [own for own in tmp_path.rglob("*") if own.is_file() and b"w0rd" in own.read_bytes()]
    # A rerun reads the data as it was then.
    database.execute("DELETE FROM people")
    with Run(rerun_job(tmp_path / "out", "ingest", {})) as run:
        run.perform("ingest")
        assert run.artifacts["left"].digest == record.artifact("left").digest
