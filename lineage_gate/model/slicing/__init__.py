"""What it takes to analyse only the nodes near an edit: an index of who may read what, and a part of a lineage."""
