package io.freshet.engine.expression;

import io.freshet.engine.Spelling;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.DateUnit;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Int128;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A field that EXTRACT reads. Its value is a whole number of units of the field's scale. */
enum DatePart {
    MICROSECOND(8, 0),
    MILLISECOND(8, 3),
    SECOND(8, 6),
    MINUTE(2, 0),
    HOUR(10, 0),
    DAY(10, 0),
    WEEK(2, 0),
    MONTH(2, 0),
    QUARTER(1, 0),
    YEAR(10, 0),
    DECADE(10, 0),
    CENTURY(10, 0),
    MILLENNIUM(10, 0),
    DOW(1, 0),
    ISODOW(1, 0),
    DOY(3, 0),
    ISOYEAR(10, 0),
    EPOCH(22, 6),
    TIMEZONE(6, 0),
    TIMEZONE_HOUR(2, 0),
    TIMEZONE_MINUTE(2, 0);

    private static final long MICROS_PER_YEAR = 365 * Dates.MICROS_PER_DAY + Dates.MICROS_PER_DAY / 4;

    private final int precision;
    private final int scale;

    DatePart(int precision, int scale) {
        this.precision = precision;
        this.scale = scale;
    }

    /** The field of this name, which values of the type must have. */
    static DatePart of(String name, Type source) {
        String spelling = DateUnit.find(name).map(DateUnit::name).orElse(name);
        List<String> known = new ArrayList<>();
        for (DatePart part : values()) {
            if (part.appliesTo(source.kind())) {
                if (part.name().equalsIgnoreCase(spelling)) {
                    return part;
                }
                known.add(part.name().toLowerCase(Locale.ROOT));
            }
        }
        throw Failures.invalid("%s has no field \"%s\"%s".formatted(source, name, Spelling.hint(name, known)));
    }

    Type type() {
        return Type.decimal(precision, scale);
    }

    int scale() {
        return scale;
    }

    /** The field of a time or timestamp, given as UTC and its zone's offset. */
    long ofTimestamp(long instant, long offset) {
        long day = Dates.dayOf(instant + offset);
        return switch (this) {
            case MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR -> ofClock(Dates.timeOf(instant + offset));
            case DAY -> Dates.dayOfMonth(day);
            case WEEK -> (dayOfYear(thursday(day)) + 6) / 7;
            case MONTH -> Dates.month(day);
            case QUARTER -> (Dates.month(day) + 2) / 3;
            case YEAR -> withoutZero(Dates.year(day));
            case DECADE -> Math.floorDiv(Dates.year(day), 10);
            case CENTURY -> withoutZero(Math.floorDiv(Dates.year(day) + 99, 100));
            case MILLENNIUM -> withoutZero(Math.floorDiv(Dates.year(day) + 999, 1000));
            case DOW -> Dates.isoDayOfWeek(day) % 7;
            case ISODOW -> Dates.isoDayOfWeek(day);
            case DOY -> dayOfYear(day);
            case ISOYEAR -> withoutZero(Dates.year(thursday(day)));
            case EPOCH -> instant;
            case TIMEZONE -> offset / Dates.MICROS_PER_SECOND;
            case TIMEZONE_HOUR -> offset / Dates.MICROS_PER_HOUR;
            case TIMEZONE_MINUTE -> offset / Dates.MICROS_PER_MINUTE % 60;
        };
    }

    /** Sets the register to the field of an interval. In an epoch, a year has 365.25 days and a month 30. */
    void ofInterval(int months, int days, long micros, Int128 result) {
        if (this == EPOCH) {
            long quarterDay = Dates.MICROS_PER_DAY / 4;
            result.set(months / 12 * (MICROS_PER_YEAR / quarterDay)
                    + 4 * ((long) (months % 12) * Dates.DAYS_PER_MONTH + days));
            result.multiply(quarterDay);
            result.add(micros);
            return;
        }
        result.set(
                switch (this) {
                    case DAY -> days;
                    case MONTH -> months % 12;
                    case QUARTER -> months % 12 / 3 + 1;
                    case YEAR -> months / 12;
                    case DECADE -> months / 120;
                    case CENTURY -> months / 1200;
                    case MILLENNIUM -> months / 12_000;
                    default -> ofClock(micros);
                });
    }

    private long ofClock(long micros) {
        return switch (this) {
            case HOUR -> micros / Dates.MICROS_PER_HOUR;
            case MINUTE -> micros / Dates.MICROS_PER_MINUTE % 60;
            default -> micros % Dates.MICROS_PER_MINUTE;
        };
    }

    private boolean appliesTo(Kind kind) {
        return switch (this) {
            case EPOCH, MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR -> true;
            case DAY, MONTH, QUARTER, YEAR, DECADE, CENTURY, MILLENNIUM -> kind != Kind.TIME;
            case WEEK, DOW, ISODOW, DOY, ISOYEAR -> kind != Kind.TIME && kind != Kind.INTERVAL;
            case TIMEZONE, TIMEZONE_HOUR, TIMEZONE_MINUTE -> kind == Kind.TIMESTAMPTZ;
        };
    }

    private static long dayOfYear(long day) {
        return day - Dates.epochDay(Dates.year(day), 1, 1) + 1;
    }

    /** An ISO week belongs to the year of its Thursday. */
    private static long thursday(long day) {
        return day + 4 - Dates.isoDayOfWeek(day);
    }

    /** What comes before the first year, century or millennium is numbered -1. */
    private static long withoutZero(long number) {
        return number > 0 ? number : number - 1;
    }
}
