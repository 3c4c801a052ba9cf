package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.Delta;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkConnector;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.engine.type.Schema;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A transactional target in memory, which keeps every change that it takes. Its sinks say {@code connector = 'ledger'}. */
final class Ledger {
    private static final Map<String, Ledger> BY_NAME = new ConcurrentHashMap<>();

    /** Each change as its values, its op and its epoch. */
    final List<String> changes = new ArrayList<>();
    /** Runs before and after each delivery, which it may fail. */
    Consumer<String> hook = call -> {};

    private final String name = UUID.randomUUID().toString();
    /** The last epoch that it has taken. */
    long epoch;

    Ledger() {
        BY_NAME.put(name, this);
    }

    String sink(String sink, String query) {
        return "CREATE SINK IF NOT EXISTS %s AS %s WITH (connector = 'ledger', name = '%s')"
                .formatted(sink, query, name);
    }

    public static final class Connector implements SinkConnector {
        @Override
        public String name() {
            return "ledger";
        }

        @Override
        public Sink open(SinkSpec spec) {
            return BY_NAME.get(spec.options().get("name")).new Writer(spec.schema());
        }
    }

    private final class Writer implements Sink {
        private final Schema columns;
        private long expected;

        Writer(Schema columns) {
            this.columns = columns;
        }

        @Override
        public boolean keyed() {
            return false;
        }

        @Override
        public void check() {}

        @Override
        public long resume() {
            expected = epoch;
            return epoch;
        }

        @Override
        public void deliver(long next, Iterator<ChangeBatch> batches) {
            hook.accept("before deliver");
            List<String> lines = new ArrayList<>();
            batches.forEachRemaining(batch -> {
                List<String> rows = Rows.of(
                        new Result("", columns, List.of(Delta.inserts(batch.size(), batch.columns())), List.of()));
                IntStream.range(0, rows.size())
                        .forEach(row ->
                                lines.add(rows.get(row) + " " + batch.op(row).label() + " " + next));
            });
            if (expected != epoch) {
                throw new IllegalStateException("another writer has taken over");
            }
            assertThat(next).isGreaterThan(epoch);
            changes.addAll(lines);
            epoch = next;
            expected = next;
            hook.accept("after deliver");
        }

        @Override
        public void close() {}
    }
}
