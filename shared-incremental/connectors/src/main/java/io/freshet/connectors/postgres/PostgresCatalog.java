package io.freshet.connectors.postgres;

import io.freshet.engine.capture.UpstreamColumn;
import io.freshet.engine.capture.UpstreamTable;
import io.freshet.engine.type.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What the system catalogs say of tables and types. A table's identity is its OID, which a rename keeps. */
final class PostgresCatalog {
    private static final int MODIFIER_OFFSET = 4;
    private static final Type BARE_NUMERIC = Type.decimal(Type.MAX_PRECISION, 10);

    private final Session session;

    PostgresCatalog(Session session) {
        this.session = session;
    }

    /** A table as it is now, without its generated columns, which the log leaves out. */
    Optional<UpstreamTable> table(String oid) throws SQLException {
        List<String> name = session.column(
                "SELECT format('%I.%I', nspname, relname) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = ?",
                oid);
        if (name.isEmpty()) {
            return Optional.empty();
        }
        List<UpstreamColumn> columns = new ArrayList<>();
        for (List<String> row : session.rows("""
                SELECT attname, atttypid, atttypmod FROM pg_attribute
                WHERE attrelid = ? AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum""", oid)) {
            columns.add(column(oid, row.get(0), row.get(1), Integer.parseInt(row.get(2))));
        }
        List<String> key = session.column("""
                SELECT attname FROM pg_constraint, unnest(conkey) WITH ORDINALITY k (number, place), pg_attribute
                WHERE conrelid = ? AND contype = 'p' AND attrelid = conrelid AND attnum = number ORDER BY place""", oid);
        return Optional.of(new UpstreamTable(name.get(0), oid, columns, key));
    }

    UpstreamColumn column(String table, String name, String typeOid, int modifier) throws SQLException {
        List<String> facts = session.row("""
                SELECT format_type(?, ?), bool_or(atthasdef OR atthasmissing OR attnotnull OR typdefault IS NOT NULL), min(attnum)
                FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = ? AND attname = ?""", typeOid, Integer.toString(modifier), table, name)
                .orElseThrow();
        return new UpstreamColumn(
                name, type(typeOid, modifier), facts.get(0), !facts.get(1).equals("f"), facts.get(2));
    }

    private Type type(String oid, int modifier) throws SQLException {
        List<String> type = session.row(
                        "SELECT typname, typbasetype, typtypmod, typelem, typcategory, typdelim FROM pg_type WHERE oid = ?",
                        oid)
                .orElse(null);
        if (type == null) {
            return Type.VARCHAR;
        }
        if (!type.get(1).equals("0")) {
            return type(type.get(1), Integer.parseInt(type.get(2)));
        }
        if (type.get(4).equals("A")
                && type.get(0).startsWith("_")
                && type.get(5).equals(",")) {
            return Type.array(type(type.get(3), modifier));
        }
        return switch (type.get(0)) {
            case "bool" -> Type.BOOLEAN;
            case "int2" -> Type.SMALLINT;
            case "int4" -> Type.INTEGER;
            case "int8", "oid" -> Type.BIGINT;
            case "float4" -> Type.REAL;
            case "float8" -> Type.DOUBLE;
            case "numeric" -> numeric(modifier);
            case "bytea" -> Type.VARBINARY;
            case "json", "jsonb" -> Type.JSONB;
            case "date" -> Type.DATE;
            case "time" -> Type.TIME;
            case "timestamp" -> Type.TIMESTAMP;
            case "timestamptz" -> Type.TIMESTAMPTZ;
            case "interval" -> Type.INTERVAL;
            default -> Type.VARCHAR;
        };
    }

    /** The modifier holds the precision in its upper half, and the scale, which may be negative, in its low 11 bits. */
    private static Type numeric(int modifier) {
        if (modifier < MODIFIER_OFFSET) {
            return BARE_NUMERIC;
        }
        int precision = (modifier - MODIFIER_OFFSET) >>> 16;
        int scale = (modifier - MODIFIER_OFFSET) << 21 >> 21;
        int places = Math.max(scale, 0);
        int digits = Math.max(precision - scale, 0) + places;
        return digits > Type.MAX_PRECISION ? Type.VARCHAR : Type.decimal(digits, places);
    }
}
