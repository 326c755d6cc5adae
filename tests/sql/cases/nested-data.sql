-- case: struct-star | bigquery | s(a, b)
SELECT p.* FROM (SELECT STRUCT(a AS x, b) AS p FROM s)
--> x: s.a | b: s.b
-- case: struct-star-except | bigquery | s(k, a, b)
SELECT k, ANY_VALUE(t).* EXCEPT (k, b) FROM s AS t GROUP BY k
--> k: s.k | a: s.a
-- case: field-of-whole-row | bigquery | s(k, a)
SELECT r.a FROM (SELECT ARRAY_AGG(t LIMIT 1)[SAFE_OFFSET(0)] r FROM s t GROUP BY k)
--> a: s.a
-- case: select-as-struct | bigquery | s(a, b)
SELECT p.y FROM (SELECT (SELECT AS STRUCT a AS x, b AS y) AS p FROM s)
--> y: s.b
-- case: array-of-structs-round-trip | bigquery | s(k, a, b)
WITH g AS (SELECT k, ARRAY_AGG(STRUCT(a, b)) AS items FROM s GROUP BY k) SELECT i.b FROM g, UNNEST(items) i
--> b: s.b
-- case: array-subquery | bigquery | s(list, f)
SELECT ARRAY(SELECT x * f FROM UNNEST(list) AS x) AS scaled FROM s
--> scaled: s.list s.f
-- case: field-through-unknown-struct-star | bigquery | s(site)
SELECT city FROM (SELECT site.* FROM s)
--> city: s.site
-- case: whole-row-as-json | postgres | s(a, b)
SELECT to_jsonb(t) AS doc, row_to_json(t.*) AS again, (t).a FROM s AS t
--> doc: s.a s.b | again: s.a s.b | a: s.a
-- case: composite-field | postgres | s(addr, list, i)
SELECT (addr).city, list[i] AS picked, list[1:2] AS head FROM s
--> city: s.addr | picked: s.list s.i | head: s.list
-- case: struct-literal | duckdb | s(a, b)
SELECT p.x, struct_pack(y := b) AS q, MAP {a: b} AS m FROM (SELECT {'x': a, 'y': b} AS p, a, b FROM s)
--> x: s.a | q: s.b | m: s.a s.b
-- case: named-struct | spark | s(a, b, info)
SELECT named_struct('x', a, 'y', b) AS p, info.geo.lat, info['k'] AS k, s.info.list[0].z AS z FROM s
--> p: s.a s.b | lat: s.info | k: s.info | z: s.info
-- case: row-type | trino | s(a, b, m)
SELECT CAST(ROW(a, b) AS ROW(m INT, y INT)) AS p, element_at(m, a) AS e FROM s
--> p: s.a s.b | e: s.m s.a
-- case: variant-path | snowflake | s(doc, name, i)
SELECT doc:name.first::string AS f, s.doc:list[i].name AS n, OBJECT_CONSTRUCT('name', i) AS o, OBJECT_CONSTRUCT(*) AS w FROM s
--> f: s.doc | n: s.doc s.i | o: s.i | w: s.doc s.name s.i
-- case: colon-path | databricks | s(raw, owner)
SELECT raw:owner.name AS n FROM s
--> n: s.raw
-- case: json-mysql | mysql | s(doc, a)
SELECT doc->>'$.a' AS x, JSON_OBJECT('doc', a) AS o, JSON_VALUE(doc, '$.a') AS v FROM s
--> x: s.doc | o: s.a | v: s.doc
-- case: two-parameter-lambdas | trino | s(list, x, base)
SELECT reduce(list, base, (acc, x) -> acc + x.price, acc -> acc) AS total FROM s
--> total: s.list s.base
-- case: nested-lambdas | spark | s(grid, f)
SELECT transform(grid, r -> filter(r, c -> c > f AND size(r) > 1)) AS kept FROM s
--> kept: s.grid s.f
-- case: lambda-first | clickhouse | s(list, x, t)
SELECT arrayMap(x -> x * 2, list) AS twice, t.1 AS first FROM s
--> twice: s.list | first: s.t
-- case: lambda-over-undeclared | duckdb
SELECT list_transform(list, lambda x: x + f) AS a, [y * 2 FOR y IN list IF y > g] AS b, list_filter(list, z -> z > 0) AS c FROM s
--> a: s.list s.f | b: s.list s.g | c: s.list
-- case: typed-lambda | snowflake | s(list, a)
SELECT FILTER(list, a INT -> a > 3) AS kept FROM s
--> kept: s.list
-- case: select-as-value | bigquery | s(a, b)
SELECT AS VALUE STRUCT(a AS x, b AS y) FROM s
--> x: s.a | y: s.b
-- case: star-over-a-cast-row | trino | s(a, b)
SELECT r.* FROM (SELECT CAST(ROW(a, b) AS ROW(x int, y int)) r FROM s)
--> x: s.a | y: s.b
-- case: nested-columns | clickhouse | s(n.x, n.y)
SELECT e.y FROM s ARRAY JOIN n AS e
--> y: s.n.y
-- case: column-called-value | trino | s(k, value)
SELECT json_object(s.k : value) AS doc FROM s
--> doc: s.k s.value
-- case: arrow-or-lambda | duckdb | s(doc, k, xs)
SELECT doc->'a'->>k AS v, list_filter(xs, k -> k > 1) AS f, coalesce(doc -> 'a', xs) AS c, upper(doc -> k) AS u FROM s
--> v: s.doc s.k | f: s.xs | c: s.doc s.xs | u: s.doc s.k
-- case: arrow-in-an-argument | postgres | s(doc, k)
SELECT jsonb_array_length(doc -> k) AS n, my_fn(doc -> 'a') AS m, doc ? k AS h, doc @> '{}' AS c, doc['a'] AS b FROM s
--> n: s.doc s.k | m: s.doc | h: s.doc s.k | c: s.doc | b: s.doc
-- case: struct-of-star | spark | s(a, b)
SELECT p.* FROM (SELECT struct(*) AS p FROM s) q
--> a: s.a ?s.b | b: s.b ?s.a
-- case: unnest-of-struct | duckdb | s(a, b)
SELECT unnest(p) FROM (SELECT struct_pack(x := a, y := b) AS p FROM s)
--> x: s.a ?s.b | y: s.b ?s.a
-- case: mysql-arrow-in-an-argument | mysql | s(doc)
SELECT JSON_UNQUOTE(doc -> '$.a') AS a, CONCAT(doc->'$.b', 'x') AS b FROM s
--> a: s.doc | b: s.doc
-- case: group-by-a-fields-name | bigquery | s(site, a)
SELECT site.city, SUM(a) AS t FROM s GROUP BY city
--> city: s.site | t: s.a | rows: s.site
-- case: star-over-a-choice-of-rows | bigquery | s(k, a) u(k, b)
SELECT IF(s.k IS NOT NULL, s, u).* FROM s FULL JOIN u USING (k)
--> k: s.k u.k | a: s.k s.a u.b
