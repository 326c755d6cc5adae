import time

import pytest

from tests.action.github_mock import GitHubMock
from tests.action.hosting import BREAKING, HARMLESS

TEAM = {"login": "analytics-team", "type": "User"}


def writes(github):
    return [method for method, _ in github.requests if method != "GET"]


def test_one_comment_follows_the_pull_request(action, origin, github):
    untouched, breaking = origin.pull_request({"README.md": "Other\n"}), origin.pull_request(BREAKING)
    action(*untouched)
    assert github.comments == []
    action(*breaking)
    action(*breaking)
    assert "check failed" in github.comments[0]["body"]
    action(*untouched)
    assert "check passed" in github.comments[0]["body"]
    action(*origin.pull_request({"shop/lineage-gate.yml": "dialekt: x\n"}))
    assert "could not be checked" in github.comments[0]["body"]
    assert writes(github) == ["POST", "PATCH", "PATCH"]


def test_it_is_found_on_a_later_page_and_a_copy_is_left_alone(action, origin, github):
    action(*origin.pull_request(BREAKING))
    ours = github.comments.pop()
    for body in (ours["body"], *["Looks good"] * 230):
        github.add_comment(body, TEAM)
    github.add_comment(ours["body"], ours["user"])
    action(*origin.pull_request(HARMLESS))
    assert len(github.comments) == 232
    assert "check failed" in github.comments[0]["body"]
    assert "check passed" in github.comments[-1]["body"]


def test_a_personal_token_finds_its_own_comment(action, origin, github):
    github.user = TEAM
    action(*origin.pull_request(BREAKING))
    action(*origin.pull_request(HARMLESS))
    assert writes(github) == ["POST", "PATCH"]


def test_each_project_has_its_own(action, origin, github):
    both = origin.pull_request(BREAKING | {"crm/leads.sql": "select id from raw.leads\n"})
    for project in ("shop", "crm", "./shop/"):
        action(*both, project=project)
    assert writes(github) == ["POST", "POST"]


def test_comment_false_calls_nothing(action, origin, github):
    assert action(*origin.pull_request(BREAKING), comment="false").code == 1
    assert github.requests == []


@pytest.mark.parametrize(("edit", "code"), [(HARMLESS, 0), (BREAKING, 1)])
def test_a_read_only_token_is_a_warning(action, origin, github, edit, code):
    github.faults.append(("POST", 403, {"X-RateLimit-Remaining": "990"}, "Resource not accessible by integration"))
    done = action(*origin.pull_request(edit))
    assert (done.code, github.waits) == (code, [])
    assert "pull-requests: write" in done.messages("warning")[-1]


@pytest.mark.parametrize(
    ("fault", "wait"),
    [
        (("POST", 403, {"Retry-After": "7"}, "You have exceeded a secondary rate limit"), 7),
        (("POST", 403, {}, "You have exceeded a secondary rate limit"), 60),
        (("GET", 429, {}, "Too many requests"), 60),
        (("GET", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"}, "API rate limit exceeded"), 1),
        (("GET", 502, {}, "Bad gateway"), 1),
    ],
)
def test_a_passing_refusal_is_waited_out(action, origin, github, fault, wait):
    github.faults.append(fault)
    action(*origin.pull_request(HARMLESS))
    assert (github.waits, len(github.comments)) == ([wait], 1)


@pytest.mark.parametrize(
    ("faults", "waits"),
    [
        ([("GET", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 10**6)}, "")], []),
        ([("GET", 429, {}, "")] * 9, [60, 120]),
        ([("GET", 500, {}, "\n::error::forged")] * 9, [1, 2, 3]),
        ([("GET", 200, {}, "not a list")], []),
        ([("POST", 502, {}, "It may have been made")], []),
    ],
)
def test_a_lasting_fault_never_changes_the_verdict(action, origin, github, faults, waits):
    github.faults.extend(faults)
    done = action(*origin.pull_request(HARMLESS))
    assert (done.code, done.messages("error"), github.waits) == (0, [], waits)
    assert "The comment could not be written" in done.messages("warning")[-1]


def test_the_token_does_not_follow_a_redirect(action, origin, github):
    with GitHubMock() as elsewhere:
        github.faults.append(("GET", 302, {"Location": f"{elsewhere.url}/repos/acme/shop/issues/7/comments"}, ""))
        done = action(*origin.pull_request(HARMLESS))
    assert len(elsewhere.requests) == 1
    assert "Bad credentials" in done.messages("warning")[-1]
