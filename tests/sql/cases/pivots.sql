-- case: pivot-tsql | tsql | s(k, q, v)
SELECT k, [1] AS first, p.[2] AS second FROM (SELECT k, q, v FROM s) AS d PIVOT (SUM(v) FOR q IN ([1], [2])) AS p
--> k: s.k | first: s.v | second: s.v | rows: s.k
-- case: pivot-oracle | oracle | s(k, q, v, w)
SELECT * FROM s PIVOT (SUM(v) AS total, MAX(w) AS top FOR q IN ('a' AS a))
--> k: s.k | a_total: s.v | a_top: s.w
-- case: pivot-quoted-names | snowflake | s(k, q, v)
SELECT k, "'a'" AS a FROM s PIVOT (SUM(v) FOR q IN ('a', 'b'))
--> k: s.k | a: s.v
-- case: pivot-spark | spark | s(k, q, r, v)
SELECT * FROM s PIVOT (SUM(v) FOR (q, r) IN (('a', 1) AS a1, ('b', 2) AS b2))
--> k: s.k | a1: s.v | b2: s.v
-- case: pivot-statement | duckdb | s(k, q, v, w)
PIVOT s ON q IN ('a', 'b') USING sum(v) GROUP BY k
--> k: s.k | a: s.v | b: s.v
-- case: pivot-statement-in-cte | duckdb | s(k, q, v)
WITH p AS (PIVOT s ON q USING sum(v)) SELECT k, a FROM p
--> k: s.k | a: s.v | diagnostic: needs-warehouse
-- case: pivot-over-undeclared | redshift
SELECT k, a FROM s PIVOT (AVG(v) FOR q IN ('a', 'b'))
--> k: s.k | a: s.v
-- case: pivot-then-join | bigquery | s(k, q, v) d(k, name)
SELECT name, n_a FROM s PIVOT (COUNT(DISTINCT v) AS n FOR q IN ("a", "b")) AS p JOIN d USING (k)
--> name: d.name | n_a: s.v
-- case: pivot-numbers | bigquery | s(k, q, v)
SELECT * FROM s PIVOT (SUM(v) FOR q IN (1, 2))
--> k: s.k | _1: s.v | _2: s.v
-- case: pivot-after-join | tsql | s(k, v) d(j, q)
SELECT k, a FROM s JOIN d ON s.k = d.j PIVOT (MAX(v) FOR q IN (a)) AS p
--> k: s.k | a: s.v
-- case: unpivot-tsql-star | tsql | s(k, a, b)
SELECT * FROM s UNPIVOT (v FOR q IN (a, b)) AS u
--> k: s.k | v: s.a s.b | q:
-- case: unpivot-pairs | bigquery | s(k, a, b, c, d)
SELECT * FROM s UNPIVOT ((x, y) FOR half IN ((a, b) AS 'one', (c, d) AS 'two'))
--> k: s.k | x: s.a s.c | y: s.b s.d | half:
-- case: unpivot-oracle | oracle | s(k, a, b)
SELECT * FROM s UNPIVOT INCLUDE NULLS (v FOR q IN (a AS 'A', b AS 'B'))
--> k: s.k | q: | v: s.a s.b
-- case: unpivot-over-undeclared | databricks
SELECT k, q, v FROM s UNPIVOT (v FOR q IN (a, b))
--> k: s.k | q: | v: s.a s.b
-- case: unpivot-statement | duckdb | s(k, a, b)
UNPIVOT s ON a, b INTO NAME q VALUE v
--> k: s.k | q: | v: s.a s.b
-- case: unpivot-then-pivot | snowflake | s(k, a, b)
SELECT x FROM s UNPIVOT (v FOR q IN (a, b)) PIVOT (MAX(v) FOR q IN ('A' AS x))
--> x: s.a s.b
-- case: values-default-names | snowflake | s(k)
SELECT column2 AS label, k FROM (VALUES (1, 'a')) v JOIN s ON k = column1
--> label: | k: s.k
-- case: values-without-brackets | spark
SELECT * FROM VALUES (1, 'a'), (2, 'b') AS t (n, label)
--> n: | label:
-- case: values-in-cte | postgres | s(k)
WITH m (k, label) AS (VALUES (1, 'a')) SELECT label, s.k FROM s JOIN m USING (k) WHERE s.k IN (VALUES (1), (2))
--> label: | k: s.k
-- case: values-rows | mysql
SELECT n FROM (VALUES ROW(1, 2), ROW(3, 4)) AS t (n, m)
--> n:
-- case: match-recognize | snowflake | s(k, t, price)
SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k ORDER BY t MEASURES LAST(up.price) AS peak ONE ROW PER MATCH
  PATTERN (up+) DEFINE up AS price > LAG(price))
--> k: s.k | peak: s.price | rows: s.t s.price
-- case: values-by-position | snowflake | s(k)
SELECT s.k, v.column2 AS c, v.$1 AS d FROM s JOIN (VALUES (1, 'a')) v ON v.column1 = s.k
--> k: s.k | c: | d:
-- case: mysql-values-names | mysql | s(k)
SELECT s.k, v.column_1 AS c FROM s JOIN (VALUES ROW(1, 'a'), ROW(2, 'b')) v ON v.column_0 = s.k
--> k: s.k | c:
-- case: trino-values-of-rows | trino | s(k)
WITH v (k, n) AS (VALUES (1, 'a'), ROW(2, 'b')) SELECT s.k, n FROM s JOIN v ON v.k = s.k
--> k: s.k | n:
-- case: oracle-pivot-names | oracle | s(k, y, v)
SELECT k, "'a'" AS a FROM s PIVOT (MAX(v) FOR y IN ('a'))
--> k: s.k | a: s.v ?s.y
