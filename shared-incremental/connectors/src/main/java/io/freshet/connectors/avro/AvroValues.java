package io.freshet.connectors.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.freshet.connectors.encode.JsonBuffer;
import io.freshet.connectors.json.BrokenMessageException;
import io.freshet.connectors.json.JsonFormat;
import io.freshet.connectors.json.LogicalType;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a writer's schema into code that copies its values to JSON. Where there is a reader's schema too, fields take
 * the reader's names by way of either side's aliases, and those that the writer lacks take the reader's defaults.
 */
final class AvroValues {
    private static final int MAX_DEPTH = 200;

    /** JSON is wordier than Avro; without a limit, a few bytes could claim billions of nulls. */
    private static final int MAX_JSON_BYTES = 4 * JsonFormat.MAX_MESSAGE_BYTES;

    private final JsonBuffer buffer;
    private final boolean takesDefaults;
    private final Consumer<String> onMissing;
    private final Map<List<?>, Copier> records = new HashMap<>();

    /** Copies one value, which has {@code depth} others around it. */
    @FunctionalInterface
    interface Copier {
        void copy(AvroInput in, JsonGenerator out, int depth) throws IOException;
    }

    /** {@code onMissing} is told each field that a target wants, a value lacks, and no default fills. */
    AvroValues(JsonBuffer buffer, boolean takesDefaults, Consumer<String> onMissing) {
        this.takesDefaults = takesDefaults;
        this.buffer = buffer;
        this.onMissing = onMissing;
    }

    /** A date or time stays a number if its target is numeric. */
    Copier compile(Schema writer, @Nullable Schema reader, @Nullable Type target) {
        Schema like = counterpart(writer, reader);
        return switch (writer.getType()) {
            case NULL -> (in, out, depth) -> out.writeNull();
            case BOOLEAN -> (in, out, depth) -> out.writeBoolean(in.readLittleEndian(1) != 0);
            case INT, LONG ->
                number(target != null && target.isNumeric() ? null : LogicalType.named(AvroTypes.meaning(writer)));
            case FLOAT ->
                (in, out, depth) ->
                        writeFloat(Float.intBitsToFloat((int) in.readLittleEndian(Float.BYTES)), target, out);
            case DOUBLE ->
                (in, out, depth) -> out.writeNumber(Double.longBitsToDouble(in.readLittleEndian(Double.BYTES)));
            case STRING -> AvroValues::copyString;
            case BYTES, FIXED -> binary(writer, target);
            case ENUM ->
                (in, out, depth) -> out.writeString(writer.getEnumSymbols()
                        .get(in.readIndex(writer.getEnumSymbols().size())));
            case ARRAY ->
                collection(
                        false,
                        compile(writer.getElementType(), like == null ? null : like.getElementType(), item(target)));
            case MAP ->
                collection(
                        true, compile(writer.getValueType(), like == null ? null : like.getValueType(), item(target)));
            case RECORD ->
                isVariableDecimal(writer, target) ? AvroValues::copyVariableDecimal : record(writer, like, target);
            case UNION -> {
                List<Copier> branches = writer.getTypes().stream()
                        .map(branch -> compile(branch, reader, target))
                        .toList();
                yield (in, out, depth) ->
                        branches.get(in.readIndex(branches.size())).copy(in, out, depth);
            }
        };
    }

    private Copier record(Schema writer, @Nullable Schema reader, @Nullable Type target) {
        List<?> key = Arrays.asList(writer.getFullName(), reader == null ? null : reader.getFullName(), target);
        Copier known = records.get(key);
        if (known != null) {
            return known;
        }
        List<SerializedString> names = new ArrayList<>();
        List<Copier> values = new ArrayList<>();
        Copier copier = (in, out, depth) -> {
            checkLimits(depth);
            out.writeStartObject();
            for (int index = 0; index < names.size(); index++) {
                out.writeFieldName(names.get(index));
                values.get(index).copy(in, out, depth + 1);
            }
            out.writeEndObject();
        };
        // Its fields may refer to it, so it is known before they are compiled.
        records.put(key, copier);
        List<Schema.Field> unmatched = new ArrayList<>(reader == null ? List.of() : reader.getFields());
        for (Schema.Field field : writer.getFields()) {
            Schema.Field match = unmatched.stream()
                    .filter(other -> matches(field, other, writer))
                    .findFirst()
                    .orElse(null);
            unmatched.remove(match);
            String name = match == null ? field.name() : match.name();
            names.add(new SerializedString(name));
            values.add(compile(field.schema(), match == null ? null : match.schema(), member(target, name)));
        }
        for (Schema.Field field : unmatched) {
            byte[] encoded = takesDefaults ? encodedDefault(field) : null;
            if (encoded != null) {
                Copier value = new AvroValues(buffer, true, onMissing)
                        .compile(field.schema(), null, member(target, field.name()));
                names.add(new SerializedString(field.name()));
                values.add((in, out, depth) -> value.copy(new AvroInput(encoded, 0, encoded.length), out, depth));
            } else if (member(target, field.name()) != null) {
                names.add(new SerializedString(field.name()));
                values.add((in, out, depth) -> {
                    onMissing.accept(field.name());
                    out.writeNull();
                });
            }
        }
        return copier;
    }

