-- case: select-into-temp-chain | tsql | s(a, b)
SELECT a + b AS v INTO #one FROM s
SELECT v * 2 AS w INTO #two FROM #one
UPDATE #two SET w = 0 WHERE w < 0
SELECT w INTO dbo.t FROM #two
DROP TABLE #one, #two
--> dbo.t.w: s.a s.b
-- case: table-variable | tsql | s(a)
DECLARE @rows TABLE (v INT) INSERT INTO @rows SELECT a FROM s INSERT INTO t (x) SELECT r.v FROM @rows r
--> t.x: s.a
-- case: temp-updated-from-another-table | postgres | s(k) u(k, b)
CREATE TEMP TABLE w AS SELECT k, NULL::int AS v FROM s;
UPDATE w SET v = u.b FROM u WHERE u.k = w.k;
CREATE TABLE t AS SELECT * FROM w;
--> t.k: s.k | v: u.b
-- case: temp-altered | redshift | s(a, b)
CREATE TEMP TABLE w AS SELECT a, b FROM s; ALTER TABLE w DROP COLUMN a; ALTER TABLE w RENAME COLUMN b TO c;
ALTER TABLE w ADD COLUMN d INT; CREATE TABLE t AS SELECT * FROM w;
--> t.c: s.b | d:
-- case: temp-emptied-and-refilled | mysql | s(a, b)
CREATE TEMPORARY TABLE w (v INT); INSERT INTO w SELECT a FROM s; CREATE TABLE t AS SELECT v FROM w;
TRUNCATE w; INSERT INTO w SELECT b FROM s; CREATE TABLE u AS SELECT v FROM w;
--> t.v: s.a | u.v: s.b
-- case: temp-shadows-table | snowflake | s(a, b)
CREATE TEMP TABLE s AS SELECT a + b AS a FROM s; CREATE TABLE t AS SELECT a FROM s; DROP TABLE s; CREATE TABLE u AS SELECT a FROM s;
--> t.a: s.a s.b | u.a: s.a
-- case: temp-view | spark | s(a)
CREATE OR REPLACE TEMPORARY VIEW w AS SELECT a AS v FROM s; CACHE TABLE c AS SELECT v FROM w; SELECT v FROM c
--> v: s.a
-- case: volatile-table | teradata | s(a)
CREATE VOLATILE TABLE w AS (SELECT a FROM s) WITH DATA ON COMMIT PRESERVE ROWS; INSERT INTO t (x) SELECT a FROM w;
--> t.x: s.a
-- case: work-table-dropped-at-the-end | postgres | s(a)
CREATE TABLE w AS SELECT a AS v FROM s; CREATE TABLE t AS SELECT v FROM w; DROP TABLE w;
--> t.v: s.a
-- case: permanent-step-is-a-node | bigquery | d.s(a)
CREATE TABLE d.w AS SELECT a AS v FROM d.s; CREATE VIEW d.t AS SELECT * FROM d.w;
--> d.w.v: d.s.a | d.t.v: d.w.v
-- case: build-and-swap | postgres | s(a)
CREATE TABLE t_new AS SELECT a FROM s; DROP TABLE IF EXISTS t; ALTER TABLE t_new RENAME TO t;
--> t.a: s.a
-- case: replaced-from-itself | snowflake | s(a)
CREATE TABLE t AS SELECT a FROM s; CREATE OR REPLACE TABLE t AS SELECT a * 2 AS b FROM t;
--> t.b: s.a
-- case: use-schema | snowflake | raw.s(a)
USE ROLE loader; USE SCHEMA raw; CREATE VIEW v AS SELECT a FROM s; USE SCHEMA mart; CREATE VIEW v AS SELECT a, b FROM raw.v, u;
--> raw.v.a: raw.s.a | mart.v.a: raw.v.a | b: mart.u.b
-- case: use-database | mysql | shop.s(a)
USE shop; CREATE VIEW v AS SELECT * FROM s;
--> shop.v.a: shop.s.a
-- case: search-path | postgres | raw.s(a)
SET search_path TO mart, raw; \set ON_ERROR_STOP on
CREATE VIEW v AS SELECT * FROM s; GRANT SELECT ON v TO reporting; COMMENT ON VIEW v IS 'a; b'; ANALYZE s;
--> mart.v.a: raw.s.a
-- case: plpgsql-procedure | postgres | s(a, d)
CREATE OR REPLACE PROCEDURE fill(since date) LANGUAGE plpgsql AS $body$
DECLARE top int; n int := 0;
BEGIN
  SELECT max(a) INTO top FROM s;
  IF top > 0 THEN INSERT INTO t (x, y) SELECT d, top FROM s WHERE d > since; ELSE RAISE NOTICE 'none'; END IF;
