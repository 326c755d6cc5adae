-- case: lateral-alias-over-undeclared | snowflake
SELECT a + b AS total, total * 2 AS twice FROM s
--> total: s.a s.b | twice: s.a s.b
-- case: lateral-alias-databricks | databricks | s(a, b)
SELECT a AS b, b + 1 AS c, c * 2 AS d FROM s
--> b: s.a | c: s.b | d: s.b
-- case: no-lateral-alias-over-undeclared | bigquery
SELECT a AS b, b + 1 AS c FROM s
--> b: s.a | c: s.b
-- case: alias-in-where | duckdb | s(a, b)
SELECT a * b AS area FROM s WHERE area > 3
--> area: s.a s.b | rows: s.a s.b
-- case: alias-in-having-and-order | mysql | s(k, a)
SELECT k AS g, SUM(a) AS total FROM s GROUP BY g HAVING total > 3 ORDER BY total LIMIT 5
--> g: s.k | total: s.a | rows: s.k s.a
-- case: later-alias | clickhouse | s(a)
SELECT twice + 1 AS more, a * 2 AS twice FROM s
--> more: s.a | twice: s.a
-- case: alias-inside-expression | clickhouse | s(a)
SELECT (a * 2 AS twice) + 1 AS more, twice AS again FROM s
--> more: s.a | again: s.a
-- case: swapped-aliases | postgres | s(a, b)
SELECT a AS b, b AS a FROM s
--> b: s.a | a: s.b
-- case: backticks-and-keywords | mysql | shop.order(group, desc)
SELECT `order`.`group`, `shop`.`order`.`DESC` AS `Long Name` FROM `shop`.`order`
--> group: shop.order.group | long name: shop.order.desc
-- case: project-with-dashes | bigquery | my-project.d.s(a)
SELECT s.a, t.A AS b FROM my-project.d.s JOIN `my-project`.d.`s` t ON TRUE
--> a: my-project.d.s.a | b: my-project.d.s.a
-- case: database-before-declared-name | snowflake | raw.s(a)
SELECT prod.raw.s.a FROM PROD.RAW.S
--> a: raw.s.a
-- case: default-schema | tsql | dbo.s(a)
SELECT s.a FROM s
--> a: dbo.s.a
-- case: other-schema-is-another-table | postgres | s(a)
SELECT z FROM archive.s
--> z: archive.s.z
-- case: quoted-names-differ-by-case | postgres | s(Total, total)
SELECT "Total" + 1 AS a FROM s
--> a: s.total
-- case: string-alias | tsql | s(a)
SELECT a AS 'First Name', 'Other' = a + 1, "a" AS [x]]y] FROM s
--> first name: s.a | other: s.a | x]y: s.a
-- case: column-named-as-its-table | postgres | status(status)
SELECT status, status.status AS again FROM status
--> status: status.status | again: status.status
-- case: prefix-alias | duckdb | s(a)
FROM s SELECT twice: a * 2, #1 AS first
--> twice: s.a | first: s.a
-- case: positional-columns | snowflake | s(a, b)
SELECT $2 AS x FROM IDENTIFIER('s')
--> x: s.b
-- case: temporal-table | tsql | s(a)
SELECT h.a FROM s FOR SYSTEM_TIME AS OF '2024-01-01' AS h
--> a: s.a
-- case: deployment-placeholders | hive | s(a, d)
SELECT a FROM s WHERE d > ${hivevar:since}
--> a: s.a | rows: s.d
-- case: alias-in-a-join-condition | snowflake | s(k) r(j, v)
SELECT s.k AS renamed, r.v FROM s LEFT JOIN r ON renamed = r.j
--> renamed: s.k | v: r.v | rows: s.k
-- case: quoted-lower-beside-upper | snowflake | s(a, b)
SELECT q."x" AS l, q.x AS u FROM (SELECT a AS "x", b AS X FROM s) q
--> l: s.a | u: s.b
-- case: default-schema-left-out | tsql | db.dbo.s(a) db.dbo.u(b)
SELECT db.dbo.s.a, u.b FROM db.dbo.s, db..u
--> a: db.dbo.s.a | b: db.dbo.u.b
-- case: table-literal | snowflake | s(a)
SELECT a FROM TABLE('s')
--> a: s.a
