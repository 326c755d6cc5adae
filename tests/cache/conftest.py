import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """The folder, which starts empty for each test."""
    monkeypatch.setenv("LINEAGE_GATE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def work(monkeypatch):
    """What has been done rather than recalled, such as `render orders`, `analyse orders` or `load schema.yml`."""
    from lineage_gate.analysis import memo
    from lineage_gate.readers.dbt import nodes
    from lineage_gate.workspace import project, yaml_outline

    done = []

    def watch(module, name, words):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: (done.append(words(*args)), real(*args))[1])

    watch(nodes, "model_definition", lambda dbt, resource, neighbours: f"render {resource.name}")
    watch(memo, "summarise", lambda definition, catalog: f"analyse {definition.name}")
    watch(project, "load_yaml", lambda text, path: f"load {path}" if text else "")
    watch(yaml_outline.YamlOutline, "_outlined", lambda outline: f"outline {outline.path}")
    return done
