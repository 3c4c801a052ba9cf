package io.freshet.connectors.json;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads arrays from JSON arrays, and structs and maps from JSON objects, by scanning the checked text once more. */
abstract class NestedReader implements ValueReader {
    private final Type type;
    private final JsonScanner scanner = new JsonScanner();

    private NestedReader(Type type) {
        this.type = type;
    }

    static NestedReader of(Type type, ValueForms forms) {
        return switch (type.kind()) {
            case ARRAY -> new OfArray(type, forms);
            case MAP -> new OfMap(type, forms);
            default -> new OfStruct(type, forms);
        };
    }

    @Override
    public final @Nullable String read(byte token, byte[] bytes, int start, int end, ColumnBuilder builder) {
        if (token == Token.NULL) {
            builder.appendNull();
            return null;
        }
        if (token != (type.kind() == Kind.ARRAY ? Token.ARRAY : Token.OBJECT)) {
            return ValueReader.refuse(type, token, bytes, start, end, false, builder);
        }
        scanner.open(bytes, start, end);
        return readItems(scanner, builder);
    }

    abstract @Nullable String readItems(JsonScanner in, ColumnBuilder builder);

    private static final class OfArray extends NestedReader {
        private final ValueReader elements;

        OfArray(Type type, ValueForms forms) {
            super(type);
            elements = forms.part("items").reader(type.element());
        }

        @Override
        @Nullable
        String readItems(JsonScanner in, ColumnBuilder builder) {
            ArrayColumn.Builder arrays = (ArrayColumn.Builder) builder;
            String firstFault = null;
            in.at++;
            for (int index = 1; in.hasNext(index == 1, ']'); index++) {
                byte token = in.value(1);
                String fault = elements.read(token, in.bytes, in.valueStart, in.at, arrays.elements());
                if (fault != null && firstFault == null) {
                    firstFault = "element " + index + ": " + fault;
                }
            }
            arrays.closeArray();
            return firstFault;
        }
    }

    private static final class OfStruct extends NestedReader {
        private final List<Field> fields;
        private final ObjectScanner members;
        private final ValueReader[] readers;

        OfStruct(Type type, ValueForms forms) {
            super(type);
            fields = type.fields();
            members = new ObjectScanner(
                    fields, IntStream.range(0, fields.size()).boxed().toList());
            readers = fields.stream()
                    .map(field -> forms.field(field.name()).reader(field.type()))
                    .toArray(ValueReader[]::new);
        }

        @Override
        @Nullable
        String readItems(JsonScanner in, ColumnBuilder builder) {
            StructColumn.Builder structs = (StructColumn.Builder) builder;
            String firstFault = null;
            members.scan(in);
            for (int slot = 0; slot < readers.length; slot++) {
                String fault = readers[slot].read(
                        members.token(slot),
                        in.bytes,
                        members.start(slot),
                        members.end(slot),
                        structs.fields().get(slot));
                if (fault != null && firstFault == null) {
                    firstFault = "field \"" + fields.get(slot).name() + "\": " + fault;
                }
            }
            structs.closeStruct();
            return firstFault;
        }
    }

    /** Of two equal keys the last value wins, and a bad key makes the whole map NULL. It allocates for each entry. */
    private static final class OfMap extends NestedReader {
        private final Type keyType;
        private final ValueReader keys;
        private final ValueReader values;

        OfMap(Type type, ValueForms forms) {
            super(type);
            keyType = type.element().fieldTypes().get(0);
            keys = forms.part("keys").reader(keyType);
            values = forms.part("values").reader(type.element().fieldTypes().get(1));
        }

        @Override
        @Nullable
        String readItems(JsonScanner in, ColumnBuilder builder) {
            ColumnBuilder parsedKeys = ColumnBuilder.of(keyType, 8);
            List<Span> spans = new ArrayList<>();
            in.beginObject();
            while (in.hasNext(spans.isEmpty(), '}')) {
                byte keyToken = in.key();
                String fault = keys.read(keyToken, in.bytes, in.valueStart, in.at, parsedKeys);
                if (fault != null) {
                    builder.appendNull();
                    return "key: " + fault;
                }
                in.colon();
                byte token = in.value(1);
                spans.add(new Span(token, in.valueStart, in.at));
            }
            return appendEntries(parsedKeys.build(), spans, in.bytes, (ArrayColumn.Builder) builder);
        }

        private @Nullable String appendEntries(
                Column parsedKeys, List<Span> spans, byte[] bytes, ArrayColumn.Builder maps) {
            Map<String, Integer> lastRows = new LinkedHashMap<>();
            for (int row = 0; row < spans.size(); row++) {
                lastRows.put(TextForms.formatValue(keyType, parsedKeys, row, ZoneOffset.UTC), row);
            }
            StructColumn.Builder entries = (StructColumn.Builder) maps.elements();
            String firstFault = null;
            for (Map.Entry<String, Integer> entry : lastRows.entrySet()) {
                Span span = spans.get(entry.getValue());
                entries.fields().get(0).appendFrom(parsedKeys, entry.getValue());
                String fault = values.read(
                        span.token(),
                        bytes,
                        span.start(),
                        span.end(),
                        entries.fields().get(1));
                entries.closeStruct();
                if (fault != null && firstFault == null) {
                    firstFault = "entry \"" + entry.getKey() + "\": " + fault;
                }
            }
            maps.closeArray();
            return firstFault;
        }

        private record Span(byte token, int start, int end) {}
    }
}
