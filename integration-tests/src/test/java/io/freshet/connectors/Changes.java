package io.freshet.connectors;

import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.sink.Op;
import io.freshet.engine.type.Schema;
import io.freshet.engine.value.TextForms;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Batches for sinks, from rows that begin with their operation and give each value in PostgreSQL's text form. */
final class Changes {
    private Changes() {}

    static ChangeBatch batch(Schema schema, List<List<Object>> rows) {
        List<ColumnBuilder> builders = ColumnBuilder.of(schema.types(), rows.size());
        for (List<Object> row : rows) {
            for (int column = 0; column < schema.size(); column++) {
                Object value = row.get(column + 1);
                if (value == null) {
                    builders.get(column).appendNull();
                } else {
                    TextForms.parse(
                            schema.field(column).type(), value.toString(), ZoneOffset.UTC, builders.get(column));
                }
            }
        }
        return new ChangeBatch(rows.stream().map(row -> (Op) row.get(0)).toList(), ColumnBuilder.build(builders));
    }

    static Iterator<ChangeBatch> of(Schema schema, Object[]... rows) {
        return List.of(batch(schema, Stream.of(rows).map(Arrays::asList).toList()))
                .iterator();
    }

    static Object[] row(Object... values) {
        return values;
    }

    /** Runs an action once a sink has taken these changes, and before it learns that there are no more. */
    static Iterator<ChangeBatch> then(Iterator<ChangeBatch> changes, Runnable action) {
        return new com.google.common.collect.AbstractIterator<>() {
            @Override
            protected ChangeBatch computeNext() {
                if (changes.hasNext()) {
                    return changes.next();
                }
                action.run();
                return endOfData();
            }
        };
    }
}
