-- Two PostgreSQL tables, followed through the server's log and joined into an Iceberg table under lake/.

CREATE SOURCE library WITH (
  connector = 'postgres-cdc', hostname = 'localhost', port = '5432',
  username = 'postgres', password = 'change-me', database.name = 'library');

CREATE TABLE branches (*) FROM library TABLE 'public.branches';
CREATE TABLE loans (*) FROM library TABLE 'public.loans';

CREATE MATERIALIZED VIEW on_loan AS
SELECT b.town, count(*) AS books, max(l.days) AS longest
FROM loans l JOIN branches b ON b.id = l.branch
GROUP BY b.town;

CREATE SINK on_loan_table FROM on_loan WITH (
  connector = 'iceberg', type = 'upsert', warehouse.path = 'lake', database.name = 'library', table.name = 'on_loan');
