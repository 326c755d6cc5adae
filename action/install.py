"""The Action's first step: installs lineage-gate from the Action's own folder, and prepares the optional steps.

It runs on whatever Python the runner has, so it keeps to the standard library of 3.8.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
NEW_ENOUGH = "import sys, ensurepip; sys.exit(sys.version_info < (3, 11))"


class CannotInstall(Exception):
    """Its text is ours alone, so it needs no escaping."""


def main() -> int:
    home = Path(os.environ["RUNNER_TEMP"]) / "lineage-gate"
    try:
        keep_cache = wants_cache()
        python = install(home / f"env-{short_digest(str(SOURCE))}")
    except CannotInstall as error:
        print(f"::error title=lineage-gate could not be installed::{error}")
        return 2
    folders = [os.environ.get("INPUT_PROJECT") or ".", *os.environ.get("INPUT_BI", "").split()]
    project = short_digest("\n".join(map(os.path.normpath, folders)))
    cache = Path(os.environ.get("LINEAGE_GATE_CACHE_DIR") or home / f"cache-{project}")
    outputs = {"python": python.as_posix(), "cache-folder": cache.as_posix()}
    if keep_cache:
        cache.mkdir(parents=True, exist_ok=True)
        place_step("cache")
        outputs["cache-key"] = f"lineage-gate-{os.environ.get('RUNNER_OS', '')}-{project}"
    if os.environ.get("INPUT_PAGE", "").strip().lower() == "true":
        try:
            place_step("page")
            outputs["attach"] = "true"
        except OSError:
            print("::warning title=lineage-gate::The workspace cannot be written, so the page will not be attached.")
    delimiter = os.urandom(16).hex()
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{name}<<{delimiter}\n{value}\n{delimiter}\n" for name, value in outputs.items())
    return 0


def wants_cache() -> bool:
    choice = os.environ.get("INPUT_CACHE", "").strip().lower() or "auto"
    if choice not in ("auto", "true", "false"):
        raise CannotInstall("The input `cache` must be auto, true or false.")
    return choice == "true" or (choice == "auto" and not os.environ.get("ACT"))


def install(environment: Path) -> Path:
    """The environment's Python. A job that uses the Action for several projects installs once."""
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    plain, full = environment / "installed", environment / "installed-examples"
    examples = os.environ.get("INPUT_EXAMPLES", "").strip().lower() == "true"
    if not plain.exists():
        run(find_python(), "-I", "-m", "venv", "--clear", environment)
    if not (full if examples else plain).exists():
        options = ["--quiet", "--disable-pip-version-check", "--no-compile"]
        wanted = f"{SOURCE}[examples]" if examples else SOURCE
        run(python, "-I", "-m", "pip", "install", *options, "--constraint", SOURCE / "requirements.lock", wanted)
        plain.touch()
        if examples:
            full.touch()
    return python


def run(*command: str | Path) -> None:
    if subprocess.run(command).returncode:
        raise CannotInstall("The step's log has the cause. The runner must be able to reach a Python package index.")


def find_python() -> str:
    for python in pythons():
        if subprocess.run([python, "-I", "-c", NEW_ENOUGH], capture_output=True).returncode == 0:
            return python
    raise CannotInstall("It needs Python 3.11 or later with venv. Run actions/setup-python before this Action.")


def pythons() -> Iterator[str]:
    """Hosted runners keep newer versions than their default one in the tool cache."""
    yield sys.executable
    yield from filter(None, (shutil.which(f"python3.{minor}") for minor in range(11, 16)))
    if tools := os.environ.get("RUNNER_TOOL_CACHE"):
        for pattern in ("Python/3.*/*/bin/python3", "Python/3.*/*/python.exe"):
            yield from map(str, sorted(Path(tools).glob(pattern)))


def place_step(name: str) -> None:
    folder = Path(os.environ["GITHUB_WORKSPACE"]) / f".lineage-gate-{name}-step"
    # Whatever the repository has under this name is neither run nor written through.
    if folder.is_symlink() or folder.is_file():
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(SOURCE / "action" / name, folder)
    (folder / ".gitignore").write_text("*\n")


def short_digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


if __name__ == "__main__":
    sys.exit(main())
