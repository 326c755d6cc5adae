CREATE SCHEMA shop;
CREATE SCHEMA mart;
SET search_path TO mart, shop;

CREATE TABLE shop.customers (id int PRIMARY KEY, name text, country text, referrer int, tags text[], profile jsonb, "Since" date);
CREATE TABLE shop.orders (id int PRIMARY KEY, customer int, placed timestamptz, status text, amount numeric(9, 2), scrap int);
CREATE TABLE shop.items (order_id int, sku text, qty int, price numeric(9, 2));
CREATE TABLE shop.products (sku text PRIMARY KEY, title text, kind text, cost numeric(9, 2));
CREATE TABLE shop.returns (LIKE shop.items, reason text);
CREATE TABLE shop.rush_orders (deadline date) INHERITS (shop.orders);
ALTER TABLE products ADD COLUMN weight real, DROP COLUMN cost;
ALTER TABLE products RENAME COLUMN kind TO category;

CREATE VIEW every_column AS SELECT * FROM products;
CREATE VIEW listed (who, land) AS SELECT name, country, "Since" FROM customers;
CREATE VIEW folded AS SELECT NAME AS Shown, Country AS "Land" FROM Customers;
CREATE VIEW unnamed AS
  SELECT count(*), max(amount), status::varchar, coalesce(status, ''), CASE WHEN status = 'x' THEN 1 END, upper(status), 1 + 1
  FROM orders GROUP BY status;
CREATE VIEW using_star AS SELECT * FROM items JOIN products USING (sku);
CREATE VIEW natural_star AS SELECT * FROM items NATURAL FULL JOIN returns;
CREATE VIEW bracketed AS
  SELECT c.name, p.title FROM customers c
  LEFT JOIN (orders o JOIN (items i JOIN products p ON p.sku = i.sku) ON i.order_id = o.id) ON o.customer = c.id;
CREATE VIEW latest AS
  SELECT c.id, l.* FROM customers c
  LEFT JOIN LATERAL (SELECT amount, status FROM orders WHERE customer = c.id ORDER BY placed DESC LIMIT 1) l ON true;
CREATE VIEW correlated AS
  SELECT name, (SELECT sum(amount) FROM orders WHERE customer = c.id AND status <> country) AS spent FROM customers c
  WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer = referrer) AND id NOT IN (SELECT order_id FROM returns);
CREATE VIEW referrals AS
  WITH RECURSIVE chain (id, root, depth) AS (
    SELECT id, name, 0 FROM customers WHERE referrer IS NULL
    UNION ALL SELECT c.id, root, depth + 1 FROM customers c JOIN chain ON c.referrer = chain.id)
  SELECT * FROM chain;
CREATE RECURSIVE VIEW countdown (n) AS SELECT max(qty) FROM items UNION ALL SELECT n - 1 FROM countdown WHERE n > 0;
CREATE VIEW set_operations AS
  SELECT sku FROM items UNION SELECT title FROM products INTERSECT SELECT reason FROM returns EXCEPT SELECT status FROM orders;
CREATE VIEW windowed AS
  SELECT rank() OVER w, sum(amount) FILTER (WHERE status = 'paid') OVER (w ROWS 2 PRECEDING) AS running
  FROM orders WINDOW w AS (PARTITION BY customer ORDER BY placed);
CREATE VIEW first_orders AS SELECT DISTINCT ON (customer) amount FROM orders ORDER BY customer, placed;
CREATE VIEW rolled_up AS
  SELECT category, grouping(category, title) AS level, percentile_cont(0.5) WITHIN GROUP (ORDER BY weight) AS middle
  FROM products GROUP BY ROLLUP (category, title) HAVING count(sku) > 1;
CREATE VIEW unnested AS SELECT c.id, t.*, e.* FROM customers c, unnest(tags) WITH ORDINALITY AS t (tag), jsonb_each_text(profile) e;
CREATE VIEW records AS SELECT * FROM items i, generate_series(1, i.qty), jsonb_to_record('{}') AS r (a int, b text);
CREATE VIEW documents AS
  SELECT profile -> 'a' ->> country AS picked, tags[referrer] AS tag, extract(year FROM "Since") AS year,
    ARRAY(SELECT status FROM orders WHERE customer = c.id) AS states
  FROM customers c;
CREATE VIEW whole_rows AS SELECT to_jsonb(p) AS doc, (p).title FROM products p;
CREATE VIEW mapped AS SELECT v.*, o.amount FROM (VALUES ('new', 1), ('paid', 2)) v JOIN orders o ON o.status = v.column1;
CREATE VIEW shadowed AS WITH orders AS (SELECT amount * 2 AS amount FROM orders WHERE scrap = 0) SELECT * FROM orders;
CREATE VIEW inherited AS TABLE rush_orders;
CREATE MATERIALIZED VIEW sampled AS SELECT amount FROM ONLY orders TABLESAMPLE system (5) WITH NO DATA;
CREATE VIEW layered AS SELECT l.who, u.title, "Land" FROM listed l JOIN mart.using_star u ON u.category = l.land, folded;
