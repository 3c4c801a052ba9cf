-- Four streams, joined into one row for each depot. Any of them may arrive first, and none needs a watermark.
-- For Kafka, write WITH (connector = 'kafka', topic = '…', properties.bootstrap.server = '…') instead.

CREATE SOURCE vans (van INT, depot VARCHAR)
WITH (connector = 'file', path = 'data/vans.jsonl') FORMAT PLAIN ENCODE JSON;

CREATE SOURCE parcels (parcel INT, van INT, kilos DECIMAL(5, 1))
WITH (connector = 'file', path = 'data/parcels.jsonl') FORMAT PLAIN ENCODE JSON;

CREATE SOURCE scans (parcel INT, result VARCHAR)
WITH (connector = 'file', path = 'data/scans.jsonl') FORMAT PLAIN ENCODE JSON;

CREATE SOURCE charges (van INT, kwh INT)
WITH (connector = 'file', path = 'data/charges.jsonl') FORMAT PLAIN ENCODE JSON;

CREATE MATERIALIZED VIEW loads AS
SELECT p.van, count(*) AS parcels, sum(p.kilos) AS kilos
FROM parcels p
WHERE NOT EXISTS (SELECT 1 FROM scans s WHERE s.parcel = p.parcel AND s.result = 'delivered')
GROUP BY p.van;

CREATE MATERIALIZED VIEW depots AS
SELECT v.depot, sum(l.parcels) AS undelivered, sum(l.kilos) AS kilos, sum(c.kwh) AS kwh
FROM vans v
LEFT JOIN loads l ON l.van = v.van
LEFT JOIN (SELECT van, sum(kwh) AS kwh FROM charges GROUP BY van) c ON c.van = v.van
GROUP BY v.depot;
