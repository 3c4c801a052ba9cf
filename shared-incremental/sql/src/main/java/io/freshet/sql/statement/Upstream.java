package io.freshet.sql.statement;

/** {@code FROM source TABLE 'table'}: the table of a database that a table follows. */
public record Upstream(Name source, String table) {}
