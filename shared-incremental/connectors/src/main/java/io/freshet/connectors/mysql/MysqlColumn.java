package io.freshet.connectors.mysql;

import io.freshet.engine.type.Type;
import java.util.List;

/**
 * A column, with all that is needed to read its values from the log.
 *
 * @param name in lower case, as MySQL ignores case there
 * @param size an integer's bytes, a decimal's digits, or the length of a BIT or a padded string
 * @param scale the digits after the point, of a decimal or of seconds
 * @param labels the members of an ENUM or a SET
 * @param spelling the type, for messages
 * @param filled whether adding it gives the existing rows a value
 */
record MysqlColumn(
        String name,
        Storage storage,
        int size,
        int scale,
        boolean unsigned,
        String charset,
        List<String> labels,
        String spelling,
        boolean filled) {
    MysqlColumn named(String newName) {
        return new MysqlColumn(newName, storage, size, scale, unsigned, charset, labels, spelling, filled);
    }

    MysqlColumn asFilled() {
        return new MysqlColumn(name, storage, size, scale, unsigned, charset, labels, spelling, true);
    }

    MysqlColumn convertedTo(String newCharset) {
        return charset.equals(Charsets.BINARY)
                ? this
                : new MysqlColumn(name, storage, size, scale, unsigned, newCharset, labels, spelling, filled);
    }

    /** Whether the same bytes mean the same value in both. */
    boolean readsLike(MysqlColumn other) {
        return name.equals(other.name)
                && storage == other.storage
                && size == other.size
                && scale == other.scale
                && unsigned == other.unsigned
                && charset.equals(other.charset)
                && labels.equals(other.labels);
    }

    /** Whether values stay as they are when the column becomes this one, of the same {@link #type}. */
    boolean keepsValuesOf(MysqlColumn old) {
        boolean pads = storage == Storage.PADDED && (old.storage != storage || size != old.size);
        boolean sameKind = storage == old.storage || storage == Storage.STRING || storage == Storage.INTEGER;
        return sameKind && !pads && scale >= old.scale && (labels.isEmpty() || labels.containsAll(old.labels));
    }

    Type type() {
        return switch (storage) {
            case INTEGER -> integerType();
            case DECIMAL -> size <= Type.MAX_PRECISION ? Type.decimal(size, scale) : Type.VARCHAR;
            case FLOAT -> Type.REAL;
            case DOUBLE -> Type.DOUBLE;
            case BIT -> size == 1 ? Type.BOOLEAN : Type.VARBINARY;
            case YEAR -> Type.INTEGER;
            case DATE -> Type.DATE;
            case TIME -> Type.TIME;
            case DATETIME -> Type.TIMESTAMP;
            case TIMESTAMP -> Type.TIMESTAMPTZ;
            case STRING, PADDED -> Charsets.isText(charset) ? Type.VARCHAR : Type.VARBINARY;
            case ENUM, SET, UUID -> Type.VARCHAR;
            case JSON -> Type.JSONB;
        };
    }

    private Type integerType() {
        return switch (unsigned ? size + 1 : size) {
            case 1 -> Type.TINYINT;
            case 2 -> Type.SMALLINT;
            case 3, 4 -> Type.INTEGER;
            case 5, 8 -> Type.BIGINT;
            default -> Type.decimal(20, 0);
        };
    }
}
