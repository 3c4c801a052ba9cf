package io.freshet.engine.expression.variant;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import io.freshet.engine.type.Kind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads ISO 8601 as Trino does: a calendar, week or ordinal date, and for a timestamp perhaps a time and an offset. */
final class IsoTexts {
    private static final Pattern FORM = Pattern.compile(
            "(?i)(?<year>[-+]?\\d{1,9})(?:-(?<month>\\d\\d?)(?:-(?<day>\\d\\d?))?|-W(?<week>\\d\\d?)(?:-(?<weekday>\\d))?|-(?<ordinal>\\d{3}))?"
                    + "(?<time>T(?:(?<hour>\\d\\d?)(?::(?<minute>\\d\\d?)(?::(?<second>\\d\\d?))?)?(?:[.,](?<fraction>\\d{1,9}))?)?"
                    + "(?<offset>Z|[-+]\\d\\d(?::?\\d\\d){0,2})?)?");

    private IsoTexts() {}

    static Object read(Row row) {
        Matcher parts = FORM.matcher(row.text(0));
        boolean dayOnly = row.result().kind() == Kind.DATE;
        checkArgument(
                parts.matches() && !(dayOnly && parts.group("time") != null),
                "\"%s\" is not in the form of ISO 8601",
                row.text(0));
        LocalDate day = Moments.checked(day(parts));
        if (dayOnly) {
            return day;
        }
        LocalDateTime local = day.atTime(time(parts));
        String offset = parts.group("offset");
        return Moments.existing(
                local, offset == null ? row.in().zone() : ZoneOffset.of(offset.toUpperCase(Locale.ROOT)));
    }

    private static LocalDate day(Matcher parts) {
        int year = number(parts, "year", 0);
        if (parts.group("week") != null) {
            LocalDate firstWeek = LocalDate.of(year, 1, 4);
            int week = firstWeek
                    .range(IsoFields.WEEK_OF_WEEK_BASED_YEAR)
                    .checkValidIntValue(number(parts, "week", 1), IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            return firstWeek.plusWeeks(week - 1L).with(ChronoField.DAY_OF_WEEK, number(parts, "weekday", 1));
        }
        return parts.group("ordinal") != null
                ? LocalDate.ofYearDay(year, number(parts, "ordinal", 1))
                : LocalDate.of(year, number(parts, "month", 1), number(parts, "day", 1));
    }

    /** A fraction is of the last unit that is given, and is cut to milliseconds. */
    private static LocalTime time(Matcher parts) {
        long unit = parts.group("second") != null ? 1000 : parts.group("minute") != null ? 60_000 : 3_600_000;
        BigDecimal fraction = new BigDecimal("0." + Strings.nullToEmpty(parts.group("fraction")));
        return LocalTime.of(number(parts, "hour", 0), number(parts, "minute", 0), number(parts, "second", 0))
                .plus(fraction.multiply(BigDecimal.valueOf(unit)).longValue(), ChronoUnit.MILLIS);
    }

    private static int number(Matcher parts, String name, int otherwise) {
        return parts.group(name) == null ? otherwise : Integer.parseInt(parts.group(name));
    }
}
