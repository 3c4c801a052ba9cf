package io.freshet.engine.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Integers;
import io.freshet.engine.value.TextForms;
import io.freshet.engine.value.TextParser;
import io.freshet.engine.value.Zones;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;

/** Converts values between the types that {@link Coercions} allows. A nested value fails whole if a member does. */
final class Casts {
    static final String NAME = "cast";

    /** A cast is typed by its target, not by its argument, so no call resolves to it. */
    static final Overload FUNCTION =
            Overload.of(NAME, operands -> null, Casts::bind).rising();

    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);

    private Casts() {}

    /** Appends the conversion of one value that is not NULL. */
    @FunctionalInterface
    interface Conversion {
        void append(Column in, int row, ColumnBuilder out);

        default void appendNullable(Column in, int row, ColumnBuilder out) {
            if (in.isNull(row)) {
                out.appendNull();
            } else {
                append(in, row, out);
            }
        }
    }

    /** Whether a column of one type is, as it stands, a column of the other. */
    static boolean keepsValues(Type from, Type to) {
        if (from.isInteger() && to.isInteger()) {
            return Integers.bits(from) <= Integers.bits(to);
        }
        if ((from.isInteger() || from.kind() == Kind.DECIMAL) && to.kind() == Kind.DECIMAL) {
            Type source = Integers.asDecimal(from);
            return from.layout() == to.layout() && source.scale() == to.scale() && source.precision() <= to.precision();
        }
        return from.equals(to) || (from.kind() == Kind.REAL && to.kind() == Kind.DOUBLE);
    }

    private static Kernel bind(CallSite site) {
        Type from = site.parameter(0);
        if (keepsValues(from, site.result())) {
            return in -> in.column(0);
        }
        Conversion conversion = conversion(from, site.result(), site.zone());
        return Kernels.values((in, row, out) -> conversion.append(in.column(0), row, out));
    }

    static Conversion conversion(Type from, Type to, ZoneId zone) {
        if (keepsValues(from, to)) {
            return (in, row, out) -> out.appendFrom(in, row);
        }
        if (from.kind() == Kind.VARCHAR) {
            return fromText(to, zone);
        }
        if (to.kind() == Kind.VARCHAR) {
            return toText(from, zone);
        }
        if (from.kind() == Kind.JSONB) {
            return JsonValues.conversion(to, zone);
        }
        if (from.isNumeric() && to.isNumeric()) {
            return NumericCasts.conversion(from, to);
        }
        return switch (to.kind()) {
            case ARRAY, MAP -> ofArrays(conversion(from.element(), to.element(), zone));
            case STRUCT ->
                ofStructs(IntStream.range(0, to.fields().size())
                        .mapToObj(index -> conversion(
                                from.fields().get(index).type(),
                                to.fields().get(index).type(),
                                zone))
                        .toList());
            case INTERVAL -> (in, row, out) -> ((WideColumn.Builder) out).append(0, ((LongColumn) in).get(row));
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
                (in, row, out) ->
                        ((LongColumn.Builder) out).append(fromWallClock(wallClock(from, in, row, zone), to, zone));
            default -> (in, row, out) -> ((LongColumn.Builder) out).append(((LongColumn) in).get(row) == 0 ? 0 : 1);
        };
    }

    private static long wallClock(Type type, Column in, int row, ZoneId zone) {
        return switch (type.kind()) {
            case INTERVAL -> ((WideColumn) in).low()[row];
            case DATE -> Math.multiplyExact(((LongColumn) in).get(row), Dates.MICROS_PER_DAY);
            case TIMESTAMPTZ -> Zones.toLocal(((LongColumn) in).get(row), zone);
            default -> ((LongColumn) in).get(row);
        };
    }

    private static long fromWallClock(long local, Type type, ZoneId zone) {
        return switch (type.kind()) {
            case TIME -> Dates.timeOf(local);
            case DATE -> Failures.checked(Dates.dayOf(local), type);
            case TIMESTAMPTZ -> Failures.checked(Zones.toInstant(local, zone), type);
            default -> Failures.checked(local, type);
        };
    }

    private static Conversion fromText(Type to, ZoneId zone) {
        TextParser parser = new TextParser(true);
        return (in, row, out) -> {
            BytesColumn text = (BytesColumn) in;
            if (!TextForms.tryParse(parser, to, text.bytes(), text.start(row), text.end(row), zone, out)) {
                throw new FreshetException(
                        parser.outOfRange() ? ErrorCode.OUT_OF_RANGE : ErrorCode.INVALID_VALUE,
                        TextForms.refusal(to, text.string(row), parser.outOfRange()));
            }
        };
    }

    private static Conversion toText(Type from, ZoneId zone) {
        if (from.kind() == Kind.BOOLEAN) {
            return (in, row, out) -> ((BytesColumn.Builder) out).append(((LongColumn) in).get(row) != 0 ? TRUE : FALSE);
        }
        if (from.isInteger()) {
            return (in, row, out) -> {
                BytesColumn.Builder text = (BytesColumn.Builder) out;
                text.closeValue(NumberOutput.outputLong(((LongColumn) in).get(row), text.reserve(20), text.position()));
            };
        }
        return (in, row, out) -> ((BytesColumn.Builder) out).append(TextForms.formatValue(from, in, row, zone));
    }

    private static Conversion ofArrays(Conversion elements) {
        return (in, row, out) -> {
            ArrayColumn source = (ArrayColumn) in;
            ArrayColumn.Builder target = (ArrayColumn.Builder) out;
            for (int at = source.start(row); at < source.end(row); at++) {
                elements.appendNullable(source.elements(), at, target.elements());
            }
            target.closeArray();
        };
    }

    private static Conversion ofStructs(List<Conversion> fields) {
        return (in, row, out) -> {
            StructColumn.Builder target = (StructColumn.Builder) out;
            for (int index = 0; index < fields.size(); index++) {
                fields.get(index)
                        .appendNullable(
                                ((StructColumn) in).fields().get(index),
                                row,
                                target.fields().get(index));
            }
            target.closeStruct();
        };
    }
}
