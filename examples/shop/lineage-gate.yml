dialect: duckdb
