package io.freshet.sql.dialect;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.DateUnit;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The literals that Trino and Spark read alike. */
final class Literals {
    private static final Pattern INTERVAL_PART =
            Pattern.compile("\\G\\s*([-+]?\\d{1,18}(?:\\.\\d{1,9})?)\\s+([a-z]+?)s?\\b\\s*");
    private static final Set<String> UNITS =
            Set.of("year", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond");

    private Literals() {}

    /** The parser has made a typed literal of each number with an exponent. */
    static Expression number(BigDecimal value) {
        int bits = value.unscaledValue().bitLength();
        return value.scale() == 0 && bits < Long.SIZE
                ? new Expression.Literal(value.toString(), bits < Integer.SIZE ? Type.INTEGER : Type.BIGINT)
                : decimal(value.toString()).expression();
    }

    static Term decimal(String text) {
        try {
            BigDecimal value = new BigDecimal(text.strip());
            long digits = Math.max(value.scale(), (long) value.precision() - Math.min(0, value.scale()));
            if (digits > Type.MAX_PRECISION) {
                throw new FreshetException(
                        ErrorCode.OUT_OF_RANGE, "a decimal has at most " + Type.MAX_PRECISION + " digits");
            }
            return Terms.literal(value.toPlainString(), Type.decimal((int) digits, Math.max(0, value.scale())));
        } catch (NumberFormatException e) {
            throw new FreshetException(ErrorCode.INVALID_VALUE, "\"" + text + "\" is not a decimal", e);
        }
    }

    static Term bytes(String hex) {
        return Terms.plainCast(Terms.text("\\x" + hex.replace(" ", "")), Type.VARBINARY);
    }

    /** Reads amounts with their units, such as {@code 1 day 2 hours}, keeping so many digits of a second. */
    static Term interval(String text, int digits) {
        Matcher part = INTERVAL_PART.matcher(text.toLowerCase(Locale.ROOT));
        BigDecimal amount = BigDecimal.ZERO;
        List<Term> spans = new ArrayList<>();
        int end = 0;
        while (part.find()
                && UNITS.contains(part.group(2))
                && (part.group(2).equals("second") || !part.group(1).contains("."))) {
            DateUnit unit = DateUnit.find(part.group(2)).orElseThrow();
            BigDecimal count = new BigDecimal(part.group(1)).setScale(digits, RoundingMode.DOWN);
            amount = amount.add(count.multiply(BigDecimal.valueOf(unit.months() + unit.micros())));
            boolean days = unit == DateUnit.DAY || unit == DateUnit.WEEK;
            spans.add(Terms.whole(0)
                    .with(Detail.of(
                            unit.months() > 0 ? Detail.Span.MONTHS : days ? Detail.Span.DAYS : Detail.Span.TIME)));
            end = part.end();
        }
        Detail detail = Detail.common(spans);
        if (end < text.length() || detail.span() == Detail.Span.UNKNOWN) {
            throw Terms.unsupported("the interval '" + text + "'");
        }
        String unit = detail.span() == Detail.Span.MONTHS ? " months" : " microseconds";
        return Terms.plainCast(Terms.text(amount.toBigInteger() + unit), Type.INTERVAL)
                .with(detail);
    }
}
