package io.freshet.engine.capture;

import com.google.common.primitives.Ints;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.InputError;
import io.freshet.engine.source.KeyedChanges;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import io.freshet.engine.value.TextParser;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Parses the blocks of one capture. A value that its column cannot hold is NULL and reported, unless it is in the key. */
final class BlockDecoder {
    private final Capture capture;
    private final String remedies;
    private final List<Type> types;
    private final List<Integer> key;
    private final TextParser parser = new TextParser(true);
    private final BitSet unchanged = new BitSet();

    private ByteBuffer header = ByteBuffer.allocate(0);

    /** For each column of the last block, the capture's column, or -1. */
    private int[] targets = new int[0];

    BlockDecoder(Capture capture, String remedies) {
        this.capture = capture;
        this.remedies = remedies;
        types = capture.columns().types();
        key = capture.key();
    }

    Delta decode(long firstSequence, BytesColumn blocks, int row, Consumer<InputError> errors) {
        ByteBuffer in = ByteBuffer.wrap(blocks.bytes(), blocks.start(row), blocks.length(row));
        readHeader(in);
        int capacity = Math.min(Delta.BATCH_ROWS, in.remaining() / (1 + Integer.BYTES * targets.length));
        List<ColumnBuilder> columns = ColumnBuilder.of(types, capacity);
        List<ColumnBuilder> absent = IntStream.range(0, types.size())
                .filter(column -> !Ints.contains(targets, column))
                .mapToObj(columns::get)
                .toList();
        KeyedChanges.Builder changes = new KeyedChanges.Builder(capacity);
        for (long sequence = firstSequence; in.hasRemaining(); sequence++) {
            int operation = in.get();
            if (operation == ChangeBlock.BROKEN) {
                int length = in.getInt();
                throw stop(
                        new String(blocks.bytes(), in.position(), length, StandardCharsets.UTF_8),
                        "run " + resnapshot());
            }
            unchanged.clear();
            for (int target : targets) {
                int length = in.getInt();
                if (target >= 0 && length < 0) {
                    columns.get(target).appendNull();
                    unchanged.set(target, length == ChangeBlock.UNCHANGED);
                } else if (target >= 0) {
                    parse(target, blocks.bytes(), in.position(), in.position() + length, columns.get(target), errors);
                }
                in.position(in.position() + Math.max(length, 0));
            }
            absent.forEach(ColumnBuilder::appendNull);
            if (operation == KeyedChanges.DELETE) {
                changes.delete(sequence);
            } else if (unchanged.isEmpty()) {
                changes.upsert(sequence);
            } else {
                changes.upsert(sequence, unchanged);
            }
        }
        return changes.build(ColumnBuilder.build(columns));
    }

    private void parse(
            int column, byte[] bytes, int start, int end, ColumnBuilder builder, Consumer<InputError> errors) {
        Type type = types.get(column);
        int size = builder.size();
        boolean parsed = TextForms.tryParse(parser, type, bytes, start, end, ZoneOffset.UTC, builder);
        if (parsed && !(type.kind() == Kind.DECIMAL && hasMorePlaces(bytes, start, end, type.scale()))) {
            return;
        }
        String text = new String(bytes, start, end - start, StandardCharsets.UTF_8);
        String name = capture.columns().field(column).name();
        String reason = parsed
                ? "value " + text + " was rounded to fit " + type
                : TextForms.refusal(type, text, parser.outOfRange());
        if (key.contains(column)) {
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE,
                    "key column \"%s\" cannot hold a value of upstream table %s: %s"
                            .formatted(name, capture.table().name(), reason));
        }
        if (!parsed) {
            builder.truncate(size);
            builder.appendNull();
        }
        errors.accept(new InputError(capture.table().name(), name, reason, text));
    }

    private static boolean hasMorePlaces(byte[] bytes, int start, int end, int scale) {
        int last = end - 1;
        while (last > start && bytes[last] == '0') {
            last--;
        }
        for (int at = last - scale - 1; at >= start; at--) {
            if (bytes[at] == '.') {
                return true;
            }
        }
        return false;
    }

    private void readHeader(ByteBuffer in) {
        int length = in.getInt();
        if (!header.equals(in.slice(in.position(), length))) {
            byte[] json = new byte[length];
            in.get(in.position(), json);
            ChangeBlock.Header shape = Json.read(new String(json, StandardCharsets.UTF_8), ChangeBlock.Header.class);
            check(shape.table(), shape.lost());
            targets = shape.table().columnNames().stream()
                    .mapToInt(capture.columns()::indexOf)
                    .toArray();
            header = ByteBuffer.wrap(json);
        }
        in.position(in.position() + length);
    }

    private void check(UpstreamTable table, List<String> lost) {
        if (!Set.copyOf(table.key()).equals(Set.copyOf(capture.table().key()))) {
            throw stop(
                    "its primary key has changed from %s to %s"
                            .formatted(capture.table().key(), table.key()),
                    "change it back and run " + resnapshot());
        }
        for (String name : capture.used()) {
            UpstreamColumn was = capture.table().column(name).orElseThrow();
            UpstreamColumn now = table.column(name).orElse(null);
            String drop = remedies + " DROP COLUMN " + name;
            if (lost.contains(name)) {
                throw stop("its column \"" + name + "\" has been dropped or renamed", "run " + drop);
            }
            if (now != null && now.isOtherThan(was)) {
                throw stop(
                        "its column \"" + name + "\" has been replaced by another of that name", "run " + resnapshot());
            }
            if (now != null && !now.type().equals(was.type())) {
                throw stop(
                        "its column \"%s\" has changed from %s to %s"
                                .formatted(name, was.nativeType(), now.nativeType()),
                        "run " + drop + ", or if the values still fit, " + resnapshot());
            }
        }
    }

    private String resnapshot() {
        return remedies + " RESUME RESNAPSHOT";
    }

    private FreshetException stop(String what, String remedy) {
        return new FreshetException(
                ErrorCode.CONFLICT,
                "cannot follow upstream table %s, as %s; to go on, %s"
                        .formatted(capture.table().name(), what, remedy));
    }
}
