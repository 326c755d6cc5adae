-- case: materialized-view-postgres | postgres | s(a, b)
CREATE MATERIALIZED VIEW IF NOT EXISTS m.v (x, y) WITH (fillfactor = 70) AS SELECT a, b FROM s WITH NO DATA;
--> m.v.x: s.a | y: s.b
-- case: view-with-definer | mysql | s(a)
CREATE ALGORITHM=MERGE DEFINER=`root`@`%` SQL SECURITY DEFINER VIEW `v` AS SELECT a FROM s WITH CASCADED CHECK OPTION;
--> v.a: s.a
-- case: late-binding-view | redshift | s(a)
CREATE OR REPLACE VIEW v AS SELECT a FROM s WITH NO SCHEMA BINDING;
--> v.a: s.a
-- case: force-view | oracle | s(a)
CREATE OR REPLACE FORCE EDITIONABLE VIEW "HR"."V" ("X") AS SELECT a FROM s WITH READ ONLY;
--> hr.v.x: s.a
-- case: materialized-view-oracle | oracle | s(a)
CREATE MATERIALIZED VIEW v BUILD IMMEDIATE REFRESH FAST ON COMMIT AS SELECT a FROM s
--> v.a: s.a
-- case: view-with-schemabinding | tsql | dbo.s(a)
CREATE OR ALTER VIEW [dbo].[v] ([x]) WITH SCHEMABINDING AS WITH c AS (SELECT a FROM dbo.s) SELECT a FROM c
--> dbo.v.x: dbo.s.a
-- case: alter-view | tsql | s(a)
ALTER VIEW v AS SELECT a FROM s
--> v.a: s.a
-- case: ctas-bigquery | bigquery | d.s(a, t)
CREATE OR REPLACE TABLE `p.d.t` (x INT64 OPTIONS (description = 'x'), y DATE) PARTITION BY y CLUSTER BY x OPTIONS (description = "as is")
AS SELECT a, t FROM d.s
--> p.d.t.x: d.s.a | y: d.s.t
-- case: ctas-redshift | redshift | s(a)
CREATE TABLE t DISTKEY (a) SORTKEY (a) AS (SELECT a FROM s)
--> t.a: s.a
-- case: ctas-hive | hive | s(a)
CREATE TABLE t ROW FORMAT DELIMITED FIELDS TERMINATED BY ';' STORED AS ORC TBLPROPERTIES ('a' = 'b') AS SELECT a FROM s
--> t.a: s.a
-- case: ctas-trino | trino | s(a)
CREATE TABLE c.d.t (x) WITH (format = 'ORC') AS SELECT a FROM s WITH DATA
--> c.d.t.x: s.a
-- case: ctas-without-as | mysql | s(a)
CREATE TABLE t ENGINE=InnoDB SELECT a FROM s
--> t.a: s.a
-- case: dynamic-table | snowflake | s(a)
CREATE DYNAMIC TABLE t TARGET_LAG = '1 hour' WAREHOUSE = w AS SELECT a FROM s
--> t.a: s.a
-- case: clone | snowflake | s(a)
CREATE TRANSIENT TABLE t CLONE s
--> t.a: s.a
-- case: select-into-postgres | postgres | s(a)
WITH c AS (SELECT a FROM s) SELECT a AS x INTO TABLE t FROM c
--> t.x: s.a
-- case: ddl-then-insert | postgres | s(a, b)
CREATE TABLE t (id serial PRIMARY KEY, x numeric(9, 2) NOT NULL, y text DEFAULT 'n', UNIQUE (x));
INSERT INTO t (y, x) SELECT a, b FROM s;
--> t.id: | x: s.b | y: s.a
-- case: ddl-then-query | duckdb
CREATE TABLE t (a INT, b INT); SELECT * FROM t;
--> a: t.a | b: t.b
-- case: like-then-insert | mysql | s(a, b)
CREATE TABLE t LIKE s; INSERT INTO t SELECT b, a FROM s;
--> t.a: s.b | b: s.a
-- case: identity-takes-no-position | tsql | s(a)
CREATE TABLE t (id INT IDENTITY(1, 1), x INT, twice AS x * 2)
INSERT t SELECT a FROM s
--> t.id: | x: s.a | twice: s.a
-- case: generated-column | postgres
CREATE TABLE t (a int, b int GENERATED ALWAYS AS (a * 2) STORED)
--> t.a: | b: t.a
-- case: dynamic-partition | hive | s(a, d) t(x, day)
INSERT OVERWRITE TABLE t PARTITION (day) SELECT a, d FROM s
--> t.x: s.a | day: s.d
-- case: mixed-partitions | spark | s(a, d)
CREATE TABLE t (x INT) USING parquet PARTITIONED BY (land STRING, day DATE);
INSERT INTO t PARTITION (land = 'nl', day) SELECT a, d FROM s
--> t.x: s.a | land: | day: s.d
-- case: insert-by-name | duckdb | s(a, b) t(x, y)
INSERT INTO t BY NAME SELECT a AS y, b AS x FROM s
--> t.x: s.b | y: s.a
-- case: insert-undeclared-no-list | snowflake | s(a, b)
INSERT OVERWRITE INTO t SELECT a, b AS y FROM s
--> t.a: s.a | y: s.b
-- case: insert-bracketed-query | postgres | s(a) t(x)
INSERT INTO t (SELECT a FROM s)
--> t.x: s.a
-- case: insert-values-with-subquery | oracle | s(a)
INSERT INTO t (x, y) VALUES ((SELECT MAX(a) FROM s), 1)
--> t.x: s.a | y:
-- case: insert-all | oracle | s(a, b)
INSERT ALL WHEN a > 0 THEN INTO t (x) VALUES (b) ELSE INTO u (y, z) SELECT a, b FROM s
--> t.x: s.b | rows: s.a | u.y: s.a | z: s.b
-- case: multi-insert-hive | hive | s(a, b) t(x) u(y)
FROM s INSERT OVERWRITE TABLE t SELECT a WHERE b > 0 INSERT INTO TABLE u SELECT b
--> t.x: s.a | rows: s.b | u.y: s.b
-- case: replace-into | mysql | s(a)
REPLACE INTO t (x) SELECT a FROM s
--> t.x: s.a
-- case: on-conflict | postgres | s(k, a, b)
INSERT INTO t (k, x, y) SELECT k, a, b FROM s ON CONFLICT (k) DO UPDATE SET x = excluded.y
--> t.k: s.k | x: s.a s.b | y: s.b
-- case: on-conflict-do-nothing | sqlite | s(k)
INSERT INTO t (k) SELECT k FROM s WHERE true ON CONFLICT DO NOTHING
--> t.k: s.k
-- case: on-duplicate-key | mysql | s(k, a, b)
INSERT INTO t (k, x) SELECT k, a FROM s ON DUPLICATE KEY UPDATE x = VALUES(x) + s.b
--> t.k: s.k | x: s.a s.b
-- case: replace-where | databricks | s(a, d) t(x, day)
INSERT INTO t REPLACE WHERE day > '2024' SELECT a, d FROM s
--> t.x: s.a | day: s.d
-- case: view-to-table | clickhouse | s(a)
CREATE MATERIALIZED VIEW v TO t AS SELECT a FROM s
--> t.a: s.a
-- case: merge-oracle | oracle | s(k, a, ok)
MERGE INTO t USING s ON (t.k = s.k) WHEN MATCHED THEN UPDATE SET t.x = s.a WHERE s.ok = 1
WHEN NOT MATCHED THEN INSERT (t.k, t.x) VALUES (s.k, s.a * 2)
--> t.x: s.a | k: s.k | rows: s.k s.ok
-- case: merge-insert-row | bigquery | s(a, b) t(x, y)
MERGE t USING s ON FALSE WHEN NOT MATCHED THEN INSERT ROW WHEN NOT MATCHED BY SOURCE THEN DELETE
--> t.x: s.a | y: s.b
-- case: merge-insert-without-list | postgres | s(k, a) t(k, x)
WITH n AS (SELECT k, a + 1 AS a FROM s) MERGE INTO t USING n ON t.k = n.k
WHEN MATCHED AND n.a < 0 THEN DELETE WHEN MATCHED THEN DO NOTHING WHEN NOT MATCHED THEN INSERT VALUES (k, a)
--> t.k: s.k | x: s.a | rows: s.a s.k
-- case: merge-accumulates | snowflake | s(k, a)
MERGE INTO t USING s ON t.k = s.k WHEN MATCHED THEN UPDATE SET x = t.x + s.a
--> t.x: t.x s.a
-- case: merge-with-hints-and-output | tsql | s(k, a)
MERGE dbo.t WITH (HOLDLOCK) AS d USING (SELECT k, a FROM s) AS n (k, v) ON d.k = n.k
WHEN MATCHED THEN UPDATE SET x = n.v WHEN NOT MATCHED BY SOURCE THEN UPDATE SET gone = 1 OUTPUT $action, inserted.k;
--> dbo.t.x: s.a | gone:
-- case: merge-star-undeclared-target | databricks | s(k, a)
MERGE INTO t USING s ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *
--> t.k: s.k | a: s.a
-- case: update-join | mysql | s(k, a)
UPDATE t JOIN s ON s.k = t.k SET t.x = s.a WHERE s.a > 0
--> t.x: s.a | rows: s.k s.a
-- case: update-second-of-joined | mysql | s(k, a)
UPDATE s, t AS d SET d.x = s.a WHERE s.k = d.k
--> t.x: s.a | rows: s.k
-- case: update-tuple | oracle | s(k, a, b)
UPDATE t d SET (x, y) = (SELECT a, b FROM s WHERE s.k = d.k) WHERE EXISTS (SELECT 1 FROM s WHERE s.k = d.k)
--> t.x: s.a | y: s.b | rows: s.k
-- case: update-declared-target | snowflake | s(k, a) t(k, x, y)
UPDATE t SET y = q.total FROM (SELECT k, SUM(a) AS total FROM s GROUP BY k) q WHERE q.k = t.k
--> t.k: | x: | y: s.a | rows: s.k
-- case: update-from-own-columns | bigquery | t(a, b)
UPDATE t SET a = b * 2 WHERE TRUE
--> t.a: t.b | b:
-- case: update-compound | tsql | s(k, a)
UPDATE t SET x += s.a FROM t JOIN s ON s.k = t.k
--> t.x: t.x s.a
-- case: update-alias-is-joined | tsql | s(k, a)
UPDATE d SET x = a FROM s WITH (NOLOCK) JOIN dbo.t d ON s.k = d.k
--> dbo.t.x: s.a | rows: s.k
-- case: update-top | tsql | s(k, a)
UPDATE TOP (10) t SET x = s.a FROM s WHERE s.k = t.k
--> t.x: s.a
-- case: update-aliased-target-postgres | postgres | s(k, a)
WITH n AS (SELECT k, a FROM s) UPDATE ONLY t AS d SET x = n.a FROM n WHERE n.k = d.k RETURNING d.k
--> t.x: s.a | rows: s.k
-- case: delete-using | postgres | s(k) t(k)
DELETE FROM t USING s WHERE s.k = t.k
--> t.k: | rows: s.k t.k
-- case: delete-join | tsql | s(k) t(k)
DELETE d FROM t AS d JOIN s ON s.k = d.k
--> t.k: | rows: s.k
-- case: delete-through-cte | tsql | t(k, x)
WITH c AS (SELECT ROW_NUMBER() OVER (PARTITION BY k ORDER BY x) AS n FROM t) DELETE FROM c WHERE n > 1
--> t.k: | x: | rows: t.k t.x
-- case: delete-then-insert | redshift | s(k, a)
BEGIN; DELETE FROM t WHERE k IN (SELECT k FROM s); INSERT INTO t (k, x) SELECT k, a FROM s; COMMIT;
--> t.k: s.k | x: s.a | rows: s.k
-- case: rows-moved-by-a-cte | postgres | s(k, a)
WITH moved AS (DELETE FROM s WHERE a < 0 RETURNING k, a) INSERT INTO t (k, x) SELECT * FROM moved
--> t.k: s.k | x: s.a | rows: s.a
-- case: insert-in-a-cte | postgres | s(a)
WITH i AS (INSERT INTO t (x) SELECT a FROM s RETURNING id, x) INSERT INTO u (k, y) SELECT id, x FROM i
--> t.x: s.a | u.k: | y: s.a
-- case: upsert-with-a-cte | postgres | s(k, a, b) t(k, x)
WITH done AS (UPDATE t SET x = a FROM s WHERE s.k = t.k RETURNING t.k)
INSERT INTO t SELECT k, b FROM s WHERE k NOT IN (SELECT k FROM done)
--> t.k: s.k | x: s.a s.b
-- case: insert-overriding | postgres | s(a)
INSERT INTO t (x) OVERRIDING SYSTEM VALUE SELECT a FROM s
--> t.x: s.a
-- case: insert-with-a-hint | tsql | s(a)
INSERT INTO t WITH (TABLOCK) (x) SELECT a FROM s
--> t.x: s.a
-- case: merge-with-delete-where | oracle | s(k, a)
MERGE INTO t USING s ON (t.k = s.k) WHEN MATCHED THEN UPDATE SET x = s.a DELETE WHERE s.a < 0
--> t.x: s.a | rows: s.a
-- case: list-after-copy-grants | snowflake | s(a)
CREATE OR REPLACE SECURE VIEW v COPY GRANTS (x) AS SELECT a FROM s
--> v.x: s.a
-- case: ctas-with-types-clickhouse | clickhouse | s(a)
CREATE TABLE t ON CLUSTER c (x Int32) ENGINE = Log AS SELECT a FROM s
--> t.x: s.a
-- case: query-over-a-writing-cte | postgres | s(a)
WITH i AS (INSERT INTO t (x) SELECT a FROM s RETURNING x) SELECT count(*) FROM i
--> t.x: s.a
-- case: duplicate-key-reads-the-query | mysql | s(k, a, b)
INSERT INTO t (k, x) SELECT k, a FROM s ON DUPLICATE KEY UPDATE x = b
--> t.k: s.k | x: s.a s.b
-- case: streaming-table | databricks | s(a, b)
CREATE OR REFRESH STREAMING TABLE t AS SELECT a FROM STREAM(s)
--> t.a: s.a
-- case: mysql-ctas-adds-columns | mysql | s(a, b)
CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY) AS SELECT a, b FROM s
--> t.id: | a: s.a | b: s.b
-- case: insert-table | spark | s(a, b) t(x, y)
INSERT INTO t TABLE s
--> t.x: s.a | y: s.b
-- case: merge-remove-duplicates | redshift | s(k, a) t(k, a)
MERGE INTO t USING s ON t.k = s.k REMOVE DUPLICATES
--> t.k: s.k | a: s.a
-- case: alter-table-update | clickhouse | s(k, a)
ALTER TABLE t UPDATE x = (SELECT max(a) FROM s) WHERE k IN (SELECT k FROM s)
--> t.x: s.a | rows: s.k
-- case: replace-table | databricks | s(a, b)
REPLACE TABLE t AS SELECT a FROM s
--> t.a: s.a
-- case: merge-with-schema-evolution | databricks | s(k, a) t(k, x)
MERGE WITH SCHEMA EVOLUTION INTO t USING s ON t.k = s.k WHEN NOT MATCHED THEN INSERT (k, x) VALUES (k, a) WHEN NOT MATCHED BY SOURCE THEN DELETE
--> t.k: s.k | x: s.a
