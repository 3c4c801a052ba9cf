package io.freshet.sql;

/** Whose SQL a query is written in, which decides its syntax, its types and what its functions give. */
public enum Dialect {
    POSTGRES,
    TRINO,
    /** Spark with {@code spark.sql.ansi.enabled} off, as 3.5 has it by default. */
    SPARK,
    /** Spark with {@code spark.sql.ansi.enabled} on, as 4 has it by default. */
    SPARK_ANSI;

    public boolean isSpark() {
        return this == SPARK || this == SPARK_ANSI;
    }
}