EXCEPTION WHEN others THEN RAISE;
END $body$;
CALL fill('2024-01-01');
--> t.x: s.d | y: s.a | rows: s.d
-- case: sql-procedure | postgres | s(a)
CREATE PROCEDURE fill() LANGUAGE sql BEGIN ATOMIC INSERT INTO t (x) SELECT a FROM s; END;
--> t.x: s.a
-- case: mysql-procedure | mysql | s(a, d)
DELIMITER $$
CREATE DEFINER=`root`@`%` PROCEDURE fill(IN since DATE)
BEGIN
  DECLARE n INT DEFAULT 0;
  DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN ROLLBACK; RESIGNAL; END;
  again: WHILE n < 3 DO INSERT INTO t (x) SELECT a + n FROM s WHERE d > since; SET n = n + 1; END WHILE again;
END$$
DELIMITER ;
--> t.x: s.a
-- case: oracle-procedure | oracle | s(a, d)
SET SERVEROUTPUT ON
CREATE OR REPLACE PROCEDURE fill (p_since IN DATE) IS
  v_n NUMBER := 2;
BEGIN
  INSERT INTO t (x) SELECT a * v_n FROM s WHERE d > p_since;
  DBMS_OUTPUT.PUT_LINE('done'); COMMIT;
END fill;
/
--> t.x: s.a
-- case: oracle-package-loop | oracle | s(a, b)
CREATE OR REPLACE PACKAGE BODY etl AS
  PROCEDURE fill IS BEGIN FOR r IN (SELECT a, b FROM s) LOOP INSERT INTO t (x) VALUES (r.b); END LOOP; END fill;
END etl;
/
--> t.x: s.b
-- case: snowflake-procedure | snowflake | s(a, d)
CREATE OR REPLACE PROCEDURE fill(since DATE) RETURNS STRING LANGUAGE SQL EXECUTE AS CALLER AS $$
BEGIN
  LET f NUMBER := 2;
  CREATE OR REPLACE TEMP TABLE w AS SELECT a * :f AS v FROM s WHERE d > :since;
  INSERT INTO t (x) SELECT v FROM w;
  RETURN 'done';
END; $$;
--> t.x: s.a | rows: s.d
-- case: snowflake-task | snowflake | s(a)
CREATE TASK nightly WAREHOUSE = w SCHEDULE = '60 MINUTE' AS INSERT INTO t (x) SELECT a FROM s; ALTER TASK nightly RESUME;
--> t.x: s.a
-- case: bigquery-script | bigquery | d.s(a, d)
DECLARE since DATE DEFAULT '2024-01-01';
CREATE TEMP FUNCTION twice(n INT64) AS (n * 2);
BEGIN
  CREATE TEMP TABLE w AS SELECT twice(a) AS v FROM d.s WHERE d >= since;
  INSERT d.t (x) SELECT v FROM _SESSION.w;
END;
--> d.t.x: d.s.a
-- case: bigquery-variable-over-undeclared | bigquery
DECLARE f INT64 DEFAULT 2; SELECT a * f AS v FROM d.s
--> v: d.s.a
-- case: bigquery-procedure | bigquery | d.s(a)
CREATE OR REPLACE PROCEDURE d.fill(n INT64) BEGIN IF n > 0 THEN INSERT INTO d.t (x) SELECT a FROM d.s; END IF; END;
--> d.t.x: d.s.a
-- case: tsql-procedure-without-semicolons | tsql | s(a, d)
SET ANSI_NULLS ON
GO
CREATE PROC dbo.fill @since AS DATE, @n INT = 2 OUTPUT WITH EXECUTE AS OWNER AS
SET NOCOUNT ON
DECLARE @top INT
SELECT @top = MAX(a) FROM s
IF OBJECT_ID('tempdb..#w') IS NOT NULL DROP TABLE #w
BEGIN TRY
  BEGIN TRAN
  SELECT CASE WHEN d > @since THEN 1 ELSE 0 END AS v INTO #w FROM s
  IF @n > 1 INSERT t (x, y) SELECT v, @top FROM #w ELSE PRINT 'none'
  COMMIT
