-- case: minus | oracle | a(x) b(y)
SELECT x FROM a MINUS SELECT y FROM b
--> x: a.x | rows: b.y
-- case: intersect-binds-tighter | postgres | a(x) b(y) c(z)
SELECT x FROM a EXCEPT SELECT y FROM b INTERSECT SELECT z FROM c
--> x: a.x
-- case: union-with-order-and-limit | mysql | a(x) b(y)
(SELECT x AS v FROM a LIMIT 3) UNION (SELECT y FROM b) ORDER BY v LIMIT 2
--> v: a.x b.y
-- case: union-by-name-snowflake | snowflake | a(x, y) b(y, x)
SELECT * FROM a UNION ALL BY NAME SELECT * FROM b
--> x: a.x b.x | y: a.y b.y
-- case: union-corresponding | bigquery | a(x, y) b(z, x)
SELECT * FROM a FULL UNION ALL CORRESPONDING SELECT * FROM b
--> x: a.x b.x | y: a.y | z: b.z
-- case: inner-union-by-name | bigquery | a(x, y) b(z, x)
SELECT * FROM a INNER UNION ALL BY NAME SELECT * FROM b
--> x: a.x b.x
-- case: left-union-by-name | bigquery | a(x, y) b(z, x)
SELECT * FROM a LEFT UNION ALL BY NAME SELECT * FROM b
--> x: a.x b.x | y: a.y
-- case: union-of-unknown-stars | trino
SELECT v FROM (SELECT * FROM a UNION ALL SELECT * FROM b) u
--> v: a.v b.v
-- case: union-with-nulls | tsql | a(x) b(y)
SELECT NULL AS p, x AS q FROM a UNION ALL SELECT y, NULL FROM b
--> p: b.y | q: a.x
-- case: table-statement | postgres | a(x)
CREATE VIEW v AS TABLE a
--> v.x: a.x
-- case: star-duckdb | duckdb | s(a, b, c)
SELECT s.* EXCLUDE (a) REPLACE (b + c AS b) RENAME (c AS d) FROM s
--> b: s.b s.c | d: s.c
-- case: star-ilike | snowflake | s(a_id, b, c_id)
SELECT * ILIKE '%id' FROM s
--> a_id: s.a_id | c_id: s.c_id
-- case: star-except-qualified | databricks | a(k, x) b(k, y)
SELECT * EXCEPT (b.k) FROM a JOIN b ON a.k = b.k
--> k: a.k | x: a.x | y: b.y
-- case: two-qualified-stars | bigquery | a(k, x) b(k, y)
SELECT b.* EXCEPT (k), a.* FROM a JOIN b USING (k)
--> y: b.y | k: a.k | x: a.x
-- case: star-except-clickhouse | clickhouse | s(a, b, c)
SELECT * EXCEPT (a) REPLACE (c + 1 AS b) FROM s
--> b: s.c | c: s.c
-- case: columns-pattern | duckdb | s(a_1, a_2, b)
SELECT COLUMNS('a_\d'), max(COLUMNS('^b')) FROM s GROUP BY ALL
--> a_1: s.a_1 | a_2: s.a_2 | b: s.b
-- case: columns-pattern-clickhouse | clickhouse | s(a_1, a_2, b)
SELECT COLUMNS('^a') FROM s
--> a_1: s.a_1 | a_2: s.a_2
-- case: replace-through-unknown-star | bigquery
SELECT a, b FROM (SELECT * REPLACE (c * 2 AS a) FROM s)
--> a: s.c | b: s.b
-- case: rename-through-unknown-star | snowflake
SELECT z, b FROM (SELECT * RENAME a AS z FROM s)
--> z: s.a | b: s.b
-- case: column-beside-unknown-star | hive
SELECT a, n FROM (SELECT t.*, b + 1 AS n FROM s t) q
--> a: s.a | n: s.b
-- case: from-first | duckdb | s(a)
FROM s
--> a: s.a
-- case: star-with-schema | postgres | eu.s(a)
SELECT eu.s.* FROM eu.s
--> a: eu.s.a
-- case: except-a-field | databricks | s(a, b, st)
SELECT * EXCEPT (b, st.f) FROM s
--> a: s.a | st: s.st
-- case: replace-then-rename | snowflake | s(a, b)
SELECT * REPLACE (a + b AS a) RENAME a AS c FROM s
--> c: s.a s.b | b: s.b
-- case: star-like | duckdb | s(a1, a2, b)
SELECT * LIKE 'a%' FROM s
--> a1: s.a1 | a2: s.a2
-- case: exclude-after-the-list | redshift | s(a, b, c)
SELECT *, a + b AS d EXCLUDE (b) FROM s
--> a: s.a | c: s.c | d: s.a s.b
