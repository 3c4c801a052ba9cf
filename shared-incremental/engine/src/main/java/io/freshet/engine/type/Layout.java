package io.freshet.engine.type;

/** Which class of column holds a type's values. */
public enum Layout {
    LONG,
    DOUBLE,
    WIDE,
    BYTES,
    ARRAY,
    STRUCT
}