END TRY
BEGIN CATCH ROLLBACK; THROW END CATCH
GO
--> t.x: s.d | y: s.a
-- case: tsql-cursor | tsql | s(a, b)
DECLARE @a INT, @b INT
DECLARE c CURSOR LOCAL FOR SELECT a, b FROM s
OPEN c FETCH NEXT FROM c INTO @a, @b
WHILE @@FETCH_STATUS = 0 BEGIN INSERT INTO t (x) VALUES (@b) FETCH NEXT FROM c INTO @a, @b END
CLOSE c DEALLOCATE c
--> t.x: s.b
-- case: either-branch-defines-the-table | tsql | s(a, b)
IF DAY(GETDATE()) = 1 SELECT a AS v INTO #w FROM s ELSE SELECT b AS v INTO #w FROM s
INSERT t (x) SELECT v FROM #w
--> t.x: s.a s.b
-- case: procedure-returns-rows | tsql | s(a)
CREATE PROCEDURE rpt.totals AS SELECT SUM(a) AS total FROM s
--> rpt.totals.total: s.a
-- case: semicolons-in-text-and-comments | snowflake | s(a)
/* one; two */ CREATE VIEW v AS SELECT a || ';' AS x -- three; four
FROM s; // five; six
--> v.x: s.a
-- case: dump-with-data | postgres
CREATE TABLE public.s (a integer NOT NULL, b character varying(9)); ALTER TABLE public.s OWNER TO app;
SELECT pg_catalog.set_config('search_path', '', false);
COPY public.s (a, b) FROM stdin;
1	it's; fine
\.
CREATE VIEW public.v AS SELECT s.b FROM s;
--> public.v.b: public.s.b
-- case: mysql-dump | mysql
CREATE TABLE `s` (`a` int NOT NULL, `key` varchar(9), PRIMARY KEY (`a`), KEY `by_key` (`key`)) ENGINE=InnoDB;
/*!50001 CREATE VIEW `v` AS SELECT 1 AS `a`*/;
/*!50001 DROP VIEW IF EXISTS `v`*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50013 DEFINER=`root`@`localhost` */ /*!50001 VIEW `v` AS select * from `s` */;
--> v.a: s.a | key: s.key
-- case: returning-into-variables | postgres | s(a)
DO $$ DECLARE k int; n int; BEGIN INSERT INTO t (x) SELECT a FROM s RETURNING id, x INTO k, n; END $$;
--> t.x: s.a
-- case: global-temporary-table | oracle | s(a)
CREATE GLOBAL TEMPORARY TABLE w (v NUMBER) ON COMMIT PRESERVE ROWS; INSERT INTO w SELECT a FROM s; INSERT INTO t (x) SELECT v FROM w;
--> t.x: s.a
-- case: running-variable | mysql | s(a)
SELECT @n := @n + a AS run FROM s
--> run: s.a
-- case: global-temporary-view | spark | s(a)
CREATE GLOBAL TEMPORARY VIEW w AS SELECT a FROM s; CREATE TABLE t AS SELECT a FROM global_temp.w;
--> t.a: s.a
-- case: tsql-double-quoted-names | tsql
CREATE TABLE "Lines" ("No" int, qty int)
GO
CREATE VIEW "Big" AS SELECT "No" FROM "Lines" (NOLOCK) WHERE qty > 9
--> big.no: lines.no | rows: lines.qty
-- case: inline-table-function | tsql | s(k, a)
CREATE FUNCTION dbo.f (@k INT) RETURNS TABLE AS RETURN (SELECT a FROM s WHERE k = @k)
--> dbo.f.a: s.a | rows: s.k
-- case: table-function-with-a-variable | tsql | s(k, a)
CREATE FUNCTION f () RETURNS @rows TABLE (x INT) AS BEGIN INSERT @rows SELECT a FROM s; RETURN END
--> f.x: s.a
-- case: function-names-its-columns | postgres | s(a, b)
CREATE FUNCTION f () RETURNS TABLE (x int, y int) LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY SELECT b, a FROM s; END $$
--> f.x: s.b | y: s.a
-- case: appending-to-a-variable | tsql | s(a, b)
DECLARE @list TEXT SELECT @list += a FROM s INSERT t (x) VALUES (@list) UPDATE STATISTICS t
--> t.x: s.a
-- case: swap-into-an-undeclared-table | snowflake | s(a, b)
CREATE TABLE t_new AS SELECT a FROM s; ALTER TABLE t SWAP WITH t_new; DROP TABLE t_new;
--> t.a: s.a
-- case: append-from | redshift | s(a)
CREATE TABLE w AS SELECT a FROM s; ALTER TABLE t APPEND FROM w; DROP TABLE w
--> t.a: s.a
-- case: exchange-partition | oracle | s(a)
CREATE TABLE w AS SELECT a FROM s; ALTER TABLE t EXCHANGE PARTITION p1 WITH TABLE w; DROP TABLE w
--> t.a: s.a
-- case: switch-to | tsql | s(a)
SELECT a INTO w FROM s; ALTER TABLE w SWITCH TO t PARTITION 2; DROP TABLE w
--> t.a: s.a
-- case: exchange-tables | clickhouse | s(a)
CREATE TABLE w ENGINE = Memory AS SELECT a FROM s; EXCHANGE TABLES t AND w; DROP TABLE w
--> t.a: s.a
