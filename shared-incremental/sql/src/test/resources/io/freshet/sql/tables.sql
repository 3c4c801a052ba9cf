CREATE TABLE shop (id INT PRIMARY KEY, town VARCHAR, size SMALLINT, opened DATE, staffed BOOLEAN);
CREATE TABLE sale (id BIGINT, shop INT, item VARCHAR, price DECIMAL(10,2), weight DOUBLE PRECISION, sold TIMESTAMP);
CREATE TABLE a (k INT, x INT);
CREATE TABLE b (k BIGINT, y INT);
CREATE TABLE c (k INT, x INT, z VARCHAR);
CREATE TABLE nothing (k INT, w INT);

INSERT INTO shop VALUES
  (1, 'Bern', 10, '2020-02-29', true), (2, 'Bern', NULL, '2021-12-31', false), (3, 'Zürich', 30, NULL, NULL),
  (4, NULL, 10, '2019-01-01', true), (5, ' basel ', -5, '2024-06-15', false);
INSERT INTO sale VALUES
  (1, 1, 'tea', 3.50, 0.25, '2025-01-01 10:00:00'), (2, 1, 'tea', 3.50, 0.25, '2025-01-01 10:30:00'),
  (3, 1, 'Cake', 12, 1.5, '2025-01-31 23:59:59'), (4, 2, '100%_jam', 0.99, NULL, '2025-02-01 00:00:00'),
  (5, 3, NULL, NULL, 2, NULL), (6, NULL, 'tea', -1.25, -0.5, '2025-03-10 08:15:00'),
  (7, 9, 'cake', 7.05, 1e3, '2024-12-31 12:00:00');
INSERT INTO a VALUES (1, 10), (1, 10), (2, 20), (3, NULL), (NULL, 40), (5, 0);
INSERT INTO b VALUES (1, 5), (2, 25), (2, 15), (4, 1), (NULL, 2);
INSERT INTO c VALUES (1, 10, 'p'), (3, 30, 'q'), (4, NULL, 'r'), (6, 60, NULL), (NULL, 40, 's');
