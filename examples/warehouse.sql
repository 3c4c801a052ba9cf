-- A MySQL table in three layers: the history of its changes, its valid rows, and a summary by day.

CREATE SOURCE tickets WITH (
  connector = 'mysql-cdc', hostname = 'localhost', port = '3306',
  username = 'root', password = 'change-me', database.name = 'ferries', table.name = 'tickets');

CREATE SINK ticket_history FROM tickets WITH (
  connector = 'iceberg', type = 'append-only', warehouse.path = 'lake', database.name = 'raw', table.name = 'tickets');

CREATE MATERIALIZED VIEW valid_tickets AS
SELECT id, route, fare, sold FROM tickets WHERE refunded = 0;

CREATE MATERIALIZED VIEW daily_fares WITH (partitioning = 'month(sold)') AS
SELECT sold, route, count(*) AS passengers, sum(fare) AS fares FROM valid_tickets GROUP BY sold, route;
