package io.freshet.engine.expression.variant;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The casts in which Spark differs from PostgreSQL. Outside ANSI mode, a number that an integer cannot hold is cut to fit. */
final class SparkCasts {
    private static final CharMatcher PADDING = CharMatcher.inRange('\0', ' ').or(CharMatcher.is('\177'));
    private static final Pattern WHOLE = Pattern.compile("[-+]?\\d+");
    private static final Pattern FRACTIONAL = Pattern.compile("([-+]?)(\\d*)\\.\\d*");
    private static final Pattern DAY =
            Pattern.compile("(?s)([-+]?\\d{4,7})(?:-(\\d{1,2})(?:-(\\d{1,2})(?:[ T].*)?)?)?");

    private SparkCasts() {}

    static List<Overload> functions() {
        return List.of(
                Row.function("spark.cast", row -> cast(row, true)).rising(),
                Row.function("spark.legacy_cast", row -> cast(row, false)).rising());
    }

    private static @Nullable Object cast(Row row, boolean ansi) {
        Type target = row.result();
        if (row.type(0).kind() == Kind.VARCHAR) {
            return Numbers.parse(row, text -> parse(text, target, ansi));
        }
        return switch (target.kind()) {
            case VARCHAR -> print(row, ansi);
            case BOOLEAN -> Numbers.isNonzero(row);
            case REAL -> Numbers.toReal(row);
            case DECIMAL ->
                Double.isFinite(row.floating(0)) ? Numbers.toDecimal(row.floating(0), Type.DOUBLE, target) : null;
            default ->
                row.type(0).isFloating()
                        ? toWhole(row.floating(0), target, ansi)
                        : toWhole(row.exact(0).toBigInteger(), target, ansi);
        };
    }

    private static long toWhole(double value, Type target, boolean ansi) {
        if (ansi) {
            return value == 0x1p63 ? Failures.checked(Long.MAX_VALUE, target) : Numbers.truncate(value, target);
        }
        return target.kind() == Kind.BIGINT ? (long) value : WholeNumbers.wrap((int) value, target);
    }

    private static long toWhole(BigInteger value, Type target, boolean ansi) {
        return ansi ? Failures.checked(value.longValueExact(), target) : WholeNumbers.wrap(value.longValue(), target);
    }

    private static Object parse(String text, Type target, boolean ansi) {
        String bare = PADDING.trimFrom(text);
        return switch (target.kind()) {
            case BOOLEAN ->
                switch (Ascii.toLowerCase(bare)) {
                    case "t", "true", "y", "yes", "1" -> true;
                    case "f", "false", "n", "no", "0" -> false;
                    default -> throw new IllegalArgumentException();
                };
            case REAL, DOUBLE ->
                switch (Ascii.toLowerCase(text.trim())) {
                    case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
                    case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
                    case "nan" -> Double.NaN;
                    default -> target.kind() == Kind.REAL ? Float.parseFloat(text) : Double.parseDouble(text);
                };
            case DECIMAL -> Numbers.fit(new BigDecimal(text.trim()), target);
            case VARBINARY -> text.getBytes(UTF_8);
            case DATE -> day(bare);
            default -> Failures.checked(whole(bare, ansi), target);
        };
    }

    private static long whole(String text, boolean ansi) {
        Matcher parts = FRACTIONAL.matcher(text);
        if (!ansi && parts.matches()) {
            return Long.parseLong(parts.group(1) + "0" + parts.group(2));
        }
        checkArgument(WHOLE.matcher(text).matches());
        return Long.parseLong(text);
    }

    private static LocalDate day(String text) {
        Matcher parts = DAY.matcher(text);
        checkArgument(parts.matches());
        return Moments.checked(LocalDate.of(
                Integer.parseInt(parts.group(1)),
                Integer.parseInt(Objects.requireNonNullElse(parts.group(2), "1")),
                Integer.parseInt(Objects.requireNonNullElse(parts.group(3), "1"))));
    }

    private static String print(Row row, boolean ansi) {
        if (row.type(0).kind() == Kind.DECIMAL) {
            return ansi ? row.exact(0).toPlainString() : row.exact(0).toString();
        }
        long value = row.whole(0);
        if (row.type(0).kind() == Kind.DATE) {
            return LocalDate.ofEpochDay(value).toString();
        }
        int digits = 6;
        for (long rest = value; digits > 0 && rest % 10 == 0; rest /= 10) {
            digits--;
        }
        return LocalDate.ofEpochDay(Dates.dayOf(value)) + " " + Moments.clockText(Dates.timeOf(value), digits);
    }
}
