-- Each query is maintained as a view while a, b and c change, and must give DuckDB's rows after every step.

-- EXISTS
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k);
SELECT * FROM a WHERE NOT EXISTS (SELECT * FROM b WHERE b.k = a.k AND y > 2);
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE y > 4) AND NOT EXISTS (SELECT 1 FROM c WHERE c.x = 0);
SELECT k, EXISTS (SELECT 1 FROM b WHERE b.k = a.k + 1) AS e FROM a;
SELECT * FROM a WHERE x = 1 OR EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.y <> a.x);
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE y < x);
SELECT * FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND x <= y);
SELECT * FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE y BETWEEN a.k AND a.x);
SELECT * FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE a.x > 2 AND b.k = a.k);
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k IS NOT DISTINCT FROM a.k);
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k OR a.x IS NULL);
SELECT * FROM a WHERE EXISTS (SELECT count(*) FROM b WHERE b.k = a.k);
SELECT * FROM a WHERE EXISTS (SELECT count(*) FROM b WHERE b.k = a.k HAVING count(*) < a.x);
SELECT * FROM a WHERE EXISTS (SELECT y FROM b WHERE b.k = a.k GROUP BY y HAVING count(*) > 1);
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b JOIN c ON c.k = b.k AND c.x = a.x WHERE b.y = a.k);
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND NOT EXISTS (SELECT 1 FROM c WHERE c.k = b.y AND c.x = a.x));
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE y = a.k INTERSECT SELECT 1 FROM c WHERE c.x = a.x);
SELECT * FROM a WHERE EXISTS (SELECT 1 WHERE a.k > 2);
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k LIMIT 1 OFFSET 1);

-- IN, ANY and ALL
SELECT * FROM a WHERE k IN (SELECT k FROM b);
SELECT * FROM a WHERE k NOT IN (SELECT k FROM b WHERE y > 2);
SELECT k, k IN (SELECT k FROM b WHERE y > 3) AS i, x NOT IN (SELECT y FROM b WHERE b.k = a.k) AS n FROM a;
SELECT k, x, x > ANY (SELECT y FROM b WHERE k = 1) AS s, x >= ALL (SELECT y FROM b WHERE k = 2) AS t FROM a;
SELECT k, x, x = ALL (SELECT y FROM b WHERE b.k = a.k) AS s, x <> ANY (SELECT y FROM b WHERE b.k = a.k) AS t FROM a;
SELECT * FROM a WHERE x < ALL (SELECT y FROM b WHERE b.k > a.k);
SELECT * FROM a WHERE (k, x) IN (SELECT k, x FROM c);
SELECT 1 IN (SELECT y FROM b) AS i, NULL IN (SELECT y FROM b WHERE k = 1) AS n, 2 NOT IN (SELECT NULL::INT FROM c WHERE k = 1) AS u;
SELECT * FROM a WHERE x IN (SELECT count(*) FROM b WHERE b.k = a.k);
SELECT * FROM a WHERE x IN (SELECT y + a.k FROM b);
SELECT * FROM a WHERE (k IN (SELECT k FROM b)) IS NULL;
SELECT * FROM a WHERE (SELECT max(y) FROM b WHERE b.k = a.k) IN (SELECT x FROM c);
SELECT * FROM a WHERE k = ANY (ARRAY[1, x]) OR k > ALL (ARRAY[2, 3]);

