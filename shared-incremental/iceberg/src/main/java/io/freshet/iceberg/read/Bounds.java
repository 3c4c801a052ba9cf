package io.freshet.iceberg.read;

import java.nio.ByteBuffer;
import java.util.Comparator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The least and the greatest value that a field may have, NULL aside, as Iceberg holds values. */
public record Bounds(Object lower, Object upper, Comparator<Object> order) {
    public static Bounds between(Object lower, Object upper, NestedField field) {
        return new Bounds(lower, upper, Comparators.forType(field.type().asPrimitiveType()));
    }

    /** What a file's statistics say; null if they are missing, or if writers do not agree on the type's order. */
    public static @Nullable Bounds of(ContentFile<?> file, NestedField field) {
        ByteBuffer lower =
                file.lowerBounds() == null ? null : file.lowerBounds().get(field.fieldId());
        ByteBuffer upper =
                file.upperBounds() == null ? null : file.upperBounds().get(field.fieldId());
        if (lower == null || upper == null) {
            return null;
        }
        return switch (field.type().typeId()) {
            case INTEGER, LONG, DATE, TIME, TIMESTAMP, DECIMAL, STRING ->
                between(
                        Conversions.fromByteBuffer(field.type(), lower),
                        Conversions.fromByteBuffer(field.type(), upper),
                        field);
            default -> null;
        };
    }

    public Bounds union(Bounds other) {
        return new Bounds(
                order.compare(lower, other.lower) <= 0 ? lower : other.lower,
                order.compare(upper, other.upper) >= 0 ? upper : other.upper,
                order);
    }

    public boolean overlaps(Bounds other) {
        return order.compare(lower, other.upper) <= 0 && order.compare(other.lower, upper) <= 0;
    }
}
