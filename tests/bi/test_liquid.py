"""Liquid in LookML's SQL, as plain SQL that takes every branch."""

import pytest

from lineage_gate.readers.semantic.bi.liquid import plain_expression, plain_query, plain_table, plain_variants
from lineage_gate.readers.semantic.entry import Malformed
from lineage_gate.sql.semantic.references import syntax_of, tables_in


def expression(text: str) -> str:
    return " ".join(plain_expression(text, "snowflake", 1, lambda name: ["net", "gross"] * (name == "col")).split())


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("{% if a._in_query %}one{% elsif b._in_query %}two{%else%}three{%- endif -%}", ["one", "two", "three"]),
        ("{% unless a._is_selected %}one{% else %}two{% endunless %}", ["one", "two"]),
        ("{% case p._parameter_value %} {% when 'a', 'b' %}one{% else %}two{% endcase %}", ["one", "two"]),
        ("{% if a %}{% if b %}one{% else %}two{% endif %}{% else %}three{% endif %}", ["one", "two", "three"]),
        ("{% if p == 'a' %}one{% endif %}{% if p == 'b' %}two{% endif %}", ["(one )", "(two )"]),
        ("{% condition region %} one {% endcondition %} AND two > {% date_start day %}", ["one", "two"]),
        ("SUM(t.{% parameter col %})", ["t.net", "t.gross"]),
        ("one LIKE '%{% parameter word %}%' AND two = {{ _user_attributes['id'] }}", ["one LIKE LIQUID", "two"]),
        ("one + INTERVAL '{% parameter days %} days'", ["INTERVAL '"]),
        ("{% assign l = 'a,b' | split: ',' %}0{% for c in l %}+{{ c | append: '_1' }}{% endfor %}", ["0+a_1+b_1"]),
        ("{% for i in (1..2) %}c{{ i }}{% unless forloop.last %}+{% endunless %}{% endfor %}", ["c1+c2"]),
        ("{% if a %}{% assign c = 'one' %}{% else %}{% assign c = 'two' %}{% endif %}{{ c }}", ["(one", "(two"]),
        ("""{% assign more = p._parameter_value | prepend: ",'" | append: "'" %}one IN (1{{ more }})""", ["1,LIQUID"]),
        ("{% if a %}{% assign c = 'one' %}{% else %}{% assign c = '' %}{% endif %}1 + {{ c }}", ["1 + one"]),
        ("one{% comment %} {% if %} gone {% endcomment %} + two -- it's {{ x }}", ["one + two"]),
    ],
)
def test_every_branch_is_taken_and_is_sql(text: str, holds: list[str]) -> None:
    plain = expression(text)
    assert [part for part in holds if part not in plain] == []
    assert syntax_of(plain, "snowflake") is not None


def test_an_edit_to_any_branch_or_test_shows() -> None:
    text = "{% assign v = p._parameter_value %}x {% if v == 'a' or q > 1 %}+ y{% elsif false %}+ z{% endif %} + {{ w }}"
    edits = [("p._", "r._"), ("'a'", "'b'"), ("==", "!="), (" or ", " and "), ("> 1", "> 2"), ("+ y", "- y")]
    edits += [("+ z", "- z"), ("{{ w", "{{ u"), ("{% endif %} + {{ w }}", " + {{ w }}{% endif %}")]
    assert len({expression(text), *(expression(text.replace(*edit)) for edit in edits)}) == len(edits) + 1


def test_layout_and_the_names_of_variables_do_not_show() -> None:
    named = '{%- assign v = p._parameter_value -%}\n{%if v=="a"%}\n  x\n{% else %} y {% endif %}'
    assert expression(named) == expression("{% if p._parameter_value == 'a' %}x{% else %}y{% endif %}")


def test_variants_grow_with_the_branches_and_not_with_their_product() -> None:
    text = "".join(f"{{% if f{n}._in_query %}}a{n}{{% else %}}b{n}{{% endif %}}," for n in range(40))
    assert len(plain_variants(text, 1)) == 41


def test_a_column_stays_with_the_join_that_supplies_it() -> None:
    text = "SELECT a {% if x %}, j.b{% endif %} FROM t {% if x %} JOIN j USING (id){% endif %}"
    assert [("j.b" in own.text, "JOIN" in own.text) for own in plain_variants(text, 1)] == [
        (True, True),
        (False, False),
    ]
    assert tables_in(plain_query(text, "snowflake", 1), "snowflake") == {"t", "j"}


def test_a_table_name_means_the_tables_of_all_branches() -> None:
    both = plain_table("-- if prod -- live.orders\n-- if dev -- test.orders", "snowflake", 1)
    assert tables_in(both, "snowflake") == {"live.orders", "test.orders"}
    assert plain_table("{{ _user_attributes['schema'] }}.orders", "snowflake", 1) == "_user_attributes_schema_.orders"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{% if a %}x", "never closed"),
        ("x{% endif %}", "out of place"),
        ("{% include 'other' %}", "unknown"),
        ("{% if a %}" * 99, "nested"),
        ("{% for i in (1..999) %}" * 3 + "x" + "{% endfor %}" * 3, "too many"),
    ],
)
def test_liquid_that_cannot_be_read_is_refused_with_its_line(text: str, cause: str) -> None:
    with pytest.raises(Malformed, match=cause) as raised:
        plain_expression(text, "snowflake", 7)
    assert raised.value.line == 7
