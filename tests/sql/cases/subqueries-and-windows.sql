-- case: inner-name-hides-outer | mysql | a(k, v) b(k, v)
SELECT (SELECT MAX(v) FROM b WHERE b.k = a.k) AS top FROM a
--> top: b.v
-- case: correlated-two-levels | postgres | a(x) b(y) c(z)
SELECT (SELECT (SELECT max(z) + x FROM c) FROM b LIMIT 1) AS v FROM a
--> v: c.z a.x
-- case: alias-reused-inside | snowflake | a(x) b(x)
SELECT t.x, (SELECT MIN(t.x) FROM b AS t) AS low FROM a AS t
--> x: a.x | low: b.x
-- case: any-and-tuple-in | postgres | a(x, y) b(p, q)
SELECT x FROM a WHERE x > ALL (SELECT p FROM b) AND (x, y) IN (SELECT p, q FROM b)
--> x: a.x | rows: a.y b.p b.q
-- case: subquery-in-having-and-on | trino | a(k, x) b(k) c(z, w)
SELECT a.k FROM a JOIN b ON b.k = (SELECT max(w) FROM c) GROUP BY a.k HAVING sum(x) > (SELECT avg(z) FROM c)
--> k: a.k | rows: c.w c.z a.x
-- case: subquery-over-undeclared | oracle
SELECT a.x, (SELECT SUM(y) FROM b WHERE b.k = a.k) AS total FROM a
--> x: a.x | total: b.y
-- case: for-xml-path | tsql | a(k) b(k, name)
SELECT STUFF((SELECT ',' + name FROM b WHERE b.k = a.k FOR XML PATH(''), TYPE).value('.', 'varchar(max)'), 1, 1, '') AS names FROM a
--> names: b.name
-- case: union-in-scalar-subquery | sqlite | a(x) b(y)
SELECT (SELECT x FROM a UNION SELECT y FROM b LIMIT 1) AS v
--> v: a.x b.y
-- case: distinct-on | postgres | s(k, t, v)
SELECT DISTINCT ON (k) v FROM s ORDER BY k, t DESC
--> v: s.v | rows: s.k s.t
-- case: top-with-ties | tsql | s(k, t, v)
SELECT TOP 1 WITH TIES v FROM s ORDER BY ROW_NUMBER() OVER (PARTITION BY k ORDER BY t)
--> v: s.v | rows: s.k s.t
-- case: limit-by | clickhouse | s(k, t, v)
SELECT v FROM s ORDER BY t LIMIT 1 BY k
--> v: s.v | rows: s.k s.t
-- case: window-builds-on-window | bigquery | s(k, t, v)
SELECT SUM(v) OVER (w2 ROWS 2 PRECEDING) AS x, RANK() OVER (w1 ORDER BY v) AS r FROM s WINDOW w1 AS (PARTITION BY k), w2 AS (w1 ORDER BY t)
--> x: s.v s.k s.t | r: s.k s.v
-- case: qualify-by-alias | databricks | s(k, t, v)
SELECT v, row_number() OVER (PARTITION BY k ORDER BY t) AS n FROM s QUALIFY n = 1
--> v: s.v | n: s.k s.t | rows: s.k s.t
-- case: window-over-aggregate | redshift | s(k, v)
SELECT SUM(SUM(v)) OVER (ORDER BY k ROWS UNBOUNDED PRECEDING) AS running FROM s GROUP BY k
--> running: s.v s.k
-- case: lag-with-default | snowflake | s(t, v, d)
SELECT LAG(v, 1, d) IGNORE NULLS OVER (ORDER BY t) AS before, COUNT(*) OVER () AS n FROM s
--> before: s.v s.d s.t | n:
-- case: listagg-over | oracle | s(k, t, v)
SELECT LISTAGG(v, ',') WITHIN GROUP (ORDER BY t) OVER (PARTITION BY k) AS l FROM s
--> l: s.v s.t s.k
-- case: row-number-filter-outside | mysql | s(k, t, v)
SELECT v FROM (SELECT v, ROW_NUMBER() OVER w AS n FROM s WINDOW w AS (PARTITION BY k ORDER BY t)) q WHERE n = 1
--> v: s.v | rows: s.k s.t
-- case: sorted-subquery-feeds-nothing | postgres | s(t, v)
SELECT sum(v) AS total, row_number() OVER () AS n FROM (SELECT v FROM s ORDER BY v) q
--> total: s.v | n: s.v
-- case: qualify-teradata | teradata | s(k, v)
SEL v FROM s QUALIFY RANK() OVER (ORDER BY k) = 1
--> v: s.v | rows: s.k
-- case: rownum-over-a-sorted-subquery | oracle | s(k, a)
SELECT a FROM (SELECT * FROM (SELECT * FROM s ORDER BY k)) WHERE ROWNUM <= 3
--> a: s.a | rows: s.k
-- case: in-a-table | clickhouse | s(k, a) u(k)
SELECT a FROM s WHERE k IN u
--> a: s.a | rows: s.k u.k
-- case: time-window-column | databricks | s(k, d, a)
SELECT k, window.start AS st, sum(a) AS t FROM s GROUP BY k, window(d, '1 hour')
--> k: s.k | st: s.d | t: s.a
