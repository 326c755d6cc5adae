import gc
from functools import cache
from itertools import count

import pytest
import typer.main

_FOLDER_NUMBERS = count()


def pytest_configure():
    # Collection makes a great many objects and little garbage. By default, Python looks for it every 700 objects.
    gc.set_threshold(50_000)


@pytest.fixture(scope="module", autouse=True)
def _collector_skips_what_lasts():
    """Each full collection, of which `replay` asks for one per commit, would scan every test and case again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _commands_built_once():
    """typer derives every command from its signature on each run, which takes as long as a small check."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        yield


@pytest.fixture(scope="session", autouse=True)
def _cache_apart_from_the_users(tmp_path_factory):
    """For fixtures that outlast a module."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINEAGE_GATE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module", autouse=True)
def _small_cache(tmp_path_factory):
    """Each write to the cache looks at every file in its folder, and each test's projects add to those."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINEAGE_GATE_CACHE_DIR", str(_new_folder(tmp_path_factory, "cache")))
        yield


@pytest.fixture
def tmp_path(tmp_path_factory):
    """As pytest's own, which lists the folders of all earlier tests to find a free name."""
    return _new_folder(tmp_path_factory, "test")


def _new_folder(factory, purpose):
    return factory.mktemp(f"{purpose}-{next(_FOLDER_NUMBERS)}", numbered=False)
