"""Files are written whole or not at all."""

import errno
import os

import pytest

from lineage_gate.model import InputError
from lineage_gate.workspace import write_file


def test_it_makes_folders_and_keeps_modes_and_links(tmp_path):
    write_file(tmp_path / "ci/real.json", "é\n")
    (tmp_path / "ci/real.json").chmod(0o640)
    (tmp_path / "link.json").symlink_to("ci/real.json")
    write_file(tmp_path / "link.json", "ü\n")
    assert (tmp_path / "link.json").is_symlink()
    assert (tmp_path / "ci/real.json").read_bytes() == "ü\n".encode()
    assert (tmp_path / "ci/real.json").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, failure, raised):
    def fail(_):
        raise failure

    (tmp_path / "a.json").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_file(tmp_path / "a.json", "new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a.json": "old"}


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(InputError, match="cannot be written: Is a directory"):
        write_file(tmp_path, "x")
