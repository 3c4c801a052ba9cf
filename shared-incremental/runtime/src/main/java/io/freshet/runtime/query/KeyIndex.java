package io.freshet.runtime.query;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds rows by their keys, whose bytes sort as their values do. It never changes, and any thread may use it. */
final class KeyIndex {
    private final BytesColumn keys;
    /** By hash, one more than the first row of a chain; absent if the rows are sorted instead. */
    private final int @Nullable [] heads;
    /** For each row, one more than the next of its chain; or else the rows in the order of their keys. */
    private final int[] rows;

    private KeyIndex(BytesColumn keys, int @Nullable [] heads, int[] rows) {
        this.keys = keys;
        this.heads = heads;
        this.rows = rows;
    }

    /** An index that is quick to build, and that looks at every key for a range. */
    static KeyIndex hashed(BytesColumn keys) {
        int[] heads = new int[Integer.highestOneBit(keys.size() | 1) * 2];
        int[] next = new int[keys.size()];
        for (int row = keys.size() - 1; row >= 0; row--) {
            int slot = hash(keys, row) & (heads.length - 1);
            next[row] = heads[slot];
            heads[slot] = row + 1;
        }
        return new KeyIndex(keys, heads, next);
    }

    static KeyIndex sorted(BytesColumn keys) {
        int[] order = IntStream.range(0, keys.size()).toArray();
        Ints.asList(order).sort((left, right) -> keys.compare(left, keys, right));
        return new KeyIndex(keys, null, order);
    }

    private static int hash(BytesColumn keys, int row) {
        return Long.hashCode(Keys.hash(keys.bytes(), keys.start(row), keys.end(row)));
    }

    long retainedBytes() {
        return keys.retainedBytes() + (long) Integer.BYTES * (rows.length + (heads == null ? 0 : heads.length));
    }

    /** Hands over the rows that a probe covers for as long as the receiver takes them, and says whether it took all. */
    boolean find(Probe probe, IntPredicate receiver) {
        if (probe instanceof Probe.Range range) {
            return heads == null
                    ? IntStream.range(firstFrom(range.lower()), rows.length)
                            .map(index -> rows[index])
                            .takeWhile(row -> range.covers(keys, row))
                            .allMatch(receiver)
                    : IntStream.range(0, keys.size())
                            .filter(row -> range.covers(keys, row))
                            .allMatch(receiver);
        }
        int[] chains = requireNonNull(heads);
        for (BytesColumn key : ((Probe.Points) probe).values()) {
            for (int row = chains[hash(key, 0) & (chains.length - 1)] - 1; row >= 0; row = rows[row] - 1) {
                if (keys.sameBytes(row, key, 0) && !receiver.test(row)) {
                    return false;
                }
            }
        }
        return true;
    }

    private int firstFrom(@Nullable BytesColumn lower) {
        int low = 0;
        int high = rows.length;
        while (lower != null && low < high) {
            int middle = (low + high) >>> 1;
            if (keys.compare(rows[middle], lower, 0) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
