package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes messages into batches of the columns in use. It belongs to one thread.
 *
 * <p>A message is checked whole before any of its values is converted, so a broken one leaves no trace in the columns,
 * and is broken whichever columns are read. Values of the other columns are not converted. Good input allocates only
 * the batches, unless it has maps or intervals.
 */
public final class JsonDecoder {
    private static final int BATCH_BYTES = 8 << 20;
    private static final int BATCH_VALUES = 1 << 20;
    private static final int OVERSIZED_PAYLOAD_BYTES = 1024;

    private final String subject;
    private final boolean failOnError;
    private final Schema wanted;
    private final int[] slotOfOutput;
    private final int batchRows;
    private final JsonScanner scanner = new JsonScanner();
    private final ObjectScanner members;
    private final ValueReader[] readers;
    /** The bytes that a row of each text column took in the last batch, by which the next is sized. */
    private final double[] rowBytes;

    JsonDecoder(String subject, Schema schema, List<Integer> columns, EpochUnit unit, boolean failOnError) {
        List<Integer> distinct = columns.stream().distinct().toList();
        this.subject = subject;
        this.failOnError = failOnError;
        wanted = schema.select(distinct);
        slotOfOutput = columns.stream().mapToInt(distinct::indexOf).toArray();
        batchRows = Math.min(Delta.BATCH_ROWS, BATCH_VALUES / Math.max(1, distinct.size()));
        members = new ObjectScanner(schema.fields(), distinct);
        readers =
                wanted.types().stream().map(type -> ValueReader.of(type, unit)).toArray(ValueReader[]::new);
        rowBytes = new double[readers.length];
    }

    /**
     * One row for each message that is neither blank nor broken. Closing the stream closes the messages. With
     * {@code on_error = 'fail'}, the stream throws at the first bad input instead of reporting it.
     */
    public DeltaStream decode(Messages messages, Consumer<InputError> errors) {
        return new DeltaStream() {
            @Override
            public @Nullable Delta next() {
                return messages.advance() ? decodeBatch(messages, errors) : null;
            }

            @Override
            public void close() {
                messages.close();
            }
        };
    }

    private Delta decodeBatch(Messages messages, Consumer<InputError> errors) {
        ColumnBuilder[] builders = builders((int) Math.max(1, Math.min(batchRows, messages.remaining())));
        int rows = 0;
        long bytes = 0;
        do {
            if (decodeMessage(messages, builders, errors)) {
                rows++;
            }
            bytes += messages.end() - messages.start();
        } while (rows < batchRows && bytes < BATCH_BYTES && messages.advance());
        return build(builders, rows);
    }

    private boolean decodeMessage(Messages message, ColumnBuilder[] builders, Consumer<InputError> errors) {
        byte[] bytes = message.bytes();
        try {
            if (!scan(bytes, message.start(), message.end())) {
                return false;
            }
        } catch (BrokenMessageException e) {
            report(message, null, FreshetException.describe(e), errors);
            return false;
        }
        for (int slot = 0; slot < readers.length; slot++) {
            String fault = readers[slot].read(
                    members.token(slot), bytes, members.start(slot), members.end(slot), builders[slot]);
            if (fault != null) {
                report(message, wanted.field(slot).name(), fault, errors);
            }
        }
        return true;
    }

    private boolean scan(byte[] bytes, int start, int end) {
        if (end - start > JsonFormat.MAX_MESSAGE_BYTES) {
            throw new BrokenMessageException("the message passes the limit of 16 MiB");
        }
        if (!scanner.openMessage(bytes, start, end)) {
            return false;
        }
        members.scan(scanner);
        scanner.closeMessage();
        return true;
    }

    private void report(Messages message, @Nullable String column, String reason, Consumer<InputError> errors) {
        if (failOnError) {
            String what = column == null ? "a broken message" : "a bad value for column \"" + column + "\"";
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE,
                    subject + " has on_error = 'fail', and stopped at " + what + " (" + message.origin() + "): "
                            + reason);
        }
        int length = message.end() - message.start();
        int shown = length > JsonFormat.MAX_MESSAGE_BYTES ? OVERSIZED_PAYLOAD_BYTES : length;
        errors.accept(new InputError(
                message.origin(), column, reason, new String(message.bytes(), message.start(), shown, UTF_8)));
    }

    private ColumnBuilder[] builders(int rows) {
        ColumnBuilder[] builders = new ColumnBuilder[readers.length];
        for (int slot = 0; slot < builders.length; slot++) {
            Type type = wanted.field(slot).type();
            builders[slot] = type.layout() == Layout.BYTES
                    ? new BytesColumn.Builder(rows, (int) Math.min(BATCH_BYTES, 64 + 1.06 * rowBytes[slot] * rows))
                    : ColumnBuilder.of(type, rows);
        }
        return builders;
    }

    private Delta build(ColumnBuilder[] builders, int rows) {
        Column[] columns = new Column[builders.length];
        for (int slot = 0; slot < builders.length; slot++) {
            columns[slot] = builders[slot].build();
            if (rows > 0 && builders[slot] instanceof BytesColumn.Builder text) {
                rowBytes[slot] = (double) text.position() / rows;
            }
        }
        return Delta.inserts(
                rows,
                Arrays.stream(slotOfOutput).mapToObj(slot -> columns[slot]).toList());
    }
}
