package io.freshet.connectors.kafka;

import com.google.common.base.Utf8;
import com.google.common.math.LongMath;
import io.freshet.connectors.json.MessagePart;
import io.freshet.connectors.json.Messages;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A column that {@code INCLUDE} adds, with RisingWave's names and types.
 *
 * @param header the one header that it holds, of which the last counts
 */
record IncludedColumn(Part part, @Nullable String header, Field field) implements MessagePart {
    private static final Type HEADERS =
            Type.array(Type.struct(List.of(new Field("key", Type.VARCHAR), new Field("value", Type.VARBINARY))));

    enum Part {
        KEY,
        TIMESTAMP,
        PARTITION,
        OFFSET,
        HEADER
    }

    static IncludedColumn of(String subject, SourceSpec.Included included, boolean textKeys) {
        Part part = com.google.common.base.Enums.getIfPresent(
                        Part.class, included.part().toUpperCase(Locale.ROOT))
                .orNull();
        String header = included.header();
        Type given = included.type();
        if (part == null || (header != null && part != Part.HEADER)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    subject + " cannot INCLUDE " + included.part() + (header == null ? "" : " '" + header + "'")
                            + "; a Kafka message has key, timestamp, partition, offset and header ['name']");
        }
        if (given != null && !given.equals(Type.VARCHAR) && !given.equals(Type.VARBINARY)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "header '" + header + "' of " + subject + " can be VARCHAR or BYTEA, not " + given);
        }
        Type type =
                switch (part) {
                    case KEY -> textKeys ? Type.VARCHAR : Type.VARBINARY;
                    case TIMESTAMP -> Type.TIMESTAMPTZ;
                    case PARTITION, OFFSET -> Type.VARCHAR;
                    case HEADER -> header == null ? HEADERS : Objects.requireNonNullElse(given, Type.VARBINARY);
                };
        String name = "_rw_kafka_" + included.part() + (header == null ? "" : "_" + header);
        return new IncludedColumn(part, header, new Field(Objects.requireNonNullElse(included.alias(), name), type));
    }

    @Override
    public @Nullable String read(Messages message, ColumnBuilder builder) {
        ConsumerRecord<ByteBuffer, ByteBuffer> record = ((KafkaReader.Records) message).record();
        return switch (part) {
            case KEY -> appendBytes(record.key(), builder);
            case TIMESTAMP -> appendTime(record.timestamp(), builder);
            case PARTITION -> appendNumber(record.partition(), builder);
            case OFFSET -> appendNumber(record.offset(), builder);
            case HEADER ->
                header == null
                        ? appendHeaders(record, builder)
                        : appendBytes(valueOf(record.headers().lastHeader(header)), builder);
        };
    }

    @Override
    public boolean isKey() {
        return part == Part.KEY;
    }

    private @Nullable String appendBytes(@Nullable ByteBuffer value, ColumnBuilder builder) {
        if (value == null) {
            builder.appendNull();
            return null;
        }
        int start = value.arrayOffset() + value.position();
        if (field.type().equals(Type.VARCHAR) && !Utf8.isWellFormed(value.array(), start, value.remaining())) {
            builder.appendNull();
            return "the bytes are not UTF-8";
        }
        ((BytesColumn.Builder) builder).append(value.array(), start, value.remaining());
        return null;
    }

    private @Nullable String appendHeaders(ConsumerRecord<ByteBuffer, ByteBuffer> record, ColumnBuilder builder) {
        ArrayColumn.Builder headers = (ArrayColumn.Builder) builder;
        StructColumn.Builder entries = (StructColumn.Builder) headers.elements();
        for (Header entry : record.headers()) {
            ((BytesColumn.Builder) entries.fields().get(0)).append(entry.key());
            appendBytes(valueOf(entry), entries.fields().get(1));
            entries.closeStruct();
        }
        headers.closeArray();
        return null;
    }

    private static @Nullable String appendTime(long millis, ColumnBuilder builder) {
        long micros = LongMath.saturatedMultiply(millis, 1000);
        if (millis >= 0 && Dates.isTimestamp(micros)) {
            ((LongColumn.Builder) builder).append(micros);
            return null;
        }
        builder.appendNull();
        return millis < 0 ? null : "the timestamp " + millis + " is out of range";
    }

    private static @Nullable String appendNumber(long number, ColumnBuilder builder) {
        ((BytesColumn.Builder) builder).append(Long.toString(number));
        return null;
    }

    private static @Nullable ByteBuffer valueOf(@Nullable Header entry) {
        return entry == null || entry.value() == null ? null : ByteBuffer.wrap(entry.value());
    }
}
