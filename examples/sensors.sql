-- A view over an Iceberg table that another program writes, and a subscription to the view's changes. To read them:
--   DECLARE reader SUBSCRIPTION CURSOR FOR room_changes FULL;
--   FETCH 10 FROM reader;

CREATE SOURCE readings
WITH (connector = 'iceberg', warehouse.path = 'lake', database.name = 'public', table.name = 'readings');

CREATE MATERIALIZED VIEW rooms AS
SELECT room, count(*) AS readings, min(celsius) AS coldest, max(celsius) AS warmest FROM readings GROUP BY room;

CREATE SUBSCRIPTION room_changes FROM rooms WITH (retention = '1h');