    private Copier collection(boolean map, Copier items) {
        return (in, out, depth) -> {
            checkLimits(depth);
            if (map) {
                out.writeStartObject();
            } else {
                out.writeStartArray();
            }
            for (long count = in.readBlock(); count != 0; count = in.readBlock()) {
                for (long left = count; left != 0; left--) {
                    checkLimits(depth);
                    if (map) {
                        int start = in.takeString();
                        out.writeFieldName(new String(in.bytes, start, in.at - start, UTF_8));
                    }
                    items.copy(in, out, depth + 1);
                }
            }
            if (map) {
                out.writeEndObject();
            } else {
                out.writeEndArray();
            }
        };
    }

    private void checkLimits(int depth) {
        if (depth >= MAX_DEPTH) {
            throw new BrokenMessageException("the message passes the limit of " + MAX_DEPTH + " levels of nesting");
        }
        if (buffer.size() > MAX_JSON_BYTES) {
            throw new BrokenMessageException("the message passes the limit of 64 MiB once it is decoded");
        }
    }

    private static Copier number(@Nullable LogicalType logical) {
        return logical == null
                ? (in, out, depth) -> out.writeNumber(in.readLong())
                : (in, out, depth) -> out.writeString(logical.text(in.readLong()));
    }

    private static void writeFloat(float value, @Nullable Type target, JsonGenerator out) throws IOException {
        if (target != null && target.kind() == Kind.DOUBLE) {
            out.writeNumber((double) value);
        } else {
            out.writeNumber(value);
        }
    }

    private static void copyString(AvroInput in, JsonGenerator out, int depth) throws IOException {
        int start = in.takeString();
        out.writeUTF8String(in.bytes, start, in.at - start);
    }

    private static Copier binary(Schema writer, @Nullable Type target) {
        int size = writer.getType() == Schema.Type.FIXED ? writer.getFixedSize() : -1;
        if (writer.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return (in, out, depth) ->
                    out.writeString(LogicalType.decimalText(readBytes(in, size), decimal.getScale()));
        }
        if (writer.getLogicalType() instanceof LogicalTypes.Duration) {
            return (in, out, depth) ->
                    out.writeString(in.readLittleEndian(Integer.BYTES) + " months " + in.readLittleEndian(Integer.BYTES)
                            + " days " + in.readLittleEndian(Integer.BYTES) + " milliseconds");
        }
        if (writer.getLogicalType() instanceof LogicalTypes.Uuid) {
            return (in, out, depth) -> {
                ByteBuffer halves = ByteBuffer.wrap(readBytes(in, size));
                out.writeString(new UUID(halves.getLong(), halves.getLong()).toString());
            };
        }
        if (size < 0 && target != null && target.kind() == Kind.VARCHAR) {
            return AvroValues::copyString;
        }
        return (in, out, depth) -> out.writeString("\\x" + HexFormat.of().formatHex(readBytes(in, size)));
    }

    private static byte[] readBytes(AvroInput in, int fixedSize) {
        int start = in.take(fixedSize < 0 ? in.readLong() : fixedSize);
        return Arrays.copyOfRange(in.bytes, start, in.at);
    }

    private static boolean isVariableDecimal(Schema record, @Nullable Type target) {
        return AvroTypes.meaning(record).equals("VariableScaleDecimal")
                && (target == null || target.kind() != Kind.STRUCT)
                && record.getFields().stream()
                        .map(field -> field.schema().getType())
                        .toList()
                        .equals(List.of(Schema.Type.INT, Schema.Type.BYTES));
    }

    private static void copyVariableDecimal(AvroInput in, JsonGenerator out, int depth) throws IOException {
        int scale = (int) in.readLong();
        out.writeString(LogicalType.decimalText(readBytes(in, -1), scale));
    }

    private static boolean matches(Schema.Field written, Schema.Field read, Schema writer) {
        return written.name().equals(read.name())
                || (writer.getField(read.name()) == null
                        && (read.aliases().contains(written.name())
                                || written.aliases().contains(read.name())));
    }

    private static byte @Nullable [] encodedDefault(Schema.Field field) {
        if (!field.hasDefaultValue()) {
            return null;
        }
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new GenericDatumWriter<>(field.schema())
                    .write(
                            GenericData.get().getDefaultValue(field),
                            EncoderFactory.get().directBinaryEncoder(bytes, null));
            return bytes.toByteArray();
        } catch (IOException | AvroRuntimeException | ClassCastException invalidDefault) {
            return null;
        }
    }

    /** The reader's schema, or the branch of it, that is of the writer's kind. */
    private static @Nullable Schema counterpart(Schema writer, @Nullable Schema reader) {
        if (reader == null) {
            return null;
        }
        List<Schema> alike = (reader.isUnion() ? reader.getTypes() : List.of(reader))
                .stream().filter(branch -> branch.getType() == writer.getType()).toList();
        return alike.size() == 1
                ? alike.get(0)
                : alike.stream()
                        .filter(branch -> branch.getName().equals(writer.getName()))
                        .findFirst()
                        .orElse(null);
    }

    private static @Nullable Type item(@Nullable Type target) {
        if (target == null) {
            return null;
        }
        return switch (target.kind()) {
            case ARRAY -> target.element();
            case MAP -> target.element().fieldTypes().get(1);
            default -> null;
        };
    }

    private static @Nullable Type member(@Nullable Type target, String name) {
        if (target == null || target.kind() != Kind.STRUCT) {
            return null;
        }
        return target.fields().stream()
                .filter(field -> field.name().equalsIgnoreCase(name))
                .min(Comparator.comparing(field -> !field.name().equals(name)))
                .map(Field::type)
                .orElse(null);
    }
}