-- Scalar subqueries
SELECT * FROM a WHERE x > (SELECT avg(y) FROM b);
SELECT * FROM a WHERE x BETWEEN (SELECT min(y) + 1 FROM b) AND (SELECT max(k) FROM c);
SELECT * FROM a WHERE x = (SELECT max(y) FROM b);
SELECT k FROM a, (SELECT max(y) AS most FROM b) m WHERE most > x * 2;
SELECT k, (SELECT count(*) FROM b WHERE b.k = a.k) AS n, (SELECT sum(y) FROM b WHERE b.k = a.k) AS s FROM a;
SELECT * FROM a WHERE (SELECT count(y) FROM b WHERE b.k = a.k) = 0;
SELECT k, (SELECT coalesce(max(y), -1) + a.x FROM b WHERE b.k < a.k) AS v FROM a;
SELECT k, (SELECT count(*) FROM b WHERE b.k = a.k HAVING count(*) <> 1) AS v FROM a;
SELECT k, (SELECT sum(y * a.x) FROM b WHERE b.k = a.k GROUP BY b.k) AS v FROM a;
SELECT k, (SELECT y FROM b WHERE b.k = a.k ORDER BY y DESC NULLS LAST LIMIT 1) AS v FROM a;
SELECT k, (SELECT DISTINCT b.k FROM b WHERE b.k = a.x) AS v, (SELECT k + x) AS w FROM a;
SELECT k, (SELECT max(n) FROM (SELECT count(*) AS n FROM b WHERE b.k = a.k UNION ALL SELECT 1 FROM c WHERE c.x = a.x) t) AS v FROM a;
SELECT k, (SELECT count(c.k) FROM b LEFT JOIN c ON c.k = b.k AND c.x = a.x WHERE b.y = a.k) AS v FROM a
  => SELECT k, (SELECT count(*) FROM b, c WHERE c.k = b.k AND c.x = a.x AND b.y = a.k) FROM a;
SELECT k, (SELECT count(*) FROM (SELECT * FROM b WHERE y = a.k) s FULL JOIN (SELECT * FROM c WHERE c.x = a.x) t ON s.k = t.k) AS v FROM a
  => SELECT k, (SELECT count(*) FROM b, c WHERE y = a.k AND c.x = a.x AND b.k = c.k)
       + (SELECT count(*) FROM b WHERE y = a.k AND NOT EXISTS (SELECT 1 FROM c WHERE c.x = a.x AND b.k = c.k))
       + (SELECT count(*) FROM c WHERE c.x = a.x AND NOT EXISTS (SELECT 1 FROM b WHERE y = a.k AND b.k = c.k)) FROM a;
SELECT k, (SELECT count(*) FROM (SELECT * FROM b WHERE y = a.k) s RIGHT JOIN c ON s.k = c.k) AS v FROM a
  => SELECT k, (SELECT count(*) FROM b, c WHERE y = a.k AND b.k = c.k)
       + (SELECT count(*) FROM c WHERE NOT EXISTS (SELECT 1 FROM b WHERE y = a.k AND b.k = c.k)) FROM a;
SELECT k, (WITH t AS (SELECT y FROM b WHERE b.k = a.k) SELECT sum(y) FROM t WHERE y >= (SELECT avg(y) FROM t)) AS v FROM a;
SELECT k, sum(x) AS s FROM a GROUP BY k HAVING sum(x) > (SELECT min(y) FROM b WHERE b.k = a.k);
SELECT k, (SELECT count(*) FROM b WHERE y = max(a.x)) AS n FROM a GROUP BY k;
SELECT sum((SELECT max(y) FROM b WHERE b.k = a.k)) AS s, count(*) FILTER (WHERE k IN (SELECT k FROM c)) AS n FROM a;
SELECT (SELECT max(y) FROM b WHERE b.k = a.k) AS m, count(*) AS n FROM a GROUP BY 1;
SELECT * FROM (VALUES ((SELECT max(y) FROM b)), (7)) t (v);

