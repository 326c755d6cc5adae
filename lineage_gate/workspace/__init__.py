"""Reading a project's files, from a directory, a git revision or the index."""

from lineage_gate.workspace.config import Config
from lineage_gate.workspace.project import Project
from lineage_gate.workspace.text import decode
from lineage_gate.workspace.tree import DirectoryTree, FileTree, MemoryTree
from lineage_gate.workspace.yaml_text import YamlMap, load_yaml

__all__ = ["Config", "DirectoryTree", "FileTree", "MemoryTree", "Project", "YamlMap", "decode", "load_yaml"]
