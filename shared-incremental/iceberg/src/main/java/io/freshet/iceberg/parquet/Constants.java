package io.freshet.iceberg.parquet;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Type;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** The values of fields that a file does not store: defaults and partition values, as Iceberg holds them. */
public final class Constants {
    private Constants() {}

    /** A column of one row. */
    public static Column of(Type type, @Nullable Object value) {
        ColumnBuilder builder = ColumnBuilder.of(type, 1);
        if (builder instanceof LongColumn.Builder longs && (value instanceof Integer || value instanceof Long)) {
            longs.append(((Number) value).longValue());
        } else if (value instanceof CharSequence text) {
            JavaValues.append(type, builder, text.toString());
        } else if (value instanceof ByteBuffer bytes) {
            JavaValues.append(type, builder, ByteBuffers.toByteArray(bytes));
        } else if (value instanceof UUID uuid) {
            JavaValues.append(type, builder, UUIDUtil.convert(uuid));
        } else {
            JavaValues.append(type, builder, value);
        }
        return builder.build();
    }
}
