-- One source, read once, feeds three Iceberg tables under lake/. They commit the same epochs.

CREATE SOURCE payments (card INT, shop VARCHAR, amount DECIMAL(8, 2), declined BOOLEAN, paid_at TIMESTAMPTZ)
WITH (connector = 'file', path = 'data/payments.jsonl') FORMAT PLAIN ENCODE JSON;

CREATE MATERIALIZED VIEW takings AS
SELECT shop, count(*) AS payments, sum(amount) AS total FROM payments WHERE NOT declined GROUP BY shop;

CREATE MATERIALIZED VIEW doubtful_cards AS
SELECT card, window_start, count(*) AS refusals
FROM TUMBLE(payments, paid_at, INTERVAL '5 minutes')
WHERE declined
GROUP BY card, window_start
HAVING count(*) >= 3;

CREATE CONNECTION lake WITH (type = 'iceberg', warehouse.path = 'lake');

CREATE SINK archive FROM payments WITH (
  connector = 'iceberg', connection = lake, type = 'append-only',
  database.name = 'cards', table.name = 'archive', partition_by = 'day(paid_at)');

CREATE SINK takings_table FROM takings WITH (
  connector = 'iceberg', connection = lake, type = 'upsert', database.name = 'cards', table.name = 'takings');

CREATE SINK doubtful_table FROM doubtful_cards WITH (
  connector = 'iceberg', connection = lake, type = 'upsert', database.name = 'cards', table.name = 'doubtful');
