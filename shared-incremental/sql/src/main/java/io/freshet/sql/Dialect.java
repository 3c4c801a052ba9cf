package io.freshet.sql;

/** Whose SQL a query is written in, which decides its syntax, its types and what its functions give. */
public enum Dialect {
    POSTGRES,
    TRINO,
    SPARK
}
