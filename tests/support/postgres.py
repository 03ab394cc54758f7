"""A real PostgreSQL server of the caller's own, on loopback."""

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
import psycopg

from tests.support.programs import need
from tests.support.proxy import free_port
from tests.support.waiting import until

PASSWORD = "pw-CANARY-7"


def programs():
    """Debian keeps them off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return Path(need(debian[-1] if debian else "initdb", "Install PostgreSQL.")).resolve().parent


class Server:
    """As in most deployments, its locale sorts text unlike SQLite, and its user is no superuser."""

    def __init__(self, **settings):
        self._programs = programs()
        self._settings = settings
        self._names = itertools.count()
        self.port = free_port()
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="postgres"))
        self._as = {"cwd": self.folder}
        if os.getuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "postgres")
            self._as["user"] = "postgres"
        flags = "-D data -U postgres -E UTF8 --locale C --locale-provider icu --icu-locale en-US --no-sync"
        command = [self._programs / "initdb", *flags.split(), "-A", "trust"]
        subprocess.run(command, check=True, capture_output=True, **self._as)
        (self.folder / "data/pg_hba.conf").write_text(
            "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 password\n"
        )
        self.start()
        self.sql(f"CREATE USER app PASSWORD '{PASSWORD}'")
        return self

    def __exit__(self, *_):
        self.thaw()
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)

    def start(self):
        own = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        flags = [f"--{name}={value}" for name, value in (own | self._settings).items()]
        with (self.folder / "log").open("ab") as log:
            command = [self._programs / "postgres", "-D", "data", *flags]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)

        def answers():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            with contextlib.suppress(psycopg.OperationalError):
                return self.sql("SELECT 1")

        until(answers, "PostgreSQL to start")

    def stop(self, how=signal.SIGINT):
        """SIGINT is a clean stop. SIGQUIT is a crash, and the next start replays the write-ahead log."""
        if self.process.poll() is None:
            self.process.send_signal(how)
        self.process.wait(60)

    def _each(self, action):
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self.process.pid)
            action(parent)
            for child in parent.children():
                with contextlib.suppress(psutil.NoSuchProcess):
                    action(child)

    def freeze(self):
        self._each(psutil.Process.suspend)

    def thaw(self):
        self._each(psutil.Process.resume)

    def cpu(self):
        """Seconds used by all its processes, those that have ended too."""
        times = []
        self._each(lambda process: times.extend(process.cpu_times()[:4]))
        return sum(times)

    def sql(self, statement, database="postgres"):
        """As the superuser."""
        url = f"postgresql://postgres@127.0.0.1:{self.port}/{database}"
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def url(self, database):
        return f"postgresql://app:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"store{next(self._names)}"
        self.sql(f"CREATE DATABASE {name} OWNER app {options}")
        return self.url(name)

    def new_schema(self):
        """The URL of an empty place for a store, which is far quicker to make than a database."""
        name = f"store{next(self._names)}"
        self.sql(f"CREATE SCHEMA {name} AUTHORIZATION app")
        return f"{self.url('postgres')}?options=-csearch_path%3D{name}"
