package io.freshet.iceberg.write;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.parquet.Constants;
import io.freshet.iceberg.schema.IcebergTypes;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** A partition field or sort key of a table, bound to the columns of the rows that are written. */
final class BoundTransform {
    private final String subject;
    private final org.apache.iceberg.types.Type stored;
    private final Source source;
    private final UnaryOperator<Column> kernel;

    private record Source(Type type, Function<Delta, Column> column) {}

    /** Refuses a transform that Iceberg's version 3 does not define. */
    BoundTransform(WriteTarget target, Schema columns, int sourceId, Transform<?, ?> transform) {
        subject = "%s of column \"%s\" in Iceberg table \"%s\""
                .formatted(transform, target.schema().findColumnName(sourceId), target.name());
        NestedField field = target.schema().findField(sourceId);
        if (transform.isVoid()) {
            stored = org.apache.iceberg.types.Types.IntegerType.get();
            source = constant(Type.INTEGER, null);
            kernel = UnaryOperator.identity();
            return;
        }
        if (field == null || !transform.canTransform(field.type())) {
            throw notSupported();
        }
        stored = transform.getResultType(field.type());
        source = find(target.schema().columns(), columns.fields(), Delta::columns, field);
        kernel = kernel(transform.toString(), source.type());
    }

    /** A column whose order and equality are those of the transformed values. */
    Column apply(Delta rows) {
        return kernel.apply(source.column().apply(rows));
    }

    /** A type with the layout of what {@link #apply} gives. */
    Type type() {
        return switch (stored.typeId()) {
            case DECIMAL, STRING, BINARY, FIXED, UUID -> source.type();
            default -> Type.BIGINT;
        };
    }

    /** One of the values that {@link #apply} gave, as Iceberg holds it. */
    @Nullable
    Object value(Column values, int row) {
        if (values.isNull(row)) {
            return null;
        }
        if (values instanceof BytesColumn bytes) {
            byte[] copy = Arrays.copyOfRange(bytes.bytes(), bytes.start(row), bytes.end(row));
            return switch (stored.typeId()) {
                case STRING -> bytes.string(row);
                case UUID -> UUIDUtil.convert(copy);
                default -> ByteBuffer.wrap(copy);
            };
        }
        if (type().kind() == Kind.DECIMAL) {
            return decimal(values, row);
        }
        long value = ((LongColumn) values).get(row);
        return switch (stored.typeId()) {
            case BOOLEAN -> Boolean.valueOf(value != 0);
            case INTEGER, DATE -> Integer.valueOf((int) value);
            case FLOAT -> Float.valueOf((float) TransformKernels.toDouble(value));
            case DOUBLE -> Double.valueOf(TransformKernels.toDouble(value));
            default -> Long.valueOf(value);
        };
    }

    /** Truncation rounds down, which can take a negative number out of its type. No manifest could hold that. */
    private BigDecimal decimal(Column values, int row) {
        BigDecimal value = new BigDecimal(TransformKernels.unscaled(values, row), type().scale());
        if (value.precision() > type().precision()) {
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE, "%s gives %s, which does not fit %s".formatted(subject, value, type()));
        }
        return value;
    }

    private UnaryOperator<Column> kernel(String transform, Type type) {
        int bracket = transform.indexOf('[');
        String name = bracket < 0 ? transform : transform.substring(0, bracket);
        int size = bracket < 0 ? 0 : Integer.parseInt(transform, bracket + 1, transform.length() - 1, 10);
        return switch (name) {
            case "identity" -> TransformKernels::identity;
            case "year", "month", "day", "hour" -> column -> TransformKernels.time(column, type, name);
            case "bucket" -> column -> TransformKernels.bucket(column, type, size);
            case "truncate" -> column -> TransformKernels.truncate(column, type, size);
            default -> throw notSupported();
        };
    }

    /** Descends through structs. A field that the rows lack has the value that readers give it. */
    private Source find(
            List<NestedField> fields, List<Field> supplied, Function<Delta, List<Column>> columns, NestedField wanted) {
        for (NestedField field : fields) {
            boolean found = field.fieldId() == wanted.fieldId();
            if (!found
                    && !(field.type().isStructType()
                            && field.type().asStructType().asSchema().findField(wanted.fieldId()) != null)) {
                continue;
            }
            int index = Lists.transform(supplied, Field::name).indexOf(field.name());
            if (index < 0) {
                return constant(IcebergTypes.fromField(wanted), found ? wanted.initialDefault() : null);
            }
            Type type = supplied.get(index).type();
            if (found) {
                return new Source(type, rows -> columns.apply(rows).get(index));
            }
            if (type.kind() == Kind.STRUCT) {
                return find(
                        field.type().asStructType().fields(),
                        type.fields(),
                        rows -> ((StructColumn) columns.apply(rows).get(index)).fields(),
                        wanted);
            }
        }
        throw notSupported();
    }

    private static Source constant(Type type, @Nullable Object value) {
        Column one = Constants.of(type, value);
        return new Source(type, rows -> one.take(new int[rows.size()], rows.size()));
    }

    private FreshetException notSupported() {
        return new FreshetException(ErrorCode.NOT_SUPPORTED, "writing by " + subject + " is not supported");
    }
}
