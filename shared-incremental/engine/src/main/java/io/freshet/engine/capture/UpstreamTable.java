package io.freshet.engine.capture;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A table of a database, as it was at some moment.
 *
 * @param name its qualified name, which the database can look up again
 * @param identity how the log refers to it
 * @param key the names of its primary key's columns, in order
 */
public record UpstreamTable(String name, String identity, List<UpstreamColumn> columns, List<String> key)
        implements Serializable {
    public UpstreamTable {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
    }

    public List<String> columnNames() {
        return columns.stream().map(UpstreamColumn::name).toList();
    }

    public Optional<UpstreamColumn> column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }
}
