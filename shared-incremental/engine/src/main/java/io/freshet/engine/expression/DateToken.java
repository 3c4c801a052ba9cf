package io.freshet.engine.expression;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.freshet.engine.type.Interval;
import io.freshet.engine.value.Dates;
import java.time.DayOfWeek;
import java.time.Month;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A field of a {@link DatePattern}: a number of some width, or one of some names. Longer spellings come first. */
enum DateToken {
    YYYY(4, DatePart.YEAR),
    IYYY(4, DatePart.ISOYEAR),
    YY(2, DatePart.YEAR),
    MONTH(names(Month.values(), 9), DatePart.MONTH),
    MON(names(Month.values(), 3), DatePart.MONTH),
    MM(2, DatePart.MONTH),
    DAY(names(DayOfWeek.values(), 9), DatePart.ISODOW),
    DY(names(DayOfWeek.values(), 3), DatePart.ISODOW),
    DDD(3, DatePart.DOY),
    DD(2, DatePart.DAY),
    D(1, DatePart.DOW),
    ID(1, DatePart.ISODOW),
    IW(2, DatePart.WEEK),
    WW(2, DatePart.DOY),
    W(1, DatePart.DAY),
    Q(1, DatePart.QUARTER),
    HH24(2, DatePart.HOUR),
    HH12(2, DatePart.HOUR),
    HH(2, DatePart.HOUR),
    AM(ImmutableList.of("AM", "PM"), DatePart.HOUR),
    PM(ImmutableList.of("AM", "PM"), DatePart.HOUR),
    MI(2, DatePart.MINUTE),
    SS(2, DatePart.SECOND),
    MS(3, DatePart.SECOND),
    US(6, DatePart.SECOND),
    OF(0, DatePart.SECOND),
    TZH(0, DatePart.SECOND),
    TZM(0, DatePart.SECOND);

    private final int width;
    private final ImmutableList<String> names;
    private final DatePart part;

    DateToken(int width, DatePart part) {
        this.width = width;
        this.names = ImmutableList.of();
        this.part = part;
    }

    DateToken(ImmutableList<String> names, DatePart part) {
        this.width = names.stream().mapToInt(String::length).max().orElseThrow();
        this.names = names;
        this.part = part;
    }

    int width() {
        return width;
    }

    /** The names, in upper case, of the values from 1 on; none if the field is a number. */
    List<String> names() {
        return names;
    }

    /** The field of a wall-clock time. */
    long of(long local) {
        long value = part.ofTimestamp(local, 0);
        return switch (this) {
            case YYYY, IYYY -> Math.abs(value);
            case YY -> Math.abs(value) % 100;
            case WW, W -> (value + 6) / 7;
            case D -> value + 1;
            case HH12, HH -> (value + 11) % 12 + 1;
            case AM, PM -> value / 12 + 1;
            case SS -> value / Dates.MICROS_PER_SECOND;
            case MS -> value / 1000 % 1000;
            case US -> value % Dates.MICROS_PER_SECOND;
            default -> value;
        };
    }

    /** The field of an interval that has no negative part; for AM and PM, its hour of the day. */
    long of(Interval span) {
        if (span.months() < 0 || span.days() < 0 || span.micros() < 0) {
            throw Failures.invalid("to_char takes no interval with a negative part");
        }
        return switch (this) {
            case YYYY -> span.months() / 12;
            case MM -> span.months() % 12;
            case DD -> span.days();
            case HH24 -> span.micros() / Dates.MICROS_PER_HOUR;
            case AM, PM -> HH24.of(Dates.timeOf(span.micros()));
            case HH12, HH, MI, SS, MS, US -> of(Dates.timeOf(span.micros()));
            default -> throw Failures.invalid("an interval or time has no field " + this);
        };
    }

    /** The text of a field that shows an offset from UTC; null for any other field. */
    @Nullable
    String ofOffset(long micros) {
        if (width > 0) {
            return null;
        }
        long minutes = Math.abs(micros) / Dates.MICROS_PER_MINUTE;
        String hour = (micros < 0 ? "-" : "+") + Strings.padStart(Long.toString(minutes / 60), 2, '0');
        String minute = Strings.padStart(Long.toString(minutes % 60), 2, '0');
        return this == TZM ? minute : this == TZH || minutes % 60 == 0 ? hour : hour + ":" + minute;
    }

    /** Whether {@code to_timestamp} can read the field. */
    boolean isReadable() {
        return switch (this) {
            case IYYY, DDD, D, ID, IW, WW, W, Q, OF, TZH, TZM -> false;
            default -> true;
        };
    }

    private static ImmutableList<String> names(Enum<?>[] constants, int longest) {
        return Arrays.stream(constants)
                .map(constant -> constant.name()
                        .substring(0, Math.min(longest, constant.name().length())))
                .collect(ImmutableList.toImmutableList());
    }
}
