-- A view that follows two tables through inserts, an update and a delete.
-- Run it in a new home: ./freshet sql --home "$(mktemp -d)" -f examples/orders.sql

CREATE TABLE customers (id INT PRIMARY KEY, country VARCHAR);
CREATE TABLE orders (id INT PRIMARY KEY, customer_id INT, amount DECIMAL(10, 2));

CREATE MATERIALIZED VIEW revenue AS
SELECT c.country, count(*) AS order_count, sum(o.amount) AS total
FROM orders o JOIN customers c ON c.id = o.customer_id
GROUP BY c.country;

INSERT INTO customers VALUES (1, 'Chile'), (2, 'Kenya');
INSERT INTO orders VALUES (10, 1, 25.00), (11, 1, 14.50), (12, 2, 80.00);
SELECT * FROM revenue ORDER BY country;

UPDATE customers SET country = 'Kenya' WHERE id = 1;
DELETE FROM orders WHERE id = 12;
SELECT * FROM revenue ORDER BY country;
