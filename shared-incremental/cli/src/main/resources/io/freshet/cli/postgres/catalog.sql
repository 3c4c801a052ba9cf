-- As much of PostgreSQL 13's catalog as its clients ask for, over the tables of CatalogRows.
-- A source is a foreign table, and a primary key is an index whose oid follows its table's.

CREATE VIEW pg_namespace AS
SELECT oid, name AS nspname, 10::bigint AS nspowner, NULL::varchar[] AS nspacl FROM _schemas;

CREATE VIEW pg_class AS
SELECT oid, name AS relname, schema_oid AS relnamespace, kind AS relkind, 10::bigint AS relowner,
  0::bigint AS reltype, 0::bigint AS reloftype, 0::bigint AS reltablespace, 0::bigint AS reltoastrelid,
  CASE WHEN kind = 'i' THEN 403 WHEN kind IN ('r', 'm') THEN 2 ELSE 0 END::bigint AS relam,
  0 AS relpages, -1::real AS reltuples, keyed AS relhasindex, false AS relisshared, 'p' AS relpersistence,
  0::smallint AS relchecks, false AS relhasrules, false AS relhastriggers, false AS relhassubclass,
  false AS relrowsecurity, false AS relforcerowsecurity, true AS relispopulated, 'd' AS relreplident,
  false AS relispartition, NULL::varchar[] AS relacl, NULL::varchar[] AS reloptions, NULL::varchar AS relpartbound
FROM (
  SELECT oid, name, schema_oid, kind, key IS NOT NULL AS keyed FROM _relations
  UNION ALL
  SELECT oid + 1, name || '_pkey', schema_oid, 'i', false FROM _relations WHERE key IS NOT NULL) r;

CREATE VIEW pg_attribute AS
SELECT relation AS attrelid, name AS attname, type AS atttypid, length AS attlen, number AS attnum,
  modifier AS atttypmod, required AS attnotnull, false AS atthasdef, false AS attisdropped, '' AS attidentity,
  '' AS attgenerated, 0::bigint AS attcollation, 'p' AS attstorage, -1 AS attstattarget, 0 AS attndims,
  NULL::varchar[] AS attacl, NULL::varchar[] AS attoptions, NULL::varchar[] AS attfdwoptions
FROM _columns;

CREATE VIEW pg_type AS
SELECT oid, name AS typname, 11::bigint AS typnamespace, 10::bigint AS typowner, length AS typlen, 'b' AS typtype,
  CASE WHEN element > 0 THEN 'A' ELSE 'U' END AS typcategory, true AS typisdefined, ',' AS typdelim,
  0::bigint AS typrelid, element AS typelem, array_oid AS typarray,
  CASE WHEN element > 0 THEN 'array_in' ELSE name || 'in' END AS typinput, false AS typnotnull,
  0::bigint AS typbasetype, -1 AS typtypmod, 0::bigint AS typcollation, NULL::varchar AS typdefault, title AS _title
FROM (
  SELECT oid, name, length, 0::bigint AS element, array_oid, title FROM _types
  UNION ALL
  SELECT array_oid, '_' || name, -1::smallint, oid, 0, title FROM _types) t;

CREATE VIEW pg_index AS
SELECT oid + 1 AS indexrelid, oid AS indrelid, cardinality(key)::smallint AS indnatts,
  cardinality(key)::smallint AS indnkeyatts, true AS indisunique, true AS indisprimary, false AS indisclustered,
  true AS indisvalid, false AS indisreplident, key AS indkey, '{}'::smallint[] AS indoption,
  NULL::varchar AS indexprs, NULL::varchar AS indpred
FROM _relations WHERE key IS NOT NULL;

CREATE VIEW pg_constraint AS
SELECT oid + 1 AS oid, name || '_pkey' AS conname, schema_oid AS connamespace, 'p' AS contype, false AS condeferrable,
  false AS condeferred, true AS convalidated, oid AS conrelid, 0::bigint AS contypid, oid + 1 AS conindid,
  0::bigint AS conparentid, 0::bigint AS confrelid, ' ' AS confupdtype, ' ' AS confdeltype, key AS conkey,
  NULL::smallint[] AS confkey
FROM _relations WHERE key IS NOT NULL;

CREATE VIEW pg_database AS
SELECT 1::bigint AS oid, database AS datname, 10::bigint AS datdba, 6 AS encoding, 'C' AS datcollate, 'C' AS datctype,
  false AS datistemplate, true AS datallowconn, NULL::varchar[] AS datacl
FROM _session;

