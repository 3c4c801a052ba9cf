package io.freshet.connectors.json;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.InputError;
import io.freshet.engine.type.Schema;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * {@code FORMAT PLAIN}: one row of the columns in use for each message.
 *
 * <p>A message is checked whole before any of its values is converted, so a broken one leaves no trace in the columns,
 * and is broken whichever columns are read. Values of the other columns are not converted. Good JSON allocates only
 * the batches, unless it has maps or intervals.
 */
final class JsonDecoder extends MessageDecoder {
    private final Schema wanted;
    private final List<Integer> slotOfOutput;
    private final @Nullable Translator translator;
    private final JsonScanner scanner = new JsonScanner();
    private final ObjectScanner members;
    private final ValueReader[] readers;
    private final MessagePart[] parts;

    JsonDecoder(JsonFormat format, List<Integer> columns) {
        this(
                format,
                columns,
                columns.stream()
                        .distinct()
                        .sorted(Comparator.comparing(column -> format.part(column) != null))
                        .toList());
    }

    /** The slots are the distinct columns, those of the message's value first. */
    private JsonDecoder(JsonFormat format, List<Integer> columns, List<Integer> slots) {
        super(format, format.schema().select(slots).types());
        wanted = format.schema().select(slots);
        slotOfOutput = columns.stream().map(slots::indexOf).toList();
        translator = format.translator(false);
        parts = slots.stream().map(format::part).filter(Objects::nonNull).toArray(MessagePart[]::new);
        List<Integer> inValue = slots.subList(0, slots.size() - parts.length);
        members = new ObjectScanner(format.schema().fields(), inValue);
        readers = format.schema().select(inValue).types().stream()
                .map(format.forms()::reader)
                .toArray(ValueReader[]::new);
    }

    @Override
    int decodeMessage(Messages message, ColumnBuilder[] builders, Consumer<InputError> errors) {
        try {
            if (!scan(message.bytes(), message.start(), message.end())) {
                return 0;
            }
        } catch (BrokenMessageException e) {
            report(message, null, FreshetException.describe(e), errors);
            return 0;
        }
        byte[] bytes = scanner.bytes;
        for (int slot = 0; slot < readers.length; slot++) {
            String fault = readers[slot].read(
                    members.token(slot), bytes, members.start(slot), members.end(slot), builders[slot]);
            if (fault != null) {
                report(message, wanted.field(slot).name(), fault, errors);
            }
        }
        for (int slot = readers.length; slot < builders.length; slot++) {
            String fault = parts[slot - readers.length].read(message, builders[slot]);
            if (fault != null) {
                report(message, wanted.field(slot).name(), fault, errors);
            }
        }
        return 1;
    }

    @Override
    Delta assemble(int rows, List<Column> columns) {
        return Delta.inserts(rows, slotOfOutput.stream().map(columns::get).toList());
    }

    private boolean scan(byte[] bytes, int start, int end) {
        checkSize(end - start);
        if (!(translator == null
                ? scanner.openMessage(bytes, start, end)
                : openTranslated(translator, bytes, start, end))) {
            return false;
        }
        members.scan(scanner);
        scanner.closeMessage();
        return true;
    }

    private boolean openTranslated(Translator from, byte[] bytes, int start, int end) {
        byte[] json = from.toJson(bytes, start, end);
        return scanner.openMessage(json, 0, json.length);
    }
}
