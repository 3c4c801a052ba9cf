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
import java.util.stream.IntStream;

/** A transactional target in memory, which keeps every change that it takes. Its sinks say {@code connector = 'ledger'}. */
final class Ledger extends Remote {
    /** Each change as its values, its op and its epoch. */
    final List<String> changes = new ArrayList<>();
    /** The last epoch that it has taken. */
    long epoch;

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
            return named(spec.options().get("name"), Ledger.class).new Writer(spec.schema());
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
            hook.accept("before resume");
            expected = epoch;
            hook.accept("after resume");
            return expected;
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
