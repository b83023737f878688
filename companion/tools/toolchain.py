"""Runs Maven and the JDK for scripts/build-companion and scripts/check-companion."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
TARGET = PROJECT / "target"
TOOLS = TARGET / "tools"
SOURCES = PROJECT / "src/main"
AAPT2_SYSTEM = {"darwin": "osx", "win32": "windows"}.get(sys.platform, "linux")


def run(program: str | Path, *arguments: object) -> None:
    """Exits if the program fails. JAVA_HOME goes before PATH, as it does for Maven."""
    home = os.environ.get("JAVA_HOME")
    found = (home and shutil.which(program, path=Path(home, "bin"))) or shutil.which(program)
    if not found:
        sys.exit(f"{program} is not installed; the companion needs Maven and JDK 17 or later")
    if code := subprocess.run([found, *map(str, arguments)], cwd=PROJECT).returncode:
        sys.exit(code)


def maven(*goals: str) -> None:
    run("mvn", "--batch-mode", "--quiet", "-Dstyle.color=never", f"-Daapt2.system={AAPT2_SYSTEM}", *goals)


def compile_app(sources: Path, classes: Path) -> None:
    # Android's jar refers to annotations that it does not hold, which is all that "classfile" reports.
    options = ["--release", "11", "-encoding", "UTF-8", "-proc:none", "-Xlint:all,-classfile", "-Werror"]
    run("javac", *options, "-cp", TOOLS / "android.jar", "-d", classes, *files(sources, "*.java"))


def files(folder: Path, pattern: str) -> list[Path]:
    """In an order that is the same on every system."""
    return sorted(folder.rglob(pattern), key=Path.as_posix)
