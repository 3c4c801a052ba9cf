package io.freshet.sql.syntax;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.Spelling;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/** Resolves types as PostgreSQL spells them, and as Trino and Spark do where they differ, from the lists that {@code types.ftl} reads. */
public final class TypeNames {
    private static final int FLOAT_BITS = 24;
    private static final int DOUBLE_BITS = 53;
    private static final int MICROSECOND_DIGITS = 6;
    private static final ImmutableMap<String, Type> TYPES = types();
    private static final ImmutableSet<String> NOT_BUILT = ImmutableSet.of(
            "uuid",
            "serial",
            "bigserial",
            "smallserial",
            "money",
            "bit",
            "xml",
            "inet",
            "char",
            "character",
            "bpchar",
            "timetz",
            "time with time zone");

    private static final ImmutableMap<String, Type> TRINO_TYPES =
            ImmutableMap.of("decimal", Type.decimal(Type.MAX_PRECISION, 0));

    private static final ImmutableMap<String, Type> SPARK_TYPES = ImmutableMap.<String, Type>builder()
            .put("byte", Type.TINYINT)
            .put("short", Type.SMALLINT)
            .put("long", Type.BIGINT)
            .put("float", Type.REAL)
            .put("decimal", Type.decimal(10, 0))
            .put("dec", Type.decimal(10, 0))
            .put("numeric", Type.decimal(10, 0))
            .put("binary", Type.VARBINARY)
            .put("timestamp", Type.TIMESTAMPTZ)
            .put("timestamp_ltz", Type.TIMESTAMPTZ)
            .put("timestamp_ntz", Type.TIMESTAMP)
            .buildOrThrow();

    private TypeNames() {}

    /** Whether a type starts with this word. */
    public static boolean isFirstWord(String word) {
        return TYPES.containsKey(word) || NOT_BUILT.contains(word);
    }

    /** The name of a type as written, without its modifiers. */
    public static String nameOf(SqlNode type) {
        return ((SqlIdentifier) ((SqlNodeList) type).get(0)).names.get(0);
    }

    public static Type resolve(SqlNode type, Dialect dialect) {
        return resolve(type, dialect, 0);
    }

    /** The type of a cast, which in Trino and Spark may give a VARCHAR a length, and in Trino a time its digits. */
    public static WrittenType written(SqlNode type, Dialect dialect) {
        if (type instanceof SqlNodeList list && list.size() == 2 && dialect != Dialect.POSTGRES) {
            Type plain = plain(nameOf(list), dialect);
            boolean timed = dialect == Dialect.TRINO && nameOf(list).startsWith("time");
            if (plain != null && (timed ? modifier(list.get(1)) <= MICROSECOND_DIGITS : plain.kind() == Kind.VARCHAR)) {
                return new WrittenType(plain, modifier(list.get(1)));
            }
        }
        return new WrittenType(resolve(type, dialect), null);
    }

    private static @Nullable Type plain(String name, Dialect dialect) {
        Type own = dialect.isSpark() ? SPARK_TYPES.get(name) : dialect == Dialect.TRINO ? TRINO_TYPES.get(name) : null;
        Type common = TYPES.get(name);
        return own != null ? own : dialect != Dialect.POSTGRES && Type.JSONB.equals(common) ? null : common;
    }

    private static Type resolve(SqlNode node, Dialect dialect, int depth) {
        Limit.NESTING.check(depth, node);
        if (!(node instanceof SqlNodeList list)) {
            throw Errors.at(node, ErrorCode.SYNTAX, "expected a type");
        }
        String name = nameOf(list);
        List<SqlNode> parts = list.subList(1, list.size());
        if ((name.equals("[]") || name.equals("array")) && parts.size() == 1) {
            return Type.array(resolve(parts.get(0), dialect, depth + 1));
        }
        if (name.equals("map")) {
            if (parts.size() != 2) {
                throw Errors.invalid(node, "a map is written MAP(key type, value type)");
            }
            return Type.map(resolve(parts.get(0), dialect, depth + 1), resolve(parts.get(1), dialect, depth + 1));
        }
        if (name.equals("struct")) {
            return struct(node, parts, dialect, depth);
        }
        Type plain = plain(name, dialect);
        if (plain == null) {
            throw isFirstWord(name)
                    ? Errors.unsupported(node, "type " + name.toUpperCase(Locale.ROOT))
                    : Errors.at(
                            node,
                            ErrorCode.NOT_FOUND,
                            "type \"" + name + "\" does not exist" + Spelling.hint(name, TYPES.keySet()));
        }
        return parts.isEmpty()
                ? plain
                : modified(
                        node,
                        name,
                        plain,
                        parts.stream().map(TypeNames::modifier).toList());
    }

