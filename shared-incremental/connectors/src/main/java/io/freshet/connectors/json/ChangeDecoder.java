package io.freshet.connectors.json;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.source.KeyedChanges;
import io.freshet.engine.type.Schema;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * {@code FORMAT UPSERT} and {@code DEBEZIUM}: turns messages into {@link KeyedChanges}. A message whose key is missing or
 * bad is broken, since a NULL in its place would change another row.
 */
final class ChangeDecoder extends MessageDecoder {
    private static final int FIRST = KeyedChanges.FIRST_COLUMN;

    private final Schema table;
    private final List<Integer> outputs;
    private final boolean[] inKey;
    private final @Nullable MessagePart[] parts;

    /** The columns of the primary key that no INCLUDE fills. */
    private final List<Integer> keyFields;

    private final boolean isKeyIncluded;
    private final @Nullable Translator translator;
    private final Payload value;
    private final MessageKey key;
    private final RowImage row;
    private final @Nullable DebeziumEvent event;
    private final BitSet unchanged = new BitSet();
    private long messagesRead;

    /** The message in hand, and where its rows and errors go. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Work(Messages message, long sequence, ColumnBuilder[] builders, Consumer<InputError> errors) {}

    ChangeDecoder(JsonFormat format, List<Integer> outputs) {
        super(format, KeyedChanges.schema(format.schema()).types());
        this.outputs = outputs;
        table = format.schema();
        inKey = new boolean[table.size()];
        format.key().forEach(column -> inKey[column] = true);
        parts = new MessagePart[table.size()];
        Arrays.setAll(parts, format::part);
        keyFields = format.key().stream()
                .filter(column -> format.part(column) == null)
                .toList();
        isKeyIncluded = format.key().stream().map(format::part).anyMatch(part -> part != null && part.isKey());
        translator = format.translator(false);
        event = format.changes() == ChangeFormat.DEBEZIUM ? new DebeziumEvent(table) : null;
        value = new Payload(format.forms(), event != null || !format.hasColumn("payload"), event == null);
        key = new MessageKey(format, keyFields);
        row = new RowImage(table, null);
    }

    @Override
    int decodeMessage(Messages message, ColumnBuilder[] builders, Consumer<InputError> errors) {
        int rows = builders[0].size();
        // An event may delete one key and then set another, so it takes two sequence numbers.
        Work work = new Work(message, 2 * message.sequence(++messagesRead), builders, errors);
        try {
            value.open(translator, message.bytes(), message.start(), message.end());
            if (event == null) {
                applyUpsert(work);
            } else {
                applyEvent(work, event);
            }
        } catch (BrokenMessageException e) {
            for (ColumnBuilder builder : builders) {
                builder.truncate(rows);
            }
            report(message, null, FreshetException.describe(e), errors);
        }
        return builders[0].size() - rows;
    }

    @Override
    Delta assemble(int rows, List<Column> columns) {
        return Delta.inserts(rows, outputs.stream().map(columns::get).toList());
    }

    /** The message's key decides, so that a tombstone finds the row that its key made. */
    private void applyUpsert(Work work) {
        boolean keyed = work.message.key() != null;
        if (value.token == Token.NULL) {
            if (keyed || work.message.isTombstone()) {
                requireKey(work);
                delete(work, null);
            }
            return;
        }
        row.open(value, value.start, value.end);
        if (keyed || isKeyIncluded) {
            requireKey(work);
        }
        upsert(work, row, keyed ? null : row, false);
    }

    private void applyEvent(Work work, DebeziumEvent change) {
        if (value.token == Token.NULL) {
            // After compaction, a tombstone may be all that is left of a delete.
            if (openKey(work) == null) {
                delete(work, null);
            }
            return;
        }
        char op = change.open(value);
        switch (op) {
            case 'c', 'r', 'u' -> {
                RowImage after = change.after(value);
                RowImage before = op == 'u' ? change.before(value) : null;
                if (before != null
                        && holdsKey(before)
                        && !keyFields.stream().allMatch(column -> before.isSame(column, after))) {
                    delete(work, before);
                }
                if (isKeyIncluded) {
                    requireKey(work);
                }
                upsert(work, after, after, op == 'u');
            }
            case 'd' -> {
                RowImage before = change.before(value);
                if (before != null && holdsKey(before)) {
                    delete(work, before);
                } else if (work.message.key() == null) {
                    throw new BrokenMessageException(
                            "the delete has the PRIMARY KEY neither in \"before\" nor in the message's key");
                } else {
                    requireKey(work);
                    delete(work, null);
                }
            }
            case 't' -> truncate(work);
            case 'm' -> {}
            default -> throw new BrokenMessageException("the event's \"op\" is none of c, r, u, d, t and m");
        }
    }

