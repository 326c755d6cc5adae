-- case: right-join-using | mysql | a(k, x) b(k, y)
SELECT k, x, y FROM a RIGHT JOIN b USING (k)
--> k: b.k | x: a.x | y: b.y | rows: a.k b.k
-- case: full-using-chain | postgres | a(k) b(k) c(k)
SELECT k FROM a FULL JOIN b USING (k) FULL JOIN c USING (k)
--> k: a.k b.k c.k
-- case: using-undeclared | snowflake
SELECT k, a.x, b.y FROM a JOIN b USING (k)
--> k: a.k | x: a.x | y: b.y | rows: a.k b.k
-- case: using-two-keys-star | trino | a(x, j, k) b(k, j, y)
SELECT * FROM a JOIN b USING (k, j)
--> k: a.k | j: a.j | x: a.x | y: b.y
-- case: natural-full-star | postgres | a(x, k) b(k, y)
SELECT * FROM a NATURAL FULL JOIN b
--> k: a.k b.k | x: a.x | y: b.y
-- case: using-after-on | postgres | a(k, j) b(m, x) c(j, y)
SELECT j, y FROM a JOIN b ON k = m JOIN c USING (j)
--> j: a.j | y: c.y | rows: a.j c.j
-- case: comma-join-with-marker | oracle | a(k, x) b(k, y)
SELECT a.x, b.y FROM a, b WHERE a.k = b.k (+)
--> x: a.x | y: b.y | rows: a.k b.k
-- case: nested-join-without-brackets | tsql | a(k) b(k, j) c(j, y)
SELECT y FROM a LEFT JOIN b JOIN c ON c.j = b.j ON b.k = a.k
--> y: c.y | rows: a.k b.k b.j c.j
-- case: bracketed-join-on-the-right | postgres | a(k) b(k, j) c(j, y)
SELECT c.y FROM a LEFT JOIN (b JOIN c ON c.j = b.j) ON b.k = a.k
--> y: c.y | rows: a.k b.k b.j c.j
-- case: bracketed-join-with-alias | postgres | b(k, x) c(j, y)
SELECT z.x, z.y FROM (b JOIN c ON j = k) AS z
--> x: b.x | y: c.y
-- case: bracketed-subquery-then-join | mysql | a(k, x) b(k, y)
SELECT s.x, b.y FROM ((SELECT k, x FROM a) s JOIN b ON s.k = b.k)
--> x: a.x | y: b.y | rows: a.k b.k
-- case: semi-join-duckdb | duckdb | a(k, x) b(k, y)
SELECT * FROM a ANTI JOIN b USING (k)
--> k: a.k | x: a.x | rows: b.k
-- case: asof-duckdb | duckdb | a(k, t) b(k, t, y)
SELECT a.t, y FROM a ASOF LEFT JOIN b ON a.k = b.k AND a.t >= b.t
--> t: a.t | y: b.y | rows: a.t b.t
-- case: asof-using | clickhouse | a(k, t) b(k, t, y)
SELECT k, y FROM a ASOF JOIN b USING (k, t)
--> k: a.k | y: b.y | rows: a.t b.t
-- case: any-join-final | clickhouse | a(k, x) b(k, y)
SELECT l.x, y FROM a AS l FINAL GLOBAL ANY LEFT JOIN b ON l.k = b.k
--> x: a.x | y: b.y
-- case: positional-join | duckdb | a(x) b(y)
SELECT * FROM a POSITIONAL JOIN b
--> x: a.x | y: b.y
-- case: one-declared-one-not | redshift | a(k, x)
SELECT x, y FROM a JOIN b ON a.k = b.k
--> x: a.x | y: b.y
-- case: hints-and-sampling | tsql | a(k, x) b(k, y)
SELECT x, y FROM a TABLESAMPLE (10 PERCENT) INNER HASH JOIN b WITH (NOLOCK) ON a.k = b.k
--> x: a.x | y: b.y
-- case: alias-is-another-tables-name | postgres | a(x) b(x)
SELECT a.x AS from_b, b.x AS from_a FROM a AS b, b AS a
--> from_b: b.x | from_a: a.x
-- case: table-alias-renames-columns | postgres | a(x, y)
SELECT p, y FROM a AS t (p)
--> p: a.x | y: a.y
-- case: select-list-settles-group-key | bigquery | a(k) b(k)
SELECT a.k, COUNT(*) AS n FROM a JOIN b ON a.k = b.k GROUP BY k
--> k: a.k | n:
-- case: qualified-star-omits-using-keys | trino | a(k, x) b(k, y)
SELECT a.*, k FROM a JOIN b USING (k)
--> x: a.x | k: a.k
-- case: snowflake-using-prefers-the-left | snowflake | s(k, x) u(k, x)
WITH j AS (SELECT * FROM s JOIN u USING (k)) SELECT x, (SELECT MAX(x) FROM j) AS top FROM s LEFT JOIN u USING (k)
--> x: s.x | top: s.x
-- case: using-on-both-sides | postgres | s(k, a) u(k, b) w(k, c)
SELECT * FROM s JOIN (u JOIN w USING (k)) USING (k)
--> k: s.k ?u.k ?w.k | a: s.a | b: u.b | c: w.c | rows: s.k u.k w.k
-- case: clickhouse-semi-join-keeps-columns | clickhouse | s(k, a) u(k, b)
SELECT a, u.b FROM s LEFT SEMI JOIN u ON s.k = u.k
--> a: s.a | b: u.b
-- case: comma-binds-after-using | postgres | s(k, a) u(k, b) w(k, c) z(k, d)
SELECT a, b, c, d FROM s JOIN u USING (k), w JOIN z USING (k)
--> a: s.a | b: u.b | c: w.c | d: z.d | rows: s.k u.k w.k z.k
