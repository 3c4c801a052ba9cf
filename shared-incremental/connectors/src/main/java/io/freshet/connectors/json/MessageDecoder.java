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
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decodes messages into batches of bounded size, and deals with bad input. It belongs to one thread. */
public abstract sealed class MessageDecoder permits JsonDecoder, ChangeDecoder {
    private static final int BATCH_BYTES = 8 << 20;
    private static final int BATCH_VALUES = 1 << 20;
    private static final int OVERSIZED_PAYLOAD_BYTES = 1024;

    private final JsonFormat format;
    private final List<Type> types;
    private final int batchRows;

    /** The bytes that a row of each text column took in the last batch, by which the next is sized. */
    private final double[] rowBytes;

    private int rowsInBatch;
    private long bytesInBatch;

    /** A decoder that fills builders of these types. */
    MessageDecoder(JsonFormat format, List<Type> types) {
        this.format = format;
        this.types = types;
        batchRows = Math.min(Delta.BATCH_ROWS, BATCH_VALUES / Math.max(1, types.size()));
        rowBytes = new double[types.size()];
    }

    /**
     * The rows of the messages that are neither blank nor broken. Closing the stream closes the messages. With
     * {@code on_error = 'fail'}, the stream throws at the first bad input instead of reporting it.
     */
    public final DeltaStream decode(Messages messages, Consumer<InputError> errors) {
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

    /** Appends the current message's rows, and says how many they are. */
    abstract int decodeMessage(Messages message, ColumnBuilder[] builders, Consumer<InputError> errors);

    abstract Delta assemble(int rows, List<Column> columns);

    final void report(Messages message, @Nullable String column, String reason, Consumer<InputError> errors) {
        if (format.failsOnError()) {
            String what = column == null ? "a broken message" : "a bad value for column \"" + column + "\"";
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE,
                    format.subject() + " has on_error = 'fail', and stopped at " + what + " (" + message.origin()
                            + "): " + reason);
        }
        int length = message.end() - message.start();
        int end = message.start() + (length > JsonFormat.MAX_MESSAGE_BYTES ? OVERSIZED_PAYLOAD_BYTES : length);
        String payload = format.isBinary()
                ? "\\x" + HexFormat.of().formatHex(message.bytes(), message.start(), end)
                : new String(message.bytes(), message.start(), end - message.start(), UTF_8);
        errors.accept(new InputError(message.origin(), column, reason, payload));
    }

    static void checkSize(int bytes) {
        if (bytes > JsonFormat.MAX_MESSAGE_BYTES) {
            throw new BrokenMessageException("the message passes the limit of 16 MiB");
        }
    }

    private Delta decodeBatch(Messages messages, Consumer<InputError> errors) {
        ColumnBuilder[] builders = builders((int) Math.max(1, Math.min(batchRows, messages.remaining())));
        rowsInBatch = 0;
        bytesInBatch = 0;
        do {
            decodeFetched(messages, builders, errors);
        } while (hasRoom() && messages.advance());
        return build(builders, rowsInBatch);
    }

    private void decodeFetched(Messages messages, ColumnBuilder[] builders, Consumer<InputError> errors) {
        do {
            rowsInBatch += decodeMessage(messages, builders, errors);
            bytesInBatch += messages.end() - messages.start();
        } while (hasRoom() && messages.advanceIfFetched());
    }

    private boolean hasRoom() {
        return rowsInBatch < batchRows && bytesInBatch < BATCH_BYTES;
    }

    private ColumnBuilder[] builders(int rows) {
        ColumnBuilder[] builders = new ColumnBuilder[types.size()];
        for (int slot = 0; slot < builders.length; slot++) {
            Type type = types.get(slot);
            builders[slot] = type.layout() == Layout.BYTES
                    ? new BytesColumn.Builder(rows, (int) Math.min(BATCH_BYTES, 64 + 1.06 * rowBytes[slot] * rows))
                    : ColumnBuilder.of(type, rows);
        }
        return builders;
    }

    private Delta build(ColumnBuilder[] builders, int rows) {
        List<Column> columns = new ArrayList<>();
        for (int slot = 0; slot < builders.length; slot++) {
            columns.add(builders[slot].build());
            if (rows > 0 && builders[slot] instanceof BytesColumn.Builder text) {
                rowBytes[slot] = (double) text.position() / rows;
            }
        }
        return assemble(rows, columns);
    }
}
