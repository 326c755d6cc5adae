-- case: ambiguous-in-declared-tables | mysql | a(id, x) b(id, y)
SELECT id, x FROM a JOIN b ON a.id = b.id
--> id: | x: a.x | diagnostic: ambiguous-column
-- case: ambiguous-behind-two-stars | snowflake
WITH j AS (SELECT a.*, b.* FROM a JOIN b ON a.k = b.k) SELECT v FROM j
--> v: | diagnostic: ambiguous-column
-- case: unknown-qualifier | postgres | a(x)
SELECT z.x, a.x AS y FROM a
--> x: | y: a.x | diagnostic: unknown-column
-- case: excepted-column-is-gone | bigquery | d.a(x, y)
SELECT y FROM (SELECT * EXCEPT (y) FROM d.a)
--> y: | diagnostic: unknown-column
-- case: no-lateral-alias | postgres | a(x)
SELECT x + 1 AS p, p * 2 AS q FROM a
--> p: a.x | q: | diagnostic: unknown-column
-- case: qualified-star-over-undeclared | trino | a(k)
SELECT b.* FROM a JOIN b ON a.k = b.k
--> diagnostic: unexpanded-star
-- case: insert-star-over-undeclared | postgres
INSERT INTO t SELECT * FROM landing
--> diagnostic: unexpanded-star
-- case: insert-star-into-declared | postgres | t(a, b)
INSERT INTO t SELECT * FROM landing
--> diagnostic: unexpanded-star
-- case: execute-immediate-snowflake | snowflake
EXECUTE IMMEDIATE 'CREATE TABLE t_' || $suffix || ' AS SELECT 1 AS a'
--> diagnostic: dynamic-sql
-- case: execute-immediate-bigquery | bigquery
DECLARE q STRING DEFAULT 'x'; EXECUTE IMMEDIATE FORMAT("INSERT d.%s SELECT 1", q);
--> diagnostic: dynamic-sql
-- case: execute-in-do-block | postgres
DO $$ BEGIN EXECUTE format('INSERT INTO %I SELECT 1', 't'); END $$;
--> diagnostic: dynamic-sql
-- case: execute-immediate-oracle | oracle
BEGIN EXECUTE IMMEDIATE 'DELETE FROM ' || v_name; END;
/
--> diagnostic: dynamic-sql
-- case: prepared-statement | mysql
SET @q = CONCAT('INSERT INTO t_', YEAR(NOW()), ' SELECT 1'); PREPARE s FROM @q; EXECUTE s; DEALLOCATE PREPARE s;
--> diagnostic: dynamic-sql
-- case: exec-string-beside-static-insert | tsql | a(x)
EXEC ('DELETE FROM ' + @name)
INSERT INTO t (n) SELECT x FROM a
--> t.n: a.x | diagnostic: dynamic-sql
-- case: identifier-from-variable | snowflake
SELECT a FROM IDENTIFIER($name)
--> a: | diagnostic: dynamic-sql
-- case: table-function-snowflake | snowflake | a(k)
SELECT a.k, f.score FROM a, TABLE(ml.rank_all(a.k)) AS f
--> k: a.k | score: | diagnostic: table-function
-- case: table-function-apply | tsql | a(k)
SELECT a.k, score FROM a CROSS APPLY dbo.scores(a.k) AS f
--> k: a.k | score: | diagnostic: table-function
-- case: table-function-bigquery | bigquery
SELECT score FROM d.scores(3)
--> score: | diagnostic: table-function
-- case: table-function-with-column-list | postgres
SELECT f.a FROM report(1) AS f (a, b)
--> a: | diagnostic: table-function
-- case: star-over-table-function | duckdb
SELECT * FROM read_parquet('s3://bucket/x.parquet')
--> diagnostic: table-function
-- case: openquery | tsql
SELECT a FROM OPENQUERY(remote, 'SELECT a FROM t')
--> a: | diagnostic: table-function
-- case: broken-statement-among-sound-ones | postgres | a(x)
CREATE VIEW bad AS SELECT x FROM a WHERE (x > ; CREATE VIEW good AS SELECT x FROM a;
--> good.x: a.x | diagnostic: parse-error
-- case: misspelt-keyword | postgres
SELEC a FROM t
--> diagnostic: parse-error
-- case: unclosed-comment | snowflake
SELECT a FROM t /* never closed
--> diagnostic: parse-error
-- case: unclosed-case | bigquery
SELECT CASE WHEN a THEN 1 AS b FROM t
--> diagnostic: parse-error
-- case: union-of-unequal-widths | postgres | a(x, y)
SELECT x, y FROM a UNION SELECT x FROM a
--> diagnostic: column-count
-- case: insert-into-missing-column | postgres | a(x) t(n)
INSERT INTO t (m) SELECT x FROM a
--> diagnostic: unknown-column
-- case: call-of-unknown-procedure | snowflake
CALL etl.rebuild_all('full')
--> diagnostic: unsupported-statement
-- case: output-into | tsql | s(a)
INSERT INTO t (x) OUTPUT inserted.x INTO audit (y) SELECT a FROM s
--> t.x: s.a | diagnostic: unsupported-statement
-- case: from-twice | postgres
select from from t
--> diagnostic: parse-error
-- case: empty-list-item | postgres | s(a, b)
SELECT a, , b FROM s
--> diagnostic: parse-error
-- case: trailing-comma | postgres | s(a, b)
SELECT a, b, FROM s
--> diagnostic: parse-error
-- case: empty-group-by | postgres | s(a)
SELECT a FROM s GROUP BY
--> diagnostic: parse-error
-- case: empty-on | postgres | s(a) u(a)
SELECT s.a FROM s JOIN u ON
--> diagnostic: parse-error
-- case: cast-never-closed | snowflake | s(a)
SELECT CAST(a AS INT FROM s
--> diagnostic: parse-error
-- case: comma-at-the-end | postgres | s(a)
SELECT a FROM s,
--> diagnostic: parse-error
-- case: unknown-window | postgres | s(a, b)
SELECT sum(a) OVER w AS x FROM s
--> diagnostic: unknown-column