CREATE VIEW pg_roles AS
SELECT 10::bigint AS oid, role AS rolname, true AS rolsuper, true AS rolinherit, false AS rolcreaterole,
  false AS rolcreatedb, true AS rolcanlogin, false AS rolreplication, false AS rolbypassrls, -1 AS rolconnlimit,
  NULL::timestamptz AS rolvaliduntil
FROM _session;
CREATE VIEW pg_user AS SELECT role AS usename, 10::bigint AS usesysid, true AS usesuper FROM _session;
CREATE VIEW pg_settings AS SELECT name, setting FROM _settings;
CREATE VIEW pg_am AS SELECT oid::bigint AS oid, amname FROM (VALUES (2, 'iceberg'), (403, 'btree')) a (oid, amname);

CREATE VIEW pg_tables AS
SELECT r.schema AS schemaname, name AS tablename, role AS tableowner FROM _relations r, _session WHERE kind = 'r';
CREATE VIEW pg_views AS
SELECT r.schema AS schemaname, name AS viewname, role AS viewowner, definition FROM _relations r, _session WHERE kind = 'v';
CREATE VIEW pg_matviews AS
SELECT r.schema AS schemaname, name AS matviewname, role AS matviewowner, true AS ispopulated, definition
FROM _relations r, _session WHERE kind = 'm';

CREATE VIEW pg_foreign_table AS
SELECT oid AS ftrelid, 1::bigint AS ftserver, NULL::varchar[] AS ftoptions FROM _relations WHERE kind = 'f';
CREATE VIEW pg_foreign_server AS SELECT 1::bigint AS oid, 'source' AS srvname;
CREATE VIEW pg_get_keywords AS SELECT * FROM (VALUES ('flush'), ('ilike'), ('limit'), ('offset'), ('returning')) k (word);

-- What Freshet has none of.

CREATE VIEW _none AS SELECT 0::bigint AS oid, '' AS word, false AS flag, 0 AS number WHERE false;
CREATE VIEW pg_attrdef AS SELECT oid, oid AS adrelid, number AS adnum, word AS adbin FROM _none;
CREATE VIEW pg_auth_members AS SELECT oid AS roleid, oid AS member FROM _none;
CREATE VIEW pg_collation AS SELECT oid, word AS collname, oid AS collnamespace FROM _none;
CREATE VIEW pg_depend AS
SELECT oid AS classid, oid AS objid, oid AS refclassid, oid AS refobjid, number AS refobjsubid, word AS deptype FROM _none;
CREATE VIEW pg_description AS SELECT oid AS objoid, oid AS classoid, number AS objsubid, word AS description FROM _none;
CREATE VIEW pg_enum AS SELECT oid, oid AS enumtypid, number AS enumsortorder, word AS enumlabel FROM _none;
CREATE VIEW pg_extension AS SELECT oid, word AS extname, word AS extversion, oid AS extnamespace FROM _none;
CREATE VIEW pg_inherits AS SELECT oid AS inhrelid, oid AS inhparent, number AS inhseqno FROM _none;
CREATE VIEW pg_options_to_table AS SELECT word AS option_name, word AS option_value FROM _none;
CREATE VIEW pg_partition_ancestors AS SELECT oid AS relid FROM _none;
CREATE VIEW pg_policy AS
SELECT oid, word AS polname, oid AS polrelid, word AS polcmd, flag AS polpermissive, ARRAY[oid] AS polroles,
  word AS polqual, word AS polwithcheck
FROM _none;
CREATE VIEW pg_proc AS
SELECT oid, word AS proname, oid AS pronamespace, word AS prokind, oid AS prorettype, ARRAY[oid] AS proargtypes,
  ARRAY[oid] AS proallargtypes, ARRAY[word] AS proargnames, ARRAY[word] AS proargmodes
FROM _none;
CREATE VIEW pg_publication AS SELECT oid, word AS pubname, flag AS puballtables FROM _none;
CREATE VIEW pg_publication_rel AS SELECT oid, oid AS prpubid, oid AS prrelid FROM _none;
CREATE VIEW pg_rewrite AS SELECT oid, word AS rulename, oid AS ev_class, word AS ev_enabled FROM _none;
CREATE VIEW pg_statistic_ext AS
SELECT oid, oid AS stxrelid, word AS stxname, oid AS stxnamespace, number AS stxstattarget, ARRAY[number] AS stxkeys,
  ARRAY[word] AS stxkind
FROM _none;
CREATE VIEW pg_tablespace AS SELECT oid, word AS spcname FROM _none;

-- Unlike PostgreSQL's, these list materialized views, so that dashboards offer them.

CREATE VIEW information_schema.schemata AS
SELECT database AS catalog_name, name AS schema_name, role AS schema_owner FROM _schemas, _session;

