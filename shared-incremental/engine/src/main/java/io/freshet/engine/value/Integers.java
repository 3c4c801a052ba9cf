package io.freshet.engine.value;

import io.freshet.engine.type.Type;

/** The ranges of the integer types, which all travel as longs. */
public final class Integers {
    private Integers() {}

    public static int bits(Type type) {
        return switch (type.kind()) {
            case TINYINT -> Byte.SIZE;
            case SMALLINT -> Short.SIZE;
            case INTEGER -> Integer.SIZE;
            case BIGINT -> Long.SIZE;
            default -> throw new IllegalArgumentException("Not an integer type: " + type);
        };
    }

    public static boolean fits(long value, int bits) {
        return value >> (bits - 1) == value >> 63;
    }

    /** The narrowest decimal type that holds every value of an integer type. A decimal type is returned as it is. */
    public static Type asDecimal(Type type) {
        return switch (type.kind()) {
            case TINYINT -> Type.decimal(3, 0);
            case SMALLINT -> Type.decimal(5, 0);
            case INTEGER -> Type.decimal(10, 0);
            case BIGINT -> Type.decimal(19, 0);
            case DECIMAL -> type;
            default -> throw new IllegalArgumentException("Not an exact numeric type: " + type);
        };
    }
}
