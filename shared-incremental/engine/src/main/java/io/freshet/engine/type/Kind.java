package io.freshet.engine.type;

/** A family of types. Each says what its values are in a column. */
public enum Kind {
    /** 0 or 1. */
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INTEGER,
    BIGINT,
    /** A double that a float holds exactly. */
    REAL,
    DOUBLE,
    /** The unscaled value: one long up to {@link Type#MAX_SHORT_PRECISION} digits, else 128 bits. */
    DECIMAL,
    /** Valid UTF-8. */
    VARCHAR,
    VARBINARY,
    /** Days since 1970-01-01. */
    DATE,
    /** Microseconds since midnight. */
    TIME,
    /** Microseconds since 1970-01-01 00:00, in no zone. */
    TIMESTAMP,
    /** Microseconds since 1970-01-01 00:00 UTC. */
    TIMESTAMPTZ,
    /** Months, days and microseconds, packed into 128 bits by {@link Interval}. */
    INTERVAL,
    ARRAY,
    /** An array of (key, value) structs. */
    MAP,
    STRUCT,
    /** JSON as canonical text, so that equal values have equal bytes. */
    JSONB
}
