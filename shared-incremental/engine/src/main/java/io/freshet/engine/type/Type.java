package io.freshet.engine.type;

import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A SQL type.
 *
 * @param precision a decimal's digits; 0 for every other kind
 * @param fields a struct's members, an array's one element, or a map's one (key, value) entry
 */
public record Type(Kind kind, int precision, int scale, List<Field> fields) implements Serializable {
    public static final int MAX_PRECISION = 38;
    public static final int MAX_SHORT_PRECISION = 18;

    public static final Type BOOLEAN = simple(Kind.BOOLEAN);
    public static final Type TINYINT = simple(Kind.TINYINT);
    public static final Type SMALLINT = simple(Kind.SMALLINT);
    public static final Type INTEGER = simple(Kind.INTEGER);
    public static final Type BIGINT = simple(Kind.BIGINT);
    public static final Type REAL = simple(Kind.REAL);
    public static final Type DOUBLE = simple(Kind.DOUBLE);
    public static final Type VARCHAR = simple(Kind.VARCHAR);
    public static final Type VARBINARY = simple(Kind.VARBINARY);
    public static final Type JSONB = simple(Kind.JSONB);
    public static final Type DATE = simple(Kind.DATE);
    public static final Type TIME = simple(Kind.TIME);
    public static final Type TIMESTAMP = simple(Kind.TIMESTAMP);
    public static final Type TIMESTAMPTZ = simple(Kind.TIMESTAMPTZ);
    public static final Type INTERVAL = simple(Kind.INTERVAL);

    public Type {
        fields = List.copyOf(fields);
        if (kind == Kind.DECIMAL && (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "DECIMAL(%d,%d) is not a type: the precision is 1 to %d, and the scale 0 to the precision"
                            .formatted(precision, scale, MAX_PRECISION));
        }
    }

    private static Type simple(Kind kind) {
        return new Type(kind, 0, 0, List.of());
    }

    public static Type decimal(int precision, int scale) {
        return new Type(Kind.DECIMAL, precision, scale, List.of());
    }

    public static Type array(Type element) {
        return new Type(Kind.ARRAY, 0, 0, List.of(new Field("element", element)));
    }

    public static Type map(Type key, Type value) {
        Type entry = struct(List.of(new Field("key", key), new Field("value", value)));
        return new Type(Kind.MAP, 0, 0, List.of(new Field("entry", entry)));
    }

    public static Type struct(List<Field> fields) {
        return new Type(Kind.STRUCT, 0, 0, fields);
    }

    /** An array's element, or a map's (key, value) struct. */
    public Type element() {
        checkState(layout() == Layout.ARRAY, "%s has no elements", this);
        return fields.get(0).type();
    }

    public List<Type> fieldTypes() {
        return fields.stream().map(Field::type).toList();
    }

    public Layout layout() {
        return switch (kind) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Layout.LONG;
            case REAL, DOUBLE -> Layout.DOUBLE;
            case DECIMAL -> precision <= MAX_SHORT_PRECISION ? Layout.LONG : Layout.WIDE;
            case INTERVAL -> Layout.WIDE;
            case VARCHAR, VARBINARY, JSONB -> Layout.BYTES;
            case ARRAY, MAP -> Layout.ARRAY;
            case STRUCT -> Layout.STRUCT;
        };
    }

    public boolean isInteger() {
        return kind == Kind.TINYINT || kind == Kind.SMALLINT || kind == Kind.INTEGER || kind == Kind.BIGINT;
    }

    public boolean isFloating() {
        return layout() == Layout.DOUBLE;
    }

    public boolean isNumeric() {
        return isInteger() || isFloating() || kind == Kind.DECIMAL;
    }

    /** The type as the shell spells it. */
    @Override
    public String toString() {
        return switch (kind) {
            case DECIMAL -> "DECIMAL(" + precision + "," + scale + ")";
            case DOUBLE -> "DOUBLE PRECISION";
            case VARBINARY -> "BYTEA";
            case ARRAY -> element() + "[]";
            case MAP ->
                element().fieldTypes().stream().map(Type::toString).collect(Collectors.joining(", ", "MAP(", ")"));
            case STRUCT ->
                fields.stream()
                        .map(field -> field.name() + " " + field.type())
                        .collect(Collectors.joining(", ", "STRUCT<", ">"));
            default -> kind.name();
        };
    }
}
