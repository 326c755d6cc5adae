"""The files of BI tools. Views, datasets and tables are cubes, and charts and dashboards are exposures."""
