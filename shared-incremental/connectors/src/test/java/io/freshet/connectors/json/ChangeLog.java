package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.source.KeyedChanges;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Schema;
import io.freshet.engine.value.TextForms;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What a keyed decoder made of some messages, each of which is a value, or a key, {@code =>} and a value. */
record ChangeLog(List<String> changes, List<String> errors) {
    static ChangeLog of(
            String format, Schema table, List<String> key, Map<String, String> options, String... messages) {
        Schema all = KeyedChanges.schema(table);
        ChangeLog log = new ChangeLog(new ArrayList<>(), new ArrayList<>());
        JsonFormat.of(new SourceSpec("s", table, options, format, "JSON").withKey(key))
                .decoder(IntStream.range(0, all.size()).boxed().toList())
                .decode(
                        new Pairs(messages),
                        error -> log.errors.add(error.origin() + " " + error.column() + ": " + error.reason()))
                .forEach(delta -> IntStream.range(0, delta.size()).forEach(row -> log.add(all, delta, row)));
        return log;
    }

    private void add(Schema all, Delta delta, int row) {
        List<Object> lead = JavaValues.row(all.types().subList(0, KeyedChanges.FIRST_COLUMN), delta.columns(), row);
        String operation =
                List.of("set", "delete", "truncate").get(((Long) lead.get(KeyedChanges.OPERATION)).intValue());
        if (operation.equals("truncate")) {
            if (changes.isEmpty() || !changes.get(changes.size() - 1).equals(operation)) {
                changes.add(operation);
            }
            return;
        }
        List<String> values = IntStream.range(KeyedChanges.FIRST_COLUMN, all.size())
                .mapToObj(
                        column -> TextForms.format(all.field(column).type(), delta.column(column), row, ZoneOffset.UTC))
                .toList();
        changes.add(operation + " " + values
                + (lead.get(KeyedChanges.MARKS) instanceof byte[] marks ? " but " + BitSet.valueOf(marks) : ""));
    }

    /** Single quotes stand for double ones, and a key with nothing after its arrow is a tombstone. */
    private static final class Pairs implements Messages {
        private final String[] messages;
        private int index = -1;
        private ByteBuffer key;
        private byte[] value;

        Pairs(String... messages) {
            this.messages = messages;
        }

        @Override
        public boolean advance() {
            if (++index >= messages.length) {
                return false;
            }
            String[] halves = messages[index].replace('\'', '"').split("=>", -1);
            key = halves.length == 1 || halves[0].isEmpty() ? null : ByteBuffer.wrap(halves[0].getBytes(UTF_8));
            value = halves[halves.length - 1].getBytes(UTF_8);
            return true;
        }

        @Override
        public ByteBuffer key() {
            return key;
        }

        @Override
        public boolean isTombstone() {
            return messages[index].endsWith("=>");
        }

        @Override
        public byte[] bytes() {
            return value;
        }

        @Override
        public int start() {
            return 0;
        }

        @Override
        public int end() {
            return value.length;
        }

        @Override
        public String origin() {
            return String.valueOf(index);
        }

        @Override
        public long remaining() {
            return messages.length - index;
        }
    }
}