-- In ON, and LATERAL
SELECT a.k, y FROM a JOIN b ON a.k = b.k AND y IN (SELECT x FROM c WHERE c.k = a.x);
SELECT a.k, y FROM a LEFT JOIN b ON a.k = b.k AND y > (SELECT min(x) FROM c);
SELECT a.k, t.* FROM a, LATERAL (SELECT y, y + x AS s FROM b WHERE b.k = a.k) t;
SELECT a.k, t.* FROM a LEFT JOIN LATERAL (SELECT y, 1 AS one FROM b WHERE b.k = a.k ORDER BY y LIMIT 2) t ON true;
SELECT a.k, t.* FROM a, LATERAL (SELECT count(*) AS n, min(y) AS m FROM b WHERE b.k <= a.k) t;
SELECT a.k, t.* FROM a, LATERAL (SELECT y, rank() OVER (ORDER BY y) AS r FROM b WHERE b.k = a.k) t;
SELECT a.k, t.* FROM a, b JOIN LATERAL (SELECT x + y AS s) t ON s > 5 WHERE a.k = b.k;
SELECT a.k, y FROM a JOIN b ON a.k IS NOT DISTINCT FROM b.k;
SELECT a.k, z FROM a FULL JOIN c ON a.k IS NOT DISTINCT FROM c.k AND a.x = c.x;

-- Top-N
SELECT * FROM a ORDER BY x DESC, k LIMIT 3;
SELECT k FROM (SELECT * FROM a ORDER BY x NULLS FIRST, k LIMIT 4 OFFSET 2) t WHERE k > 1;
(SELECT k FROM a ORDER BY k OFFSET 3) UNION ALL (SELECT x FROM c ORDER BY x FETCH FIRST ROW ONLY);
SELECT DISTINCT ON (k) k, x FROM a ORDER BY k, x DESC;
SELECT DISTINCT ON (k % 2) x FROM a ORDER BY k % 2, x, k;
SELECT k, x FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY x) AS n FROM a) t WHERE n <= 2;
SELECT * FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY x DESC) AS n FROM a) t WHERE n > 1 AND 4 > n AND x > 0;
SELECT * FROM (SELECT *, dense_rank() OVER (ORDER BY x) AS n FROM a) t WHERE n = 2;
SELECT * FROM (SELECT *, rank() OVER (ORDER BY x) AS n FROM a) t WHERE n < 0;

-- Window functions
SELECT k, x, sum(x) OVER w AS s, count(*) OVER (w ROWS 1 PRECEDING) AS n, avg(x) OVER () AS m FROM a WINDOW w AS (PARTITION BY k ORDER BY x);
SELECT k, x, lag(x, 2, -1) OVER (ORDER BY k, x) AS l, lead(k) OVER (ORDER BY k, x) AS m, ntile(3) OVER (ORDER BY k, x) AS n FROM a;
SELECT k, x, first_value(x IGNORE NULLS) OVER (ORDER BY k, x ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS f FROM a;
SELECT k, max(x) FILTER (WHERE x < 4) OVER (ORDER BY k RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) AS m FROM a;
SELECT k, sum(sum(x)) OVER (ORDER BY k) AS s, cume_dist() OVER (ORDER BY count(*)) AS d FROM a GROUP BY k;
SELECT k FROM (SELECT k, sum(x) OVER (PARTITION BY k) AS s, rank() OVER (ORDER BY x) AS r FROM a) t WHERE s > 3;

-- Grouping sets
SELECT k, x, count(*) AS n, grouping(k, x) AS g FROM a GROUP BY ROLLUP (k, x);
SELECT k, z, sum(k) AS s, count(DISTINCT x) AS d FROM c WHERE x > 3 GROUP BY CUBE (k, z) HAVING grouping(z) = 1 OR k > 1;
SELECT k, x + 1 AS v, max(z) FILTER (WHERE k > 1) AS m FROM c GROUP BY k, GROUPING SETS ((x + 1), (), ROLLUP ((x + 1, z)));
SELECT count(*) AS n FROM nothing GROUP BY GROUPING SETS ((), (k), ());

-- Set operations, set-returning functions, aliases and order within aggregates
SELECT k FROM a INTERSECT ALL SELECT k FROM b;
SELECT k, x FROM a EXCEPT ALL SELECT k, x FROM c;
SELECT k, v FROM a, unnest(ARRAY[k, x]) AS t (v);
SELECT k, v FROM a, LATERAL generate_series(k, x) AS t (v);
SELECT k, v FROM a LEFT JOIN generate_series(k, x, 2) AS t (v) ON true;
SELECT k, unnest(ARRAY[k, x]) + 1 AS v, unnest(ARRAY[7]) AS w FROM a;
SELECT * FROM a WHERE x IN (SELECT v FROM generate_series(1, a.k) t (v));
SELECT k + 1 AS j, j * 2 AS twice FROM a;
SELECT k, sum(x) AS s, count(*) AS n, s + n AS total FROM a GROUP BY k HAVING n > 1;
SELECT k, string_agg(z, ',' ORDER BY x DESC, z) AS s FROM c GROUP BY k;

-- What DuckDB spells otherwise
SELECT k FROM a ORDER BY x FETCH FIRST 2 ROWS WITH TIES
  => SELECT k FROM a QUALIFY rank() OVER (ORDER BY x) <= 2;
SELECT k, x, (k, x) NOT IN (SELECT k, y FROM b) AS n FROM a
  => SELECT k, x, CASE WHEN EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND y = x) THEN false
       WHEN NOT EXISTS (SELECT 1 FROM b WHERE (b.k = a.k AND y = x) IS NULL) THEN true END FROM a;
