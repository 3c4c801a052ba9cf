package io.freshet.engine.expression.variant;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Decimals;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The casts in which Trino differs from PostgreSQL. Those to and from times take their digits as a second argument. */
final class TrinoCasts {
    private static final Pattern DAY = Pattern.compile("([-+]?\\d{1,9})-(\\d{1,2})-(\\d{1,2})");
    private static final String CLOCK =
            "(?<hour>\\d{1,2}):(?<minute>\\d{1,2})(?::(?<second>\\d{1,2})(?:\\.(?<fraction>\\d+))?)?";
    private static final Pattern TIME = Pattern.compile(CLOCK);
    private static final Pattern TIMESTAMP =
            Pattern.compile("([-+]?\\d{4,})-(\\d{1,2})-(\\d{1,2})(?: (?:" + CLOCK + ")?\\s*(?<zone>.+)?)?");

    private TrinoCasts() {}

    static List<Overload> functions() {
        return List.of(
                Row.function(
                                "trino.cast",
                                row -> row.type(0).kind() == Kind.VARCHAR
                                        ? Numbers.parse(row, text -> parse(text, row))
                                        : convert(row))
                        .rising(),
                Row.function("trino.limit_length", row -> {
                    checkArgument(
                            row.text(0).length() <= row.whole(1),
                            "%s does not fit VARCHAR(%s)",
                            row.text(0),
                            row.whole(1));
                    return row.text(0);
                }));
    }

    private static Object convert(Row row) {
        Type target = row.result();
        return switch (target.kind()) {
            case VARCHAR -> print(row);
            case BOOLEAN -> Numbers.isNonzero(row);
            case REAL ->
                row.type(0).kind() == Kind.DECIMAL && row.type(0).layout() == Layout.LONG
                        ? (float) ((double) row.whole(0)
                                / (double) Decimals.powerOfTen(row.type(0).scale()))
                        : Numbers.toReal(row);
            case DECIMAL -> Numbers.toDecimal(row.floating(0), row.type(0), target);
            default -> Numbers.truncate(FloatingPoint.roundScaled(row.floating(0), 0), target);
        };
    }

    private static Object parse(String text, Row row) {
        Type target = row.result();
        return switch (target.kind()) {
            case BOOLEAN ->
                switch (Ascii.toLowerCase(text)) {
                    case "t", "true", "1" -> true;
                    case "f", "false", "0" -> false;
                    default -> throw new IllegalArgumentException();
                };
            case REAL -> Float.parseFloat(text);
            case DOUBLE -> Double.parseDouble(text);
            case DECIMAL -> Numbers.fit(new BigDecimal(text), target);
            case VARBINARY -> row.bytes(0);
            case DATE -> Moments.checked(day(match(DAY, text.strip())));
            case TIME -> LocalTime.MIDNIGHT.plus(clock(match(TIME, text.strip()), row.whole(1)));
            case TIMESTAMP, TIMESTAMPTZ -> timestamp(match(TIMESTAMP, text.strip()), row);
            default -> Failures.checked(Long.parseLong(text.trim()), target);
        };
    }

    private static Object timestamp(Matcher parts, Row row) {
        Duration clock = parts.group("hour") == null ? Duration.ZERO : clock(parts, row.whole(1));
        LocalDateTime local = Moments.checked(day(parts)).atStartOfDay().plus(clock);
        ZoneId written = parts.group("zone") == null ? null : ZoneId.of(parts.group("zone"));
        if (row.result().kind() == Kind.TIMESTAMP) {
            return written == null ? local : local.atZone(written).toLocalDateTime();
        }
        return local.atZone(written == null ? row.in().zone() : written).toInstant();
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher parts = pattern.matcher(text);
        checkArgument(parts.matches());
        return parts;
    }

    private static LocalDate day(Matcher parts) {
        return LocalDate.of(
                Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)), Integer.parseInt(parts.group(3)));
    }

    /** The time since midnight, which rounding can bring to a whole day. */
    private static Duration clock(Matcher parts, long digits) {
        LocalTime whole = LocalTime.of(
                Integer.parseInt(parts.group("hour")),
                Integer.parseInt(parts.group("minute")),
                Integer.parseInt(Objects.requireNonNullElse(parts.group("second"), "0")));
        long fraction = Long.parseLong(Objects.requireNonNullElse(parts.group("fraction"), "0"));
        BigDecimal seconds = BigDecimal.valueOf(
                fraction, Strings.nullToEmpty(parts.group("fraction")).length());
        return Duration.ofSeconds(
                whole.toSecondOfDay(),
                seconds.setScale((int) digits, RoundingMode.HALF_UP)
                        .movePointRight(9)
                        .longValue());
    }

    private static String print(Row row) {
        return switch (row.type(0).kind()) {
            case REAL, DOUBLE -> scientific(row.floating(0), row.type(0));
            case DATE -> printDay(row.whole(0));
            case TIME -> Moments.clockText(row.whole(0), (int) row.whole(1));
            default ->
                LocalDate.ofEpochDay(Dates.dayOf(row.whole(0))) + " "
                        + Moments.clockText(Dates.timeOf(row.whole(0)), (int) row.whole(1));
        };
    }

    private static String printDay(long day) {
        return LocalDate.ofEpochDay(day).toString().replace("+", "");
    }

    private static String scientific(double value, Type type) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        String sign = Math.copySign(1, value) < 0 ? "-" : "";
        if (value == 0) {
            return sign + "0E0";
        }
        BigDecimal shortest = FloatingPoint.digits(Math.abs(value), type);
        if (type.kind() == Kind.REAL) {
            shortest = shortest.round(new MathContext(7, RoundingMode.HALF_EVEN));
        }
        shortest = shortest.stripTrailingZeros();
        String digits = shortest.unscaledValue().toString();
        return sign + digits.charAt(0) + "." + (digits.length() == 1 ? "0" : digits.substring(1)) + "E"
                + (digits.length() - 1 - shortest.scale());
    }
}
