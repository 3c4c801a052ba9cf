package io.freshet.iceberg.metastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A struct in Thrift's binary protocol, by field id. It keeps each field as the bytes that came, so one that is read,
 * changed and sent back loses nothing that a later version of the service added.
 */
final class ThriftStruct {
    private static final byte STOP = 0;
    private static final byte BOOL = 2;
    private static final byte BYTE = 3;
    private static final byte DOUBLE = 4;
    private static final byte I16 = 6;
    private static final byte I32 = 8;
    private static final byte I64 = 10;
    private static final byte STRING = 11;
    private static final byte STRUCT = 12;
    private static final byte MAP = 13;
    private static final byte SET = 14;
    private static final byte LIST = 15;
    private static final int MAX_DEPTH = 32;

    private final Map<Integer, Value> fields = new TreeMap<>();

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Value(byte type, byte[] bytes) {}

    static ThriftStruct read(DataInputStream input) throws IOException {
        ThriftStruct struct = new ThriftStruct();
        for (byte type = input.readByte(); type != STOP; type = input.readByte()) {
            int id = input.readShort();
            ByteArrayDataOutput value = ByteStreams.newDataOutput();
            copy(type, input, value, 0);
            struct.fields.put(id, new Value(type, value.toByteArray()));
        }
        return struct;
    }

    byte[] encode() {
        ByteArrayDataOutput output = ByteStreams.newDataOutput();
        fields.forEach((id, value) -> {
            output.writeByte(value.type());
            output.writeShort(id);
            output.write(value.bytes());
        });
        output.writeByte(STOP);
        return output.toByteArray();
    }

    /** The ids of the fields that are present, in order. */
    Set<Integer> ids() {
        return fields.keySet();
    }

    ThriftStruct with(int id, boolean flag) {
        return put(id, BOOL, output -> output.writeBoolean(flag));
    }

    ThriftStruct with(int id, int number) {
        return put(id, I32, output -> output.writeInt(number));
    }

    ThriftStruct with(int id, long number) {
        return put(id, I64, output -> output.writeLong(number));
    }

    ThriftStruct with(int id, @Nullable String text) {
        return text == null ? this : put(id, STRING, output -> writeString(output, text));
    }

    ThriftStruct with(int id, ThriftStruct struct) {
        return put(id, STRUCT, output -> output.write(struct.encode()));
    }

    ThriftStruct with(int id, Map<String, String> map) {
        return put(id, MAP, output -> {
            output.writeByte(STRING);
            output.writeByte(STRING);
            output.writeInt(map.size());
            map.forEach((key, value) -> Stream.of(key, value).forEach(text -> writeString(output, text)));
        });
    }

    ThriftStruct withStructs(int id, List<ThriftStruct> structs) {
        return putList(id, STRUCT, structs, (output, struct) -> output.write(struct.encode()));
    }

    ThriftStruct withStrings(int id, List<String> texts) {
        return putList(id, STRING, texts, ThriftStruct::writeString);
    }

    /** A string, which is empty if the field is absent. */
    String string(int id) {
        return get(id, ThriftStruct::readString).orElse("");
    }

    int int32(int id) {
        return get(id, DataInputStream::readInt).orElseThrow();
    }

    long int64(int id) {
        return get(id, DataInputStream::readLong).orElseThrow();
    }

    ThriftStruct struct(int id) {
        return get(id, ThriftStruct::read).orElseGet(ThriftStruct::new);
    }

    List<String> strings(int id) {
        return list(id, ThriftStruct::readString);
    }

    List<ThriftStruct> structs(int id) {
        return list(id, ThriftStruct::read);
    }

    Map<String, String> map(int id) {
        Map<String, String> map = new HashMap<>();
        get(id, input -> {
            input.readShort();
            for (int left = input.readInt(); left > 0; left--) {
                map.put(readString(input), readString(input));
            }
            return map;
        });
        return map;
    }

    static void writeString(ByteArrayDataOutput output, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        output.writeInt(bytes.length);
        output.write(bytes);
    }

    static String readString(DataInputStream input) throws IOException {
        return new String(readBytes(input, input.readInt()), UTF_8);
    }

    private interface Reader<T> {
        T read(DataInputStream input) throws IOException;
    }

    private <T> Optional<T> get(int id, Reader<T> reader) {
        Value value = fields.get(id);
        try {
            return value == null
                    ? Optional.empty()
                    : Optional.of(reader.read(new DataInputStream(new ByteArrayInputStream(value.bytes()))));
        } catch (IOException e) {
            throw new UncheckedIOException("the reply is malformed", e);
        }
    }

    private <T> List<T> list(int id, Reader<T> element) {
        List<T> list = new ArrayList<>();
        get(id, input -> {
            input.readByte();
            for (int left = input.readInt(); left > 0; left--) {
                list.add(element.read(input));
            }
            return list;
        });
        return list;
    }

    private <T> ThriftStruct putList(int id, byte type, List<T> items, BiConsumer<ByteArrayDataOutput, T> element) {
        return put(id, LIST, output -> {
            output.writeByte(type);
            output.writeInt(items.size());
            items.forEach(item -> element.accept(output, item));
        });
    }

    private ThriftStruct put(int id, byte type, Consumer<ByteArrayDataOutput> writer) {
        ByteArrayDataOutput output = ByteStreams.newDataOutput();
        writer.accept(output);
        fields.put(id, new Value(type, output.toByteArray()));
        return this;
    }

    private static void copy(byte type, DataInputStream input, ByteArrayDataOutput output, int depth)
            throws IOException {
        if (depth > MAX_DEPTH) {
            throw new IOException("the reply is nested too deeply");
        }
        switch (type) {
            case BOOL, BYTE -> output.writeByte(input.readByte());
            case I16 -> output.writeShort(input.readShort());
            case I32 -> output.writeInt(input.readInt());
            case I64, DOUBLE -> output.writeLong(input.readLong());
            case STRING -> {
                byte[] bytes = readBytes(input, input.readInt());
                output.writeInt(bytes.length);
                output.write(bytes);
            }
            case STRUCT -> {
                for (byte field = input.readByte(); field != STOP; field = input.readByte()) {
                    output.writeByte(field);
                    output.writeShort(input.readShort());
                    copy(field, input, output, depth + 1);
                }
                output.writeByte(STOP);
            }
            case MAP, SET, LIST -> {
                byte[] types = readBytes(input, type == MAP ? 2 : 1);
                int size = input.readInt();
                output.write(types);
                output.writeInt(size);
                for (int item = 0; item < size; item++) {
                    for (byte part : types) {
                        copy(part, input, output, depth + 1);
                    }
                }
            }
            default -> throw new IOException("the reply has the unknown Thrift type " + type);
        }
    }

    private static byte[] readBytes(DataInputStream input, int length) throws IOException {
        byte[] bytes = input.readNBytes(Math.max(0, length));
        if (bytes.length != length) {
            throw new EOFException("the reply ends early");
        }
        return bytes;
    }
}
