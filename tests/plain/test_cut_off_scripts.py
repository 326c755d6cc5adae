"""Scripts with words missing, as in a file that is half written, must not make us fail."""

import random

import pytest

from tests.sql.corpus import CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_damaged_sql_is_no_internal_error(case):
    chance, words = random.Random(case.id), case.sql.split(" ")
    for _ in range(2):
        start = chance.randrange(len(words))
        end = chance.choice([start + 1, start + 2, len(words)])
        sql = " ".join([*words[:start], *words[end:]]) or ";"
        assert "internal-error" not in {found.code for found in case.lineage(sql).diagnostics}, sql