CREATE VIEW information_schema.tables AS
SELECT database AS table_catalog, r.schema AS table_schema, name AS table_name,
  CASE kind WHEN 'r' THEN 'BASE TABLE' WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'FOREIGN' END AS table_type,
  CASE kind WHEN 'r' THEN 'YES' ELSE 'NO' END AS is_insertable_into
FROM _relations r, _session;

CREATE VIEW information_schema.views AS
SELECT database AS table_catalog, r.schema AS table_schema, name AS table_name, definition AS view_definition
FROM _relations r, _session WHERE kind = 'v';

CREATE VIEW information_schema.columns AS
SELECT database AS table_catalog, r.schema AS table_schema, r.name AS table_name, c.name AS column_name,
  number::int AS ordinal_position, NULL::varchar AS column_default,
  CASE WHEN required THEN 'NO' ELSE 'YES' END AS is_nullable,
  CASE WHEN typelem > 0 THEN 'ARRAY' ELSE _title END AS data_type, NULL::int AS character_maximum_length,
  CASE WHEN modifier > 0 THEN (modifier - 4) / 65536 END AS numeric_precision,
  CASE WHEN modifier > 0 THEN (modifier - 4) % 65536 END AS numeric_scale,
  'pg_catalog' AS udt_schema, typname AS udt_name
FROM _relations r JOIN _columns c ON c.relation = r.oid JOIN pg_type t ON t.oid = c.type, _session;

CREATE VIEW information_schema.table_constraints AS
SELECT database AS constraint_catalog, r.schema AS constraint_schema, name || '_pkey' AS constraint_name,
  database AS table_catalog, r.schema AS table_schema, name AS table_name, 'PRIMARY KEY' AS constraint_type
FROM _relations r, _session WHERE key IS NOT NULL;

CREATE VIEW information_schema.key_column_usage AS
SELECT database AS constraint_catalog, r.schema AS constraint_schema, r.name || '_pkey' AS constraint_name,
  database AS table_catalog, r.schema AS table_schema, r.name AS table_name, c.name AS column_name,
  array_position(key, number) AS ordinal_position
FROM _relations r JOIN _columns c ON c.relation = r.oid, _session WHERE required;

CREATE FUNCTION version() RETURNS varchar RETURN 'PostgreSQL 13.0 (Freshet)';
CREATE FUNCTION current_database() RETURNS varchar RETURN (SELECT database FROM _session);
CREATE FUNCTION "current_catalog"() RETURNS varchar RETURN current_database();
CREATE FUNCTION "current_schema"() RETURNS varchar RETURN (SELECT schema FROM _session);
CREATE FUNCTION current_schemas(boolean) RETURNS varchar[]
RETURN CASE WHEN $1 THEN ARRAY['pg_catalog', "current_schema"()] ELSE ARRAY["current_schema"()] END;
CREATE FUNCTION "current_user"() RETURNS varchar RETURN (SELECT role FROM _session);
CREATE FUNCTION "session_user"() RETURNS varchar RETURN "current_user"();
CREATE FUNCTION "current_role"() RETURNS varchar RETURN "current_user"();
CREATE FUNCTION "user"() RETURNS varchar RETURN "current_user"();
CREATE FUNCTION pg_get_userbyid(bigint) RETURNS varchar RETURN "current_user"();
CREATE FUNCTION current_setting(varchar) RETURNS varchar RETURN (SELECT setting FROM _settings WHERE name = lower($1));
CREATE FUNCTION pg_encoding_to_char(int) RETURNS varchar RETURN 'UTF8';
CREATE FUNCTION pg_is_in_recovery() RETURNS boolean RETURN false;

CREATE FUNCTION quote_ident(varchar) RETURNS varchar
RETURN CASE WHEN $1 ~ '^[a-z_][a-z0-9_]*$' AND $1 !~ '^(all|analy[sz]e|and|any|array|as|asc|both|case|cast|check|collate|column|constraint|create|cross|current_[a-z]+|default|desc|distinct|do|else|end|except|false|fetch|for|foreign|from|full|grant|group|having|ilike|in|inner|intersect|into|is|join|lateral|leading|left|like|limit|localtime|localtimestamp|natural|not|null|offset|on|only|or|order|outer|primary|references|returning|right|select|session_user|similar|some|table|then|time|timestamp|to|trailing|true|union|unique|user|using|values|when|where|window|with)$'
  THEN $1 ELSE '"' || replace($1, '"', '""') || '"' END;

CREATE FUNCTION parse_ident(varchar) RETURNS varchar[]
RETURN ARRAY(SELECT coalesce(replace(part[1], '""', '"'), lower(part[2]))
  FROM regexp_matches($1, '"((?:[^"]|"")+)"|([^." ]+)', 'g') WITH ORDINALITY p (part, n) ORDER BY n);

