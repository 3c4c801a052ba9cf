package io.freshet.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Schema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SerializationUtil;

/** Follows a table as the runtime does, with its readers and splits serialized, and keeps the sum of the changes. */
final class Follower {
    private final TableSource source;
    private final Schema schema;
    private final SplitReader reader;
    private final Map<List<Object>, Long> rows = new HashMap<>();
    private String position;

    Follower(Table table, Schema schema, boolean appendOnly, boolean oneLane) {
        this.schema = schema;
        source = new TableSource(table, schema, () -> TableImage.of(table), appendOnly, oneLane);
        reader = sent(source.readers(IntStream.range(0, schema.size()).boxed().toList()))
                .create();
        position = source.start();
    }

    static List<List<Object>> rowsOf(Schema schema, List<Delta> deltas) {
        List<List<Object>> rows = new ArrayList<>();
        for (Delta delta : deltas) {
            for (int row = 0; row < delta.size(); row++) {
                rows.add(Lists.newArrayList(Lists.transform(
                        JavaValues.row(schema.types(), delta.columns(), row),
                        value -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value)));
            }
        }
        return rows;
    }

    static List<List<Object>> scan(Table table, Schema schema) {
        return rowsOf(schema, new Follower(table, schema, false, true).catchUp());
    }

    TableSource source() {
        return source;
    }

    String position() {
        return position;
    }

    List<Delta> step(String to, long rowBudget) {
        assertThat(source.backlog(position, to) == 0).isEqualTo(position.equals(to));
        Source.Range range = source.next(position, to, rowBudget);
        List<Delta> changes =
                reader.read(sent(new ArrayList<>(range.splits())), error -> {}).toList();
        JavaValues.weights(schema.types(), changes).forEach((row, weight) -> rows.merge(row, weight, Long::sum));
        rows.values().removeIf(weight -> weight == 0);
        assertThat(rows.values()).allMatch(weight -> weight > 0);
        position = range.end();
        return changes;
    }

    List<Delta> moveTo(String to, long rowBudget) {
        List<Delta> changes = new ArrayList<>();
        while (!position.equals(to)) {
            changes.addAll(step(to, rowBudget));
        }
        return changes;
    }

    List<Delta> catchUp() {
        return moveTo(source.end(), Long.MAX_VALUE);
    }

    List<Object> rows() {
        List<Object> all = new ArrayList<>();
        rows.forEach((row, weight) -> all.addAll(Collections.nCopies(weight.intValue(), row)));
        return all;
    }

    private static <T> T sent(T value) {
        return SerializationUtil.deserializeFromBytes(SerializationUtil.serializeToBytes(value));
    }
}
