"""Makes .venv in the checkout and installs Tapwright into it with the given extras, unless that is done already.

The scripts start from here, so that a machine needs nothing but Python.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def setup(*extras: str) -> Path:
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before anything has checked
        sys.exit(f"Tapwright needs Python 3.11 or later; this is {sys.version.split()[0]}")
    folder = ROOT / ".venv"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")))
    stamps = [folder / f"installed-{extra}-{wanted.hexdigest()[:12]}" for extra in ("base", *extras)]
    if not all(stamp.exists() for stamp in stamps):
        print("Setting up .venv ...", file=sys.stderr)
        if not stamps[0].exists():
            venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        target = f".[{','.join(extras)}]" if extras else "."
        install = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", "constraints.txt"]
        if subprocess.run([*install, "--editable", target], cwd=ROOT, stdout=sys.stderr).returncode:
            sys.exit("pip could not install the dependencies; see its message above")
        for stamp in stamps:
            stamp.touch()
    return python


def run(*command: object) -> None:
    """Runs a command in the checkout, and exits with its code if it fails."""
    if code := subprocess.run(list(map(str, command)), cwd=ROOT).returncode:
        sys.exit(code)
