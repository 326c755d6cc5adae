"""Reading ahead in git's object store gives each file its own content."""

import subprocess

from lineage_gate.workspace import CommitTree, blobs, find_repository
from tests.support.projects import write


def test_files_that_are_read_ahead_large_empty_alike_or_absent(tmp_path, monkeypatch):
    def git(*arguments):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout.strip()

    files = {f"models/m{number:03}.sql": b"select 1\n" * (number % 70) for number in range(120)}
    write(tmp_path, files | {"models/m001_lost.sql": b"select 2"})
    git("init")
    git("add", "--all")
    git("commit", "--message", "Add models")
    lost = git("rev-parse", "HEAD:models/m001_lost.sql")
    (tmp_path / ".git/objects" / lost[:2] / lost[2:]).unlink()
    monkeypatch.setattr(blobs, "_SMALL_BYTES", 300)
    monkeypatch.setattr(blobs, "_KEPT_BYTES", 2000)
    tree = CommitTree(find_repository(tmp_path), "HEAD")
    assert {path: tree.read(path) for path in files} == files
