"""The outputs that say what to build."""

from tests.action.hosting import BREAKING

LOG = "{{ config(materialized='incremental') }}\nselect total_spent from {{ ref('totals') }}\n"


def test_the_selectors_hold_nothing_that_a_shell_acts_on(action, propose):
    before = {"shop/models/log.sql": LOG, "shop/models/z$(id) 'a'.sql": "select * from {{ ref('log') }}"}
    outputs = action(*propose(before, BREAKING)).outputs
    assert (outputs["full-refresh"], outputs["build"]) == ("totals log", "totals log fqn:*.z??id???a?")


def test_they_are_empty_with_nothing_to_build(action, propose):
    outputs = action(*propose({}, {"README.md": "Our shop\n"})).outputs
    assert (outputs["full-refresh"], outputs["build"]) == ("", "")
