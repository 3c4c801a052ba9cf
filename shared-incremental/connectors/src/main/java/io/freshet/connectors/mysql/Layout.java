package io.freshet.connectors.mysql;

import com.google.common.collect.Streams;
import io.freshet.engine.capture.UpstreamColumn;
import io.freshet.engine.capture.UpstreamTable;
import java.util.ArrayList;
import java.util.List;

/**
 * A table's columns at some point of the log, which itself gives a row's values by position alone.
 *
 * @param charset that of a column that is added without one
 */
record Layout(TableName name, List<MysqlColumn> columns, List<String> key, String charset) {
    private static final String[] CONSTRAINTS = {
        "constraint", "primary", "unique", "key", "index", "fulltext", "spatial", "foreign", "check"
    };

    /** Reads what SHOW CREATE TABLE gives. */
    static Layout parse(TableName name, String createTable, boolean mariaDb) {
        Words words = new Words(createTable);
        if (!words.accept("create", "table")) {
            throw new UntraceableException("it is not a table");
        }
        TableName.read(words, "");
        List<Words> elements = words.list();
        if (words.contains("system", "versioning")) {
            throw new UntraceableException("it is system-versioned");
        }
        String charset = Charsets.BINARY;
        for (; !words.atEnd(); words.skip()) {
            charset = Charsets.clause(words).orElse(charset);
        }
        List<MysqlColumn> columns = new ArrayList<>();
        List<String> key = List.of();
        for (Words element : elements) {
            if (element.at("primary", "key")) {
                key = keyOf(element);
            } else if (!isConstraint(element) && !element.atAny("period", "vector")) {
                columns.add(new ColumnDefinition(element, charset, mariaDb).column());
            }
        }
        return new Layout(name, List.copyOf(columns), key, charset);
    }

    static boolean isConstraint(Words element) {
        return element.atAny(CONSTRAINTS);
    }

    /** The columns of a key's definition. */
    static List<String> keyOf(Words definition) {
        while (!definition.atEnd() && !definition.at("(")) {
            definition.take();
        }
        return definition.list().stream().map(Words::takeLowerCase).toList();
    }

    List<String> names() {
        return columns.stream().map(MysqlColumn::name).toList();
    }

    List<Integer> keyPositions() {
        return key.stream().map(names()::indexOf).toList();
    }

    boolean readsLike(Layout other) {
        return key.equals(other.key)
                && charset.equals(other.charset)
                && columns.size() == other.columns.size()
                && Streams.zip(columns.stream(), other.columns.stream(), MysqlColumn::readsLike)
                        .allMatch(same -> same);
    }

    UpstreamTable describe() {
        return new UpstreamTable(
                name.toString(),
                name.toString(),
                columns.stream()
                        .map(column ->
                                new UpstreamColumn(column.name(), column.type(), column.spelling(), column.filled()))
                        .toList(),
                key);
    }
}