SELECT a.k, y FROM a LEFT JOIN b ON a.k = b.k AND EXISTS (SELECT 1 FROM c WHERE c.k = a.x AND c.x < y)
  => SELECT a.k, y FROM a LEFT JOIN LATERAL (SELECT y FROM b WHERE a.k = b.k AND EXISTS (SELECT 1 FROM c WHERE c.k = a.x AND c.x < y)) t ON true;
SELECT a.k, y FROM b RIGHT JOIN a ON a.k = b.k AND y IN (SELECT x FROM c WHERE c.k = a.x)
  => SELECT a.k, y FROM a LEFT JOIN LATERAL (SELECT y FROM b WHERE a.k = b.k AND y IN (SELECT x FROM c WHERE c.k = a.x)) t ON true;
SELECT a.k, y FROM a FULL JOIN b ON a.k = b.k AND x IN (SELECT k FROM c) AND y NOT IN (SELECT x FROM c WHERE x > 3)
  => SELECT s.k, y FROM (SELECT CASE WHEN x IN (SELECT k FROM c) THEN k END AS j, k FROM a) s
       FULL JOIN (SELECT CASE WHEN y NOT IN (SELECT x FROM c WHERE x > 3) THEN k END AS j, y FROM b) t ON s.j = t.j;
SELECT a.k, y FROM a LEFT JOIN LATERAL (SELECT y FROM b WHERE b.k = a.k) t ON y > x
  => SELECT a.k, y FROM a LEFT JOIN b ON b.k = a.k AND y > x;
SELECT k, t.* FROM a CROSS JOIN unnest(ARRAY[k, x], ARRAY[7]) WITH ORDINALITY AS t (v, w, n)
  => SELECT k, k, 7, 1 FROM a UNION ALL SELECT k, x, NULL, 2 FROM a;
SELECT k, generate_series(1, k % 3) AS g, count(*) AS n FROM a GROUP BY 1, 2
  => SELECT k, g, count(*) FROM a, generate_series(1, k % 3) t (g) GROUP BY 1, 2;
SELECT k, x < ANY (ARRAY(SELECT y FROM b WHERE b.k = a.k ORDER BY y)) AS s FROM a
  => SELECT k, x < ANY (SELECT y FROM b WHERE b.k = a.k) FROM a;
SELECT s.id, town, sum(x) AS t FROM shop s JOIN a ON k = s.id GROUP BY s.id HAVING size > 0
  => SELECT s.id, town, sum(x) FROM shop s JOIN a ON k = s.id WHERE size > 0 GROUP BY 1, 2;
SPARK: SELECT * FROM a LEFT SEMI JOIN b ON a.k = b.k AND y > x
  => SELECT * FROM a SEMI JOIN b ON a.k = b.k AND y > x;
