package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.freshet.engine.type.Schema;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A topic of generated events. An event is a function of its index, so none need be kept.
 *
 * @param name what a query calls it
 * @param generator gives an event's values: numbers, times, and strings that need no escapes
 * @param timeColumn if present, the events are published in order, and this column may have a watermark; otherwise
 *     they are shuffled
 */
record Topic(
        String name,
        Schema schema,
        int size,
        BiFunction<Integer, SplittableRandom, List<Object>> generator,
        @Nullable String timeColumn) {
    Topic(String name, Schema schema, int size, BiFunction<Integer, SplittableRandom, List<Object>> generator) {
        this(name, schema, size, generator, null);
    }

    List<Object> event(int index) {
        return generator.apply(index, new SplittableRandom((long) name.hashCode() << Integer.SIZE | index));
    }

    Object value(List<Object> event, String column) {
        return event.get(schema.indexOf(column));
    }

    byte[] json(int index) {
        List<Object> event = event(index);
        StringBuilder json = new StringBuilder(256);
        for (int i = 0; i < event.size(); i++) {
            String quote = event.get(i) instanceof Number ? "" : "\"";
            json.append(i == 0 ? "{\"" : ",\"").append(schema.field(i).name()).append("\":");
            json.append(quote).append(event.get(i)).append(quote);
        }
        return json.append('}').toString().getBytes(UTF_8);
    }

    /** Finds the events that have a value in this column. */
    Function<Object, List<List<Object>>> indexBy(String column) {
        ListMultimap<Object, Integer> indexes = ArrayListMultimap.create(size, 1);
        for (int i = 0; i < size; i++) {
            indexes.put(value(event(i), column), i);
        }
        return key -> indexes.get(key).stream().map(this::event).toList();
    }
}
