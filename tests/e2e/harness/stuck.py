"""Blocks a daemon's loop, as a file system that does not answer would."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.security import PASSWORD


@contextmanager
def blocked_on_a_password(manifest: Path, secrets: Path, user: str) -> Iterator[None]:
    """Declare a SCRAM user whose password, in `secrets`, is a pipe that nobody writes to yet."""
    os.mkfifo(secrets / "password")
    declared = {"name": user, "mechanism": "SCRAM-SHA-512", "passwordSecret": "password"}
    manifest.write_text(json.dumps({"scramUsers": [declared]}))
    yield
    with (secrets / "password").open("w") as pipe:
        (secrets / "password").unlink()
        (secrets / "password").write_text(PASSWORD)
        pipe.write(PASSWORD)
