"""Files that are named as SQL and are none."""

import pytest

from lineage_gate import extract_lineage

CONFLICT = b"create view a as\n<<<<<<< HEAD\nselect 1 as x\n=======\nselect 2 as x\n>>>>>>> other\n"


@pytest.mark.parametrize(
    ("content", "cause", "line"), [(CONFLICT, "merge-conflict", 2), (b"\x7fELF\x02\x01\x01" + bytes(9), "binary", 1)]
)
def test_the_diagnostic_names_the_cause(tmp_path, content, cause, line):
    (tmp_path / "a.sql").write_bytes(content)
    [found] = extract_lineage(tmp_path).diagnostics
    assert (found.code, found.path, found.line) == ("parse-error", "a.sql", line)
    assert cause in found.message
