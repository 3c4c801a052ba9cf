package io.freshet.cli.postgres;

import com.google.common.collect.ImmutableList;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The PostgreSQL types that values travel as. */
enum PgType {
    BOOL(16, 1000, 1, "boolean", Type.BOOLEAN),
    BYTEA(17, 1001, -1, "bytea", Type.VARBINARY),
    INT2(21, 1005, 2, "smallint", Type.SMALLINT),
    INT4(23, 1007, 4, "integer", Type.INTEGER),
    INT8(20, 1016, 8, "bigint", Type.BIGINT),
    FLOAT4(700, 1021, 4, "real", Type.REAL),
    FLOAT8(701, 1022, 8, "double precision", Type.DOUBLE),
    NUMERIC(1700, 1231, -1, "numeric", Type.decimal(38, 10)),
    VARCHAR(1043, 1015, -1, "character varying", Type.VARCHAR),
    DATE(1082, 1182, 4, "date", Type.DATE),
    TIME(1083, 1183, 8, "time without time zone", Type.TIME),
    TIMESTAMP(1114, 1115, 8, "timestamp without time zone", Type.TIMESTAMP),
    TIMESTAMPTZ(1184, 1185, 8, "timestamp with time zone", Type.TIMESTAMPTZ),
    INTERVAL(1186, 1187, 16, "interval", Type.INTERVAL),
    JSONB(3802, 3807, -1, "jsonb", Type.JSONB),
    /** Also stands for maps, structs and arrays of more than one level. */
    TEXT(25, 1009, -1, "text", Type.VARCHAR),
    NAME(19, 1003, 64, "name", Type.VARCHAR),
    BPCHAR(1042, 1014, -1, "character", Type.VARCHAR),
    OID(26, 1028, 4, "oid", Type.BIGINT),
    JSON(114, 199, -1, "json", Type.JSONB),
    UUID(2950, 2951, 16, "uuid", Type.VARCHAR);

    private static final ImmutableList<PgType> ALL = ImmutableList.copyOf(values());

    final int oid;
    final int arrayOid;
    final int length;
    final String title;

    @SuppressWarnings("ImmutableEnumChecker") // A type copies its fields.
    final Type type;

    PgType(int oid, int arrayOid, int length, String title, Type type) {
        this.oid = oid;
        this.arrayOid = arrayOid;
        this.length = length;
        this.title = title;
        this.type = type;
    }

    /** The type of a value; for an array that PostgreSQL can hold, that of its elements. */
    static PgType of(Type type) {
        Kind kind = (isArray(type) ? type.element() : type).kind();
        for (PgType candidate : ALL) {
            if (candidate.type.kind() == kind) {
                return candidate;
            }
        }
        return kind == Kind.TINYINT ? INT2 : TEXT;
    }

    static boolean isArray(Type type) {
        return type.kind() == Kind.ARRAY && type.element().fields().isEmpty();
    }

    static int oidOf(Type type) {
        return isArray(type) ? of(type).arrayOid : of(type).oid;
    }

    static int lengthOf(Type type) {
        return isArray(type) ? -1 : of(type).length;
    }

    /** A decimal's precision and scale, as PostgreSQL packs them. */
    static int modifierOf(Type type) {
        Type scalar = isArray(type) ? type.element() : type;
        return scalar.kind() == Kind.DECIMAL ? ((scalar.precision() << 16) | scalar.scale()) + 4 : -1;
    }

    /** The type that has this number, or whose arrays have it. */
    static Optional<PgType> find(int oid) {
        for (PgType candidate : ALL) {
            if (candidate.oid == oid || candidate.arrayOid == oid) {
                return Optional.of(candidate);
            }
        }
        return Optional.empty();
    }

    /** What a parameter is declared as. Drivers call any string a VARCHAR, so that one takes the type that its place needs. */
    static @Nullable Type declared(int oid) {
        return find(oid)
                .map(found -> found.arrayOid == oid ? Type.array(found.type) : found.type)
                .filter(type -> !type.equals(Type.VARCHAR) && !type.equals(Type.array(NUMERIC.type)))
                .orElse(null);
    }
}
