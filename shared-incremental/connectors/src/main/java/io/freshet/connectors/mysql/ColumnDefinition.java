package io.freshet.connectors.mysql;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one column's definition, as CREATE TABLE and ALTER TABLE write it. */
final class ColumnDefinition {
    private static final int FLOAT_BITS = 24;
    private static final Set<String> BINARY_TYPES = Set.of(
            "varbinary",
            "tinyblob",
            "blob",
            "mediumblob",
            "longblob",
            "vector",
            "geometry",
            "point",
            "linestring",
            "polygon",
            "multipoint",
            "multilinestring",
            "multipolygon",
            "geometrycollection",
            "geomcollection");

    private final Words words;
    private final String name;
    private final String type;
    private final List<String> arguments;
    private String charset;
    private boolean unsigned;
    private boolean filled;
    private boolean generated;
    private boolean primaryKey;
    private boolean first;
    private @Nullable String after;

    ColumnDefinition(Words words, String tableCharset, boolean mariaDb) {
        this.words = words;
        name = words.takeLowerCase();
        charset = words.accept("national") || words.atAny("nchar", "nvarchar") ? "utf8mb3" : tableCharset;
        String written = typeWord();
        if (written.equals("json") && mariaDb) {
            charset = Charsets.UTF8;
            written = "longtext";
        }
        type = written;
        arguments = words.list().stream().map(Words::take).toList();
        unsigned = type.equals("serial");
        filled = unsigned;
        while (!words.atEnd()) {
            attribute();
        }
        if (name.contains("\uFFFD") || String.join("", arguments).contains("\uFFFD")) {
            throw new UntraceableException("it was altered by a client that does not write UTF-8");
        }
    }

    private String typeWord() {
        String word = words.takeLowerCase();
        if (word.equals("long") && words.accept("varbinary")) {
            return "mediumblob";
        }
        return words.acceptAny("varying", "varchar") ? "varchar" : word;
    }

    private void attribute() {
        Optional<String> named = Charsets.clause(words);
        if (named.isPresent()) {
            charset = named.get();
        } else if (words.acceptAny("unsigned", "zerofill")) {
            unsigned = true;
        } else if (words.atAny("ascii", "unicode", "byte")) {
            charset = Map.of("ascii", "latin1", "unicode", "ucs2").getOrDefault(words.takeLowerCase(), Charsets.BINARY);
        } else if (words.accept("primary", "key") || words.accept("key")) {
            primaryKey = true;
        } else if (words.accept("not", "null") || words.accept("auto_increment")) {
            filled = true;
        } else if (words.accept("as")) {
            filled = true;
            generated = true;
        } else if (words.accept("default")) {
            filled |= !words.accept("null");
        } else if (words.accept("first")) {
            first = true;
        } else if (words.accept("after")) {
            after = words.takeLowerCase();
        } else if (!words.accept("unique", "key")) {
            words.skip();
        }
    }

    boolean isGenerated() {
        return generated;
    }

    boolean isPrimaryKey() {
        return primaryKey;
    }

    /** Where FIRST or AFTER puts it among these columns. */
    int position(List<String> others, int otherwise) {
        if (after != null && !others.contains(after)) {
            throw new UntraceableException("a column was put after \"" + after + "\", which it is not known to have");
        }
        return first ? 0 : after == null ? otherwise : others.indexOf(after) + 1;
    }

    MysqlColumn column() {
        return switch (type) {
            case "tinyint", "int1", "bool", "boolean" -> of(Storage.INTEGER, 1, 0);
            case "smallint", "int2" -> of(Storage.INTEGER, 2, 0);
            case "mediumint", "middleint", "int3" -> of(Storage.INTEGER, 3, 0);
            case "int", "integer", "int4" -> of(Storage.INTEGER, 4, 0);
            case "bigint", "int8", "serial" -> of(Storage.INTEGER, 8, 0);
            case "decimal", "dec", "numeric", "fixed" -> of(Storage.DECIMAL, argument(0, 10), argument(1, 0));
            case "float", "float4" ->
                of(arguments.size() == 1 && argument(0, 0) > FLOAT_BITS ? Storage.DOUBLE : Storage.FLOAT, 0, 0);
            case "double", "float8", "real" -> of(Storage.DOUBLE, 0, 0);
            case "bit" -> of(Storage.BIT, argument(0, 1), 0);
            case "year", "date", "json", "enum", "set" -> of(Storage.valueOf(Ascii.toUpperCase(type)), 0, 0);
            case "time", "datetime", "timestamp" -> of(Storage.valueOf(Ascii.toUpperCase(type)), 0, argument(0, 0));
            case "char", "character", "nchar" -> string(Storage.PADDED, argument(0, 1), charset);
            case "varchar", "nvarchar", "tinytext", "text", "mediumtext", "longtext", "long" ->
                string(Storage.STRING, 0, charset);
            case "binary" -> of(Storage.PADDED, argument(0, 1), 0);
            case "inet4" -> of(Storage.PADDED, 4, 0);
            case "inet6" -> of(Storage.PADDED, 16, 0);
            case "uuid" -> of(Storage.UUID, 16, 0);
            default -> {
                if (!BINARY_TYPES.contains(type)) {
                    throw new UntraceableException(
                            "its column \"" + name + "\" has the type " + type + ", which is not supported");
                }
                yield of(Storage.STRING, 0, 0);
            }
        };
    }

    private int argument(int index, int otherwise) {
        return index < arguments.size()
                ? Objects.requireNonNullElse(Ints.tryParse(arguments.get(index)), otherwise)
                : otherwise;
    }

    private MysqlColumn of(Storage storage, int size, int scale) {
        List<String> labels = storage == Storage.ENUM || storage == Storage.SET
                ? arguments.stream().map(CharMatcher.is(' ')::trimTrailingFrom).toList()
                : List.of();
        return new MysqlColumn(
                name,
                storage,
                size,
                scale,
                unsigned && storage == Storage.INTEGER,
                Charsets.BINARY,
                labels,
                spelling(),
                filled);
    }

    private MysqlColumn string(Storage storage, int size, String ownCharset) {
        return new MysqlColumn(name, storage, size, 0, false, ownCharset, List.of(), spelling(), filled);
    }

    private String spelling() {
        boolean plain = arguments.isEmpty() || type.equals("enum") || type.equals("set");
        return type + (plain ? "" : "(" + String.join(",", arguments) + ")") + (unsigned ? " unsigned" : "");
    }
}