SPARK: SELECT * FROM a ANTI JOIN c USING (k)
  => SELECT * FROM a ANTI JOIN c USING (k);
SPARK: SELECT k, p, v FROM a LATERAL VIEW posexplode(array(k, x)) t AS p, v WHERE v > 0
  => SELECT k, 0, k FROM a WHERE k > 0 UNION ALL SELECT k, 1, x FROM a WHERE x > 0;
SPARK: SELECT k, col FROM a LATERAL VIEW OUTER explode(CASE WHEN k > 2 THEN array(x) END) t
  => SELECT k, CASE WHEN k > 2 THEN x END FROM a;
SPARK: SELECT explode(array(k, 9)) FROM a
  => SELECT unnest([k, 9]) FROM a;
SPARK: SELECT * FROM (SELECT k, x, rank() OVER (PARTITION BY k ORDER BY x) AS r FROM a) WHERE r < 3
  => SELECT k, x, rank() OVER (PARTITION BY k ORDER BY x NULLS FIRST) AS r FROM a QUALIFY r < 3;
SPARK: SELECT k, x, grouping_id() AS g, grouping(k) AS h FROM a GROUP BY CUBE (k, x)
  => SELECT k, x, grouping(k, x), grouping(k) FROM a GROUP BY CUBE (k, x);
TRINO: SELECT k, sum(x) OVER (PARTITION BY k) AS s, (SELECT avg(y) FROM b WHERE b.k = a.k) AS m FROM a WHERE x NOT IN (SELECT k FROM c WHERE k > 3);
TRINO: SELECT k, v FROM a CROSS JOIN UNNEST(ARRAY[k, x]) AS t (v);

-- Rewrites of joins
SELECT * FROM a WHERE k IN (SELECT id FROM shop WHERE size > 0) AND NOT EXISTS (SELECT 1 FROM shop WHERE id = a.x AND staffed);
SELECT a.k, y, z FROM a, b, c WHERE a.k = b.k AND a.k = c.k AND c.x = a.x;
SELECT a.k, y FROM a LEFT JOIN b ON a.k = b.k AND (x = 1 AND y > 2 OR x > 2 AND y = 1) WHERE x = 1 AND y IS NULL OR x > 2 AND y > 0;

-- A row compared with a subquery, and EXISTS without a select list
SELECT k, (k, x) = (SELECT min(b.k), max(y) FROM b WHERE b.k >= a.k) AS e FROM a WHERE EXISTS (SELECT FROM c WHERE c.k <> a.k)
  => SELECT k, k = (SELECT min(b.k) FROM b WHERE b.k >= a.k) AND x = (SELECT max(y) FROM b WHERE b.k >= a.k) FROM a
       WHERE EXISTS (SELECT 1 FROM c WHERE c.k <> a.k);

-- CORRESPONDING
TABLE c UNION ALL TABLE c UNION ALL CORRESPONDING SELECT x, 1 AS other, k FROM a UNION ALL TABLE b
  => SELECT k, x FROM c UNION ALL SELECT k, x FROM c UNION ALL SELECT k, x FROM a UNION ALL SELECT * FROM b;
TABLE b UNION TABLE a INTERSECT CORRESPONDING BY (x, k) TABLE c
  => SELECT * FROM b UNION (SELECT x, k FROM a INTERSECT SELECT x, k FROM c);

-- Costly calls that are repeated, some of which fail on rows that do not reach them
SELECT k, md5(z) AS h, upper(md5(z)) AS u FROM c WHERE x > 0 AND (md5(z) > '8' OR k = 1) AND upper(md5(z)) <> 'A';
SELECT md5(CAST(60 / x AS VARCHAR)) AS h FROM c WHERE x > 0 AND x < 4 AND md5(CAST(60 / x AS VARCHAR)) > '2'
  => SELECT md5(CAST(60 // x AS VARCHAR)) FROM c WHERE CASE WHEN x > 0 AND x < 4 THEN md5(CAST(60 // x AS VARCHAR)) > '2' END;
