-- Each of these gives the rows that DuckDB gives, in the same order if the statement ends in an ORDER BY.

-- Names
SELECT * FROM shop;
SELECT s.*, 1 + id, s.town AS place FROM shop s;
SELECT n, m FROM a AS renamed (n, m);
SELECT ID, "town" FROM Shop WHERE SHOP.size = 10;
TABLE a;
SELECT 1, 'one', NULL, true, -2.50, 1e3, 3000000000, -2147483648;
SELECT 1 WHERE false;
SELECT count(*) WHERE true;

-- Joins
SELECT * FROM a JOIN b ON a.k = b.k;
SELECT * FROM a LEFT JOIN b ON a.k = b.k AND x > y;
SELECT * FROM a RIGHT OUTER JOIN b ON a.k = b.k AND y > 5;
SELECT * FROM a FULL JOIN b ON a.k = b.k AND x < y;
SELECT * FROM a FULL JOIN b ON a.k + 1 = b.k WHERE x IS NULL OR y IS NULL;
SELECT * FROM a LEFT JOIN b ON a.k < b.k;
SELECT * FROM a LEFT JOIN b ON false;
SELECT * FROM a LEFT JOIN b ON true;
SELECT * FROM a JOIN b ON a.k IS NOT DISTINCT FROM b.k;
SELECT * FROM a CROSS JOIN b;
SELECT * FROM a, b, c WHERE a.k = b.k AND b.k = c.k;
SELECT count(*) FROM a, b, c;
SELECT * FROM nothing, b RIGHT JOIN c ON b.k = c.k;
SELECT * FROM a, b FULL JOIN c ON b.k = c.k;
SELECT a.x, b.k, z FROM a, b JOIN c USING (k);
SELECT * FROM a LEFT JOIN (b JOIN c ON b.k = c.k) ON a.k = b.k;
SELECT * FROM a one JOIN a two ON one.k = two.k - 1;
SELECT * FROM a JOIN b USING (k);
SELECT k, a.k, b.k FROM a LEFT JOIN b USING (k);
SELECT k, a.k, b.k FROM a RIGHT JOIN b USING (k);
SELECT k, a.*, b.* FROM a FULL JOIN b USING (k);
SELECT * FROM a FULL JOIN b USING (k) FULL JOIN c USING (k);
SELECT k, z, y FROM c LEFT JOIN (a FULL JOIN b USING (k)) USING (k);
SELECT * FROM a NATURAL JOIN c;
SELECT * FROM a NATURAL FULL JOIN c;
SELECT k, count(*) FROM a FULL JOIN b USING (k) GROUP BY k;
SELECT * FROM a LEFT JOIN (SELECT k, 'found' AS mark, 1 AS one FROM b) m ON a.k = m.k;
SELECT * FROM a LEFT JOIN (SELECT k, 1 AS one FROM b) m ON a.k = m.k WHERE one IS NULL;
SELECT * FROM a FULL JOIN nothing USING (k);

-- Subqueries and WITH
SELECT total FROM (SELECT k, sum(x) AS total FROM a GROUP BY k) t WHERE total > 10;
SELECT * FROM (SELECT x FROM a ORDER BY k) WHERE x > 0;
WITH t AS (SELECT * FROM a WHERE x > 0), u (key) AS (SELECT k FROM t) SELECT * FROM t JOIN u ON k = key;
WITH a AS (SELECT k + 1 AS k FROM a) SELECT * FROM a;
WITH t AS (SELECT 1 AS v) SELECT * FROM t, (WITH t AS (SELECT 2 AS v) SELECT * FROM t) u;
WITH t AS (SELECT * FROM b) SELECT k FROM t ORDER BY y DESC LIMIT 2;

-- Set operations
SELECT k FROM a UNION ALL SELECT k FROM b;
SELECT k FROM a UNION SELECT k FROM b UNION SELECT k FROM c;
SELECT k FROM a UNION ALL SELECT k FROM b UNION SELECT k FROM c UNION ALL SELECT k FROM a;
SELECT k FROM a UNION ALL (SELECT k FROM b UNION SELECT k FROM c);
SELECT NULL, 'x' UNION ALL SELECT k, z FROM c;
SELECT price FROM sale UNION SELECT x FROM a;
SELECT opened FROM shop UNION ALL SELECT '2030-01-01';
SELECT k FROM a INTERSECT SELECT k FROM b;
SELECT k, x FROM a EXCEPT SELECT k, x FROM c;
SELECT k FROM c EXCEPT SELECT k FROM a INTERSECT SELECT k FROM b;
SELECT k FROM a UNION SELECT k FROM b ORDER BY k DESC LIMIT 3;
SELECT DISTINCT town, staffed FROM shop;
SELECT DISTINCT 1 FROM a;

-- VALUES
VALUES (1, 'a'), (2.5, NULL), (NULL, 'c');
SELECT n * 2 FROM (VALUES (1), (1 + 1), (abs(-3))) v (n);
SELECT * FROM a JOIN (VALUES (1, 'one'), (2, 'two')) v (k, word) USING (k);
VALUES (3), (1), (2) ORDER BY 1 LIMIT 2;
VALUES (1) UNION ALL VALUES (2);
SELECT n < 1 FROM (VALUES (random()), (2), (NULL), (random() + 1), (random())) v (n);

