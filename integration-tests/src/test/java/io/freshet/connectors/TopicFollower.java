package io.freshet.connectors;

import com.google.common.collect.Iterables;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceConnector;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.LongSupplier;

/** Drives a Kafka source of one BIGINT column {@code n} as the runtime does, with one reader for all steps. */
final class TopicFollower implements AutoCloseable {
    final Source source;
    final SplitReader reader;
    final List<InputError> errors = new ArrayList<>();
    String position;

    TopicFollower(String brokers, String topic, Map<String, String> more) {
        Map<String, String> options = new HashMap<>(more);
        options.putAll(Map.of("connector", "kafka", "topic", topic, "properties.bootstrap.server", brokers));
        source = Iterables.find(
                        ServiceLoader.load(SourceConnector.class),
                        found -> found.name().equals("kafka"))
                .open(new SourceSpec("s", Schema.of(new Field("n", Type.BIGINT)), options, "PLAIN", "JSON"));
        reader = shipped(source.readers(List.of(0))).create();
    }

    TopicFollower start() {
        position = source.start();
        return this;
    }

    List<Long> drain(long budget) {
        return drainTo(source.end(), () -> budget);
    }

    List<Long> drainTo(String end, LongSupplier budgets) {
        List<Long> values = new ArrayList<>();
        while (source.backlog(position, end) > 0) {
            Source.Range range = source.next(position, end, budgets.getAsLong());
            values.addAll(read(range));
            position = range.end();
        }
        return values;
    }

    List<Long> read(Source.Range range) {
        List<Long> values = new ArrayList<>();
        reader.read(shipped(range.splits()), errors::add).forEach(delta -> {
            for (int row = 0; row < delta.size(); row++) {
                values.add((Long) JavaValues.get(Type.BIGINT, delta.column(0), row));
            }
        });
        return values;
    }

    @Override
    public void close() {
        reader.close();
        source.close();
    }

    @SuppressWarnings("unchecked")
    private static <T> T shipped(T value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
            out.flush();
            return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }
}
