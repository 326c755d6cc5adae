import pytest


@pytest.fixture(scope="session", autouse=True)
def _cache_apart_from_the_users(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINEAGE_GATE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