-- Grouping
SELECT count(*), count(price), sum(price), avg(price), min(item), max(sold), avg(weight) FROM sale;
SELECT count(*), sum(w), max(w) FROM nothing;
SELECT 1, count(*) FROM nothing GROUP BY 1;
SELECT count(*) FROM a GROUP BY ();
SELECT 1 FROM a HAVING count(*) > 2;
SELECT 1 FROM a HAVING true;
SELECT town, count(*) FROM shop GROUP BY shop.town, town;
SELECT (k + 1) * 2, sum(x) + k + 1 FROM a GROUP BY k + 1, k;
SELECT upper(item) AS name, sum(price) FROM sale GROUP BY name;
SELECT k % 2 AS k, count(*) FROM a GROUP BY k;
SELECT date_trunc('month', sold), shop, count(*) FROM sale GROUP BY 1, 2;
SELECT * FROM a GROUP BY 1, 2;
SELECT k, x FROM a GROUP BY (k, x);
SELECT CASE WHEN price > 3 THEN 'dear' ELSE 'cheap' END, count(*) FROM sale GROUP BY CASE WHEN price > 3 THEN 'dear' ELSE 'cheap' END;
SELECT shop FROM sale GROUP BY shop HAVING sum(price) > 1 AND shop < 9;
SELECT count(DISTINCT item), sum(DISTINCT price), count(ALL item), count(1), count(NULL) FROM sale;
SELECT shop, count(*) FILTER (WHERE price > 3), sum(DISTINCT price) FILTER (WHERE item = 'tea') FROM sale GROUP BY shop;
SELECT k, sum(k), max(k) - min(k) FROM a GROUP BY k;
SELECT DISTINCT count(*) FROM a GROUP BY k;
SELECT town, round(sum(price) * 100.0 / max(size), 2) FROM shop JOIN sale ON shop.id = sale.shop GROUP BY town;

-- Order
SELECT town FROM shop ORDER BY size, id DESC;
SELECT size FROM shop ORDER BY size DESC;
SELECT size FROM shop ORDER BY size NULLS FIRST;
SELECT size FROM shop ORDER BY 1 DESC NULLS LAST;
SELECT -id AS id FROM shop ORDER BY id;
SELECT -id AS id FROM shop ORDER BY shop.id;
SELECT shop FROM sale GROUP BY shop ORDER BY sum(price) DESC, 1;
SELECT DISTINCT k + 1 FROM a ORDER BY k + 1;
SELECT id FROM sale ORDER BY id LIMIT 2 OFFSET 3;
SELECT id FROM sale ORDER BY id OFFSET 5;
SELECT id FROM sale ORDER BY id LIMIT ALL;
SELECT id FROM sale ORDER BY id LIMIT 0;
SELECT id FROM sale ORDER BY id OFFSET 1 ROWS FETCH FIRST 2 ROWS ONLY;
(SELECT id FROM sale ORDER BY id DESC) LIMIT 2;

-- Expressions
SELECT x / 3, x % 3, -x, +x, x * 1.5, 2 ^ k, 1 - -1, - x + 2, 2 + 3 * 4 FROM a;
SELECT k != 1, k <> 1, k <= '2', NOT k = 1, k = 1 OR k = 2 AND x > 10, k = 1 IS NULL FROM a;
SELECT staffed IS TRUE, staffed IS NOT TRUE, staffed IS FALSE, staffed IS NOT FALSE, staffed IS UNKNOWN, town NOTNULL FROM shop;
SELECT k IN (1, 2), k NOT IN (1, NULL), k IN (x / 10, 3), (k, x) IN ((1, 10), (2, 21)) FROM a;
SELECT k BETWEEN 2 AND 3, k NOT BETWEEN 2 AND 3 AND x > 0, k + 1 BETWEEN k AND x - 1 FROM a;
SELECT item LIKE '_ake', item NOT LIKE 't%', item ILIKE 'CA%', item NOT ILIKE 'CA%', item LIKE '%!%!_%' ESCAPE '!' FROM sale;
SELECT item LIKE 't' || '%' AND id > 1 OR id = 7 FROM sale;
SELECT CASE k WHEN 1 THEN 'one' WHEN 2 THEN 'two' END, CASE WHEN x = 0 THEN NULL ELSE 100 / x END FROM a;
SELECT coalesce(size, 0), nullif(size, 10), greatest(size, id), coalesce(opened, '2000-01-01') FROM shop;
SELECT CAST(price AS INT), price::VARCHAR, '12'::INT + 1, CAST(id AS DECIMAL(5,1)), sold::DATE, -id::INT FROM sale WHERE id > 2;
SELECT town || '-' || id, '=' || size + 1, trim(town), trim(LEADING 'B' FROM town), trim(TRAILING FROM town) FROM shop;
SELECT substring(town FROM 2 FOR 2), substring(town, 2), position('r' IN town), left(town, 1), length(town) FROM shop;
SELECT sold + INTERVAL '1 month', sold - INTERVAL '90' MINUTE, extract(year FROM sold), sold >= '2025-02-01' FROM sale;
SELECT opened + 1, opened - DATE '2020-01-01', opened < TIMESTAMP '2021-01-01 00:00:01' FROM shop;
SELECT (ARRAY[k, x])[2], (k, x) < (2, 0) FROM a WHERE k > 0 AND x >= 0;
SELECT trim(town, 'Bn'), trim(BOTH 'Bn' FROM town), substring(town FOR 2), position('e' || 'r' IN town) FROM shop;
SELECT staffed IS DISTINCT FROM size = 10, NOT size IS NOT DISTINCT FROM 10 AND id > 1, id = 1 IS DISTINCT FROM staffed FROM shop;
