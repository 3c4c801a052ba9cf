package io.freshet.engine.value;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Optional;

/** Moves timestamps between UTC and a zone's wall clock. A zone with a fixed offset costs one addition. */
public final class Zones {
    private Zones() {}

    /** A zone by its name, such as {@code Europe/Paris}, {@code UTC} or {@code +05:30}, in any case. */
    public static Optional<ZoneId> find(String name) {
        try {
            return Optional.of(ZoneId.of(name).normalized());
        } catch (DateTimeException e) {
            return ZoneId.getAvailableZoneIds().stream()
                    .filter(name::equalsIgnoreCase)
                    .findFirst()
                    .map(id -> ZoneId.of(id).normalized());
        }
    }

    /** How far the zone's clocks are ahead of UTC at an instant, in microseconds. */
    public static long offset(long instant, ZoneId zone) {
        if (zone instanceof ZoneOffset fixed) {
            return micros(fixed);
        }
        return micros(zone.getRules().getOffset(Instant.ofEpochSecond(seconds(instant))));
    }

    public static long toLocal(long instant, ZoneId zone) {
        return instant + offset(instant, zone);
    }

    /** As in PostgreSQL, a skipped time takes the offset before the change, and a repeated time the one after it. */
    public static long toInstant(long local, ZoneId zone) {
        if (zone instanceof ZoneOffset fixed) {
            return local - micros(fixed);
        }
        ZoneRules rules = zone.getRules();
        LocalDateTime time = LocalDateTime.ofEpochSecond(seconds(local), 0, ZoneOffset.UTC);
        ZoneOffsetTransition change = rules.getTransition(time);
        if (change == null) {
            return local - micros(rules.getOffset(time));
        }
        return local - micros(change.isGap() ? change.getOffsetBefore() : change.getOffsetAfter());
    }

    private static long seconds(long micros) {
        return Math.floorDiv(micros, Dates.MICROS_PER_SECOND);
    }

    private static long micros(ZoneOffset offset) {
        return offset.getTotalSeconds() * Dates.MICROS_PER_SECOND;
    }
}
