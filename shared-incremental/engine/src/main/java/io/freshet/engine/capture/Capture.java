package io.freshet.engine.capture;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one table takes from a database: a copy of an upstream table's rows, and then its changes. A new id makes a new copy.
 *
 * @param table the upstream table, with all the columns that it is known to have
 * @param columns for each column of the table's state, the upstream column; a name that is empty stands for one that was
 *     dropped from the table
 * @param evolves whether the table gains the columns that the upstream table gains
 */
public record Capture(String id, UpstreamTable table, Schema columns, boolean evolves) implements Serializable {

    /** The names of the upstream columns that it takes. */
    public List<String> used() {
        return columns.names().stream().filter(name -> !name.isEmpty()).toList();
    }

    public List<Integer> key() {
        return table.key().stream().map(columns::indexOf).toList();
    }

    /** Whether it takes a column of this name, or will once it has evolved. */
    public boolean wants(String column) {
        return columns.indexOf(column) >= 0 || (evolves && table.column(column).isEmpty());
    }

    public Capture withId(String newId) {
        return new Capture(newId, table, columns, evolves);
    }

    /** The same with one more upstream column, as this type. */
    public Capture adding(UpstreamColumn column, Type type) {
        List<UpstreamColumn> known = Stream.concat(
                        table.columns().stream().filter(other -> !other.name().equals(column.name())),
                        Stream.of(column))
                .toList();
        return new Capture(
                id,
                new UpstreamTable(table.name(), table.identity(), known, table.key()),
                new Schema(Stream.concat(columns.fields().stream(), Stream.of(new Field(column.name(), type)))
                        .toList()),
                evolves);
    }

    /** The same without a column, whose place in the state remains. */
    public Capture dropping(String column) {
        return new Capture(
                id,
                table,
                new Schema(columns.fields().stream()
                        .map(field -> field.name().equals(column) ? new Field("", field.type()) : field)
                        .toList()),
                evolves);
    }
}