    private boolean holdsKey(RowImage image) {
        return !keyFields.isEmpty() && keyFields.stream().noneMatch(image::isNull);
    }

    private @Nullable String openKey(Work work) {
        ByteBuffer bytes = work.message.key();
        return bytes == null ? "the message has no key" : key.open(bytes);
    }

    private void requireKey(Work work) {
        String fault = openKey(work);
        if (fault != null) {
            throw new BrokenMessageException(fault);
        }
    }

    private void upsert(Work work, RowImage image, @Nullable RowImage keyImage, boolean update) {
        appendKey(work, keyImage);
        unchanged.clear();
        for (int column = 0; column < inKey.length; column++) {
            String fault = inKey[column] ? null : appendValue(work, image, column, update);
            if (fault != null) {
                report(work.message, table.field(column).name(), fault, work.errors);
            }
        }
        BytesColumn.Builder marks = begin(work, KeyedChanges.UPSERT, work.sequence + 1);
        if (unchanged.isEmpty()) {
            marks.appendNull();
        } else {
            marks.append(unchanged.toByteArray());
        }
    }

    private @Nullable String appendValue(Work work, RowImage image, int column, boolean update) {
        ColumnBuilder builder = work.builders[FIRST + column];
        MessagePart part = parts[column];
        if (part != null) {
            return part.read(work.message, builder);
        }
        if (event != null && image.isUndeclared(column) && !table.field(column).isDropped()) {
            builder.appendNull();
            return "the event's schema has no such column, so the upstream table has dropped or renamed it, or has yet to gain it";
        }
        if (event == null || !DebeziumEvent.isUnavailable(image, column)) {
            return image.read(column, builder);
        }
        builder.appendNull();
        unchanged.set(column, update);
        return update ? null : "Debezium did not have the value; set REPLICA IDENTITY FULL on the upstream table";
    }

    private void delete(Work work, @Nullable RowImage keyImage) {
        appendKey(work, keyImage);
        for (int column = 0; column < inKey.length; column++) {
            if (!inKey[column]) {
                work.builders[FIRST + column].appendNull();
            }
        }
        begin(work, KeyedChanges.DELETE, work.sequence).appendNull();
    }

    private void truncate(Work work) {
        if (!work.message.isTotallyOrdered()) {
            throw new BrokenMessageException(
                    "a truncate event cannot be placed among the changes of a topic with several partitions");
        }
        Delta rows = KeyedChanges.truncation(table.types(), work.sequence);
        for (int column = 0; column < work.builders.length; column++) {
            for (int at = 0; at < rows.size(); at++) {
                work.builders[column].appendFrom(rows.column(column), at);
            }
        }
    }

    /** Takes the key's columns from an image, or else from the message's key, which has been opened. */
    private void appendKey(Work work, @Nullable RowImage image) {
        for (int column = 0; column < inKey.length; column++) {
            String fault = inKey[column] ? appendKeyColumn(work, image, column) : null;
            if (fault != null) {
                throw new BrokenMessageException(
                        "key column \"" + table.field(column).name() + "\": " + fault);
            }
        }
    }

    private @Nullable String appendKeyColumn(Work work, @Nullable RowImage image, int column) {
        ColumnBuilder builder = work.builders[FIRST + column];
        MessagePart part = parts[column];
        if (part != null) {
            return part.read(work.message, builder);
        }
        if (image == null) {
            return key.read(column, builder);
        }
        return image.has(column) ? image.read(column, builder) : "the message does not have it";
    }

    private static BytesColumn.Builder begin(Work work, int operation, long sequence) {
        ((LongColumn.Builder) work.builders[KeyedChanges.OPERATION]).append(operation);
        ((LongColumn.Builder) work.builders[KeyedChanges.SEQUENCE]).append(sequence);
        return (BytesColumn.Builder) work.builders[KeyedChanges.MARKS];
    }
}
