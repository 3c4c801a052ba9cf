package io.freshet.runtime.maintain;

import io.freshet.iceberg.catalog.CatalogSpec;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many sinks write their tables in the background at once, and so the memory that they take. One that has been
 * at it for long may be hanging, so it then counts only against a wider limit, which each catalog has to itself.
 */
final class Lanes {
    private static final long COUNTED_MILLIS = 2000;

    private final int limit;
    private final LongSupplier clock;
    private final Map<Object, Use> uses = new HashMap<>();

    private record Use(@Nullable CatalogSpec catalog, long sinceMillis) {}

    Lanes(int limit, LongSupplier clock) {
        this.limit = limit;
        this.clock = clock;
    }

    boolean tryEnter(Object writer, @Nullable CatalogSpec catalog) {
        if (inUse() >= limit
                || uses.values().stream()
                                .filter(use -> Objects.equals(use.catalog(), catalog))
                                .count()
                        >= 2L * limit) {
            return false;
        }
        uses.put(writer, new Use(catalog, clock.getAsLong()));
        return true;
    }

    void leave(Object writer) {
        uses.remove(writer);
    }

    long inUse() {
        long now = clock.getAsLong();
        return uses.values().stream()
                .filter(use -> now < use.sinceMillis() + COUNTED_MILLIS)
                .count();
    }
}
