package io.freshet.engine.expression.variant;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.expression.CallSite;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Zones;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/** Dates and timestamps as {@code java.time} has them, which is how Trino and Spark move between clocks and instants. */
final class Moments {
    private Moments() {}

    /** The zone that a constant argument names. */
    static ZoneId zone(CallSite site, int index) {
        return ZoneId.of(constant(site, index)).normalized();
    }

    static String constant(CallSite site, int index) {
        return ((BytesColumn) requireNonNull(site.constant(index))).string(0);
    }

    static LocalDate checked(LocalDate day) {
        Failures.checked(day.toEpochDay(), Type.DATE);
        return day;
    }

    static LocalDateTime local(long micros) {
        return LocalDateTime.ofEpochSecond(
                Math.floorDiv(micros, Dates.MICROS_PER_SECOND),
                (int) Math.floorMod(micros, Dates.MICROS_PER_SECOND) * 1000,
                ZoneOffset.UTC);
    }

    /** A skipped time moves forward. A repeated one takes the preferred offset if it can, and else the earlier. */
    static long toInstant(long local, ZoneId zone, @Nullable ZoneOffset preferred) {
        if (zone instanceof ZoneOffset fixed) {
            return Math.subtractExact(local, fixed.getTotalSeconds() * Dates.MICROS_PER_SECOND);
        }
        long seconds = ZonedDateTime.ofLocal(local(local), zone, preferred).toEpochSecond();
        return Math.multiplyExact(seconds, Dates.MICROS_PER_SECOND) + Math.floorMod(local, Dates.MICROS_PER_SECOND);
    }

    /** The instant of a time that the clocks do not skip. */
    static Instant existing(LocalDateTime local, ZoneId zone) {
        checkArgument(!zone.getRules().getValidOffsets(local).isEmpty(), "the clocks skip %s", local);
        return local.atZone(zone).toInstant();
    }

    static ZoneOffset offset(long instant, ZoneId zone) {
        return ZoneOffset.ofTotalSeconds((int) (Zones.offset(instant, zone) / Dates.MICROS_PER_SECOND));
    }

    /** {@code 13:05:09.120}, with this many digits after the seconds. */
    static String clockText(long micros, int digits) {
        String whole =
                DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofSecondOfDay(micros / Dates.MICROS_PER_SECOND));
        return digits == 0
                ? whole
                : whole + "."
                        + Long.toString(Dates.MICROS_PER_SECOND + micros % Dates.MICROS_PER_SECOND)
                                .substring(1, digits + 1);
    }
}
