package io.freshet.runtime.query;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.freshet.engine.data.BatchLimit;
import io.freshet.engine.data.Delta;
import io.freshet.engine.memory.MemoryBudget;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * What lookups have read of data files, which never change: indexes, and blocks of decoded rows. Each kind takes at most an
 * eighth of the memory budget, against which it is counted. Any thread may use it.
 */
public final class FileCache {
    private static final int BUDGET_DIVISOR = 8;
    private static final Duration IDLE = Duration.ofMinutes(5);

    private final Shelf<KeyIndex> indexes;
    private final Shelf<Delta> blocks;

    private record Part(String file, Object which) {}

    public FileCache(MemoryBudget budget) {
        indexes = new Shelf<>(budget, KeyIndex::retainedBytes);
        blocks = new Shelf<>(budget, Delta::retainedBytes);
    }

    KeyIndex index(String file, IndexKey key, boolean sorted, Supplier<KeyIndex> builder) {
        // An index serves all queries, so its limit is the room for it, whoever builds it.
        return indexes.get(
                new Part(file, List.of(key.name(), sorted)), () -> BatchLimit.within(indexes.capacity, builder));
    }

    Delta block(String file, int number, Supplier<Delta> reader) {
        return blocks.get(new Part(file, number), reader);
    }

    private static final class Shelf<T> {
        private final MemoryBudget budget;
        private final long capacity;
        private final ToLongFunction<T> size;
        private final Cache<Part, T> cache;

        Shelf(MemoryBudget budget, ToLongFunction<T> size) {
            this.budget = budget;
            this.size = size;
            capacity = budget.limit() / BUDGET_DIVISOR;
            cache = CacheBuilder.newBuilder()
                    .concurrencyLevel(1)
                    .expireAfterAccess(IDLE)
                    .maximumWeight(capacity >> 10)
                    .<Part, T>weigher((part, value) -> 1 + (int) (size.applyAsLong(value) >> 10))
                    .removalListener(gone -> budget.add(-size.applyAsLong(requireNonNull(gone.getValue()))))
                    .build();
        }

        T get(Part part, Supplier<T> loader) {
            try {
                return cache.get(part, () -> {
                    T value = loader.get();
                    budget.add(size.applyAsLong(value));
                    return value;
                });
            } catch (ExecutionException | UncheckedExecutionException e) {
                Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
                throw new IllegalStateException(e);
            }
        }
    }
}