CREATE FUNCTION format_type(bigint, int) RETURNS varchar
RETURN (SELECT max(_title) FROM pg_type WHERE oid = $1)
  || CASE WHEN $2 > 0 THEN '(' || ($2 - 4) / 65536 || ',' || ($2 - 4) % 65536 || ')' ELSE '' END
  || CASE WHEN $1 IN (SELECT array_oid FROM _types) THEN '[]' ELSE '' END;

CREATE FUNCTION pg_table_is_visible(bigint) RETURNS boolean RETURN $1 - $1 % 2 IN (SELECT oid FROM _relations WHERE visible);
CREATE FUNCTION pg_type_is_visible(bigint) RETURNS boolean RETURN true;
CREATE FUNCTION pg_function_is_visible(bigint) RETURNS boolean RETURN true;
CREATE FUNCTION pg_relation_is_publishable(bigint) RETURNS boolean RETURN false;
CREATE FUNCTION has_schema_privilege(varchar, varchar) RETURNS boolean RETURN true;

CREATE FUNCTION pg_get_viewdef(bigint) RETURNS varchar RETURN (SELECT max(definition) FROM _relations WHERE oid = $1);
CREATE FUNCTION pg_get_viewdef(bigint, boolean) RETURNS varchar RETURN pg_get_viewdef($1);
CREATE FUNCTION _key_names(bigint) RETURNS varchar RETURN (SELECT max(key_names) FROM _relations WHERE oid + 1 = $1);
CREATE FUNCTION pg_get_constraintdef(bigint) RETURNS varchar RETURN 'PRIMARY KEY (' || _key_names($1) || ')';
CREATE FUNCTION pg_get_constraintdef(bigint, boolean) RETURNS varchar RETURN pg_get_constraintdef($1);
CREATE FUNCTION pg_get_indexdef(bigint, int, boolean) RETURNS varchar
RETURN CASE WHEN $2 = 0 THEN 'CREATE UNIQUE INDEX USING btree (' || _key_names($1) || ')'
  ELSE split_part(_key_names($1), ', ', $2) END;

CREATE FUNCTION pg_get_expr(varchar, bigint) RETURNS varchar RETURN $1;
CREATE FUNCTION pg_get_expr(varchar, bigint, boolean) RETURNS varchar RETURN $1;
CREATE FUNCTION pg_get_ruledef(bigint, boolean) RETURNS varchar RETURN NULL;
CREATE FUNCTION pg_get_function_result(bigint) RETURNS varchar RETURN NULL;
CREATE FUNCTION pg_get_function_arguments(bigint) RETURNS varchar RETURN NULL;
CREATE FUNCTION obj_description(bigint, varchar) RETURNS varchar RETURN NULL;
CREATE FUNCTION col_description(bigint, int) RETURNS varchar RETURN NULL;
CREATE FUNCTION pg_table_size(bigint) RETURNS bigint RETURN NULL;
CREATE FUNCTION pg_size_pretty(bigint) RETURNS varchar RETURN $1 || ' bytes';

-- CatalogSyntax turns a cast of a string to regclass into to_regclass, and one of a column into regclass.

CREATE FUNCTION to_regclass(varchar) RETURNS bigint
RETURN (SELECT max(oid) FROM _relations
  WHERE replace($1, '"', '') IN (oid::varchar, schema || '.' || name, CASE WHEN visible THEN name ELSE '' END));
CREATE FUNCTION regclass(bigint) RETURNS varchar
RETURN (SELECT max(CASE WHEN visible THEN name ELSE schema || '.' || name END) FROM _relations WHERE oid = $1);
CREATE FUNCTION to_regtype(varchar) RETURNS bigint RETURN (SELECT min(oid) FROM _types WHERE $1 IN (name, title));
CREATE FUNCTION regtype(bigint) RETURNS varchar RETURN format_type($1, -1);
CREATE FUNCTION to_regnamespace(varchar) RETURNS bigint RETURN (SELECT max(oid) FROM _schemas WHERE name = $1);
CREATE FUNCTION regnamespace(bigint) RETURNS varchar RETURN (SELECT max(name) FROM _schemas WHERE oid = $1);
CREATE FUNCTION to_regproc(varchar) RETURNS varchar RETURN replace($1, 'pg_catalog.', '');

CREATE FUNCTION _pg_expandarray(smallint[]) RETURNS STRUCT<x smallint, n int>[]
RETURN ARRAY(SELECT ROW(x, n::int) FROM unnest($1) WITH ORDINALITY u (x, n) ORDER BY n);