    private static Type struct(SqlNode node, List<SqlNode> parts, Dialect dialect, int depth) {
        if (parts.isEmpty() || !(parts.get(0) instanceof SqlIdentifier)) {
            throw Errors.invalid(node, "a struct is written STRUCT<name type, ...>");
        }
        Limit.COLUMNS.check(parts.size() / 2, node);
        Map<String, Field> members = new LinkedHashMap<>();
        for (int i = 0; i < parts.size(); i += 2) {
            String name = ((SqlIdentifier) parts.get(i)).names.get(0);
            if (members.put(name, new Field(name, resolve(parts.get(i + 1), dialect, depth + 1))) != null) {
                throw Errors.invalid(parts.get(i), "member \"" + name + "\" is given more than once");
            }
        }
        return Type.struct(List.copyOf(members.values()));
    }

    private static Type modified(SqlNode node, String name, Type plain, List<Integer> modifiers) {
        int first = modifiers.get(0);
        if (plain.kind() == Kind.DECIMAL && modifiers.size() <= 2) {
            return Errors.locating(node, () -> Type.decimal(first, modifiers.size() == 2 ? modifiers.get(1) : 0));
        }
        if (name.equals("float") && modifiers.size() == 1 && first >= 1 && first <= DOUBLE_BITS) {
            return first <= FLOAT_BITS ? Type.REAL : Type.DOUBLE;
        }
        if (name.startsWith("time") && modifiers.equals(List.of(MICROSECOND_DIGITS))) {
            return plain;
        }
        String written = modifiers.stream()
                .map(String::valueOf)
                .collect(Collectors.joining(",", name.toUpperCase(Locale.ROOT) + "(", ")"));
        throw Errors.at(node, ErrorCode.NOT_SUPPORTED, "type " + written + " is not supported; write " + plain);
    }

    private static int modifier(SqlNode part) {
        if (part instanceof SqlNumericLiteral number
                && number.getValueAs(BigDecimal.class).precision() < 10) {
            return number.intValue(true);
        }
        throw Errors.invalid(part, "a type's modifier must be a small whole number");
    }

    private static ImmutableMap<String, Type> types() {
        ImmutableMap.Builder<String, Type> types = ImmutableMap.builder();
        BiConsumer<Type, List<String>> spell = (type, names) -> names.forEach(name -> types.put(name, type));
        spell.accept(Type.BOOLEAN, List.of("boolean", "bool"));
        spell.accept(Type.TINYINT, List.of("tinyint"));
        spell.accept(Type.SMALLINT, List.of("smallint", "int2"));
        spell.accept(Type.INTEGER, List.of("integer", "int", "int4"));
        spell.accept(Type.BIGINT, List.of("bigint", "int8"));
        spell.accept(Type.REAL, List.of("real", "float4"));
        spell.accept(Type.DOUBLE, List.of("double precision", "double", "float8", "float"));
        spell.accept(Type.decimal(Type.MAX_PRECISION, 10), List.of("decimal", "numeric", "dec"));
        spell.accept(Type.VARCHAR, List.of("varchar", "character varying", "char varying", "text", "string"));
        spell.accept(Type.VARBINARY, List.of("bytea", "varbinary"));
        spell.accept(Type.JSONB, List.of("jsonb", "json"));
        spell.accept(Type.DATE, List.of("date"));
        spell.accept(Type.TIME, List.of("time", "time without time zone"));
        spell.accept(Type.TIMESTAMP, List.of("timestamp", "timestamp without time zone"));
        spell.accept(Type.TIMESTAMPTZ, List.of("timestamptz", "timestamp with time zone"));
        spell.accept(Type.INTERVAL, List.of("interval"));
        return types.buildOrThrow();
    }
}
