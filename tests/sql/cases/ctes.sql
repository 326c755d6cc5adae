-- case: nested-with-shadows-outer | trino | a(x) b(y)
WITH c AS (SELECT x AS v FROM a) SELECT i.v, c.v AS w FROM (WITH c AS (SELECT y AS v FROM b) SELECT v FROM c) AS i, c
--> v: b.y | w: a.x
-- case: cte-used-twice | mysql | a(x, y)
WITH c AS (SELECT x, y FROM a) SELECT l.x, r.y FROM c l JOIN c r ON l.y = r.x
--> x: a.x | y: a.y | rows: a.x a.y
-- case: cte-name-in-another-case | snowflake | a(x)
WITH Base AS (SELECT x FROM a) SELECT BASE.X FROM base
--> x: a.x
-- case: cte-in-scalar-subquery | postgres | a(x) b(y)
SELECT x, (WITH m AS (SELECT max(y) AS top FROM b) SELECT top FROM m) AS top FROM a
--> x: a.x | top: b.y
-- case: cte-partial-column-list | postgres | a(x, y)
WITH c (p) AS MATERIALIZED (SELECT x, y FROM a) SELECT * FROM c
--> p: a.x | y: a.y
-- case: recursive-without-keyword | tsql | staff(id, boss, name)
WITH tree AS (SELECT id, name AS trail FROM staff WHERE boss IS NULL
  UNION ALL SELECT s.id, t.trail + s.name FROM staff s JOIN tree t ON s.boss = t.id)
SELECT * FROM tree OPTION (MAXRECURSION 50)
--> id: staff.id | trail: staff.name | rows: staff.boss
-- case: recursive-two-anchors | sqlite | a(x) b(y) e(src, dst)
WITH RECURSIVE r(n) AS (SELECT x FROM a UNION SELECT y FROM b UNION SELECT dst FROM e JOIN r ON src = n) SELECT n FROM r
--> n: a.x b.y e.dst | rows: e.src
-- case: recursive-oracle | oracle | parts(id, parent, qty)
WITH bom (id, qty) AS (SELECT id, qty FROM parts UNION ALL SELECT p.id, p.qty * b.qty FROM parts p, bom b WHERE p.parent = b.id)
SELECT id, qty FROM bom
--> id: parts.id | qty: parts.qty | rows: parts.parent
-- case: recursive-reads-later-cte | postgres | a(x)
WITH RECURSIVE early AS (SELECT v FROM late), late AS (SELECT x AS v FROM a) SELECT v FROM early
--> v: a.x
-- case: recursive-cycle-clause | postgres | e(src, dst)
WITH RECURSIVE w(n) AS (SELECT src FROM e UNION ALL SELECT dst FROM e, w WHERE src = n) CYCLE n SET looped USING trail
SELECT n FROM w WHERE NOT looped
--> n: e.src e.dst
-- case: clickhouse-scalar-with | clickhouse | a(x, y) b(z)
WITH x * 2 AS twice, (SELECT max(z) FROM b) AS top SELECT twice + y AS s, top AS t FROM a
--> s: a.x a.y | t: b.z
-- case: connect-by | oracle | staff(id, boss, name)
SELECT LEVEL AS depth, SYS_CONNECT_BY_PATH(name, '/') AS trail, CONNECT_BY_ROOT id AS root FROM staff
START WITH boss IS NULL CONNECT BY PRIOR id = boss
--> depth: | trail: staff.name | root: staff.id | rows: staff.boss staff.id
-- case: cte-before-insert | tsql | a(x)
;WITH c AS (SELECT x + 1 AS v FROM a) INSERT INTO dbo.t (n) SELECT v FROM c
--> dbo.t.n: a.x
-- case: cte-inside-insert | bigquery | d.a(x)
INSERT d.t (n) WITH t AS (SELECT x FROM d.a) SELECT x FROM t
--> d.t.n: d.a.x
-- case: cte-over-union | spark | a(x) b(y)
WITH c AS (SELECT x FROM a) SELECT x FROM c UNION ALL SELECT y FROM b JOIN c ON x = y
--> x: a.x b.y
