package io.freshet.engine.rank;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.StateMap;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Maintains the rows of each group up to one rank.
 *
 * <p>Rows are counted in units: sets of peers, or for ROW_NUMBER the copies of one row. A group remembers its last unit
 * inside the cut and the count up to there, so a change costs the rows that cross the cut, whatever the rank is. A group
 * that has not reached the rank has no last unit, and all of it is inside.
 */
final class Cut {
    private static final int HEADER = Long.BYTES + Integer.BYTES;

    private final StateMap places;
    private final long rank;
    private final boolean dense;
    private final SortedWeights rows;
    private final @Nullable SortedWeights peers;
    private final int sign;

    /**
     * A cut in a table of rows.
     *
     * @param peers the weight of each order; absent for ROW_NUMBER
     * @param sign that with which the rows inside are passed on
     */
    Cut(StateMap places, long rank, boolean dense, SortedWeights rows, @Nullable SortedWeights peers, int sign) {
        this.places = places;
        this.rank = rank;
        this.dense = dense;
        this.rows = rows;
        this.peers = peers;
        this.sign = sign;
    }

    /** The cut in the groups of one batch. */
    final class Places {
        private final Keys keys;
        private final EncodedOutput output;
        private final byte[][] last;
        private final int[] orderLengths;
        private final long[] counts;
        private final BitSet changed = new BitSet();

        Places(Keys keys, EncodedOutput output) {
            this.keys = keys;
            this.output = output;
            last = new byte[keys.size()][];
            orderLengths = new int[keys.size()];
            counts = new long[keys.size()];
            BytesColumn stored = places.get(keys);
            ByteBuffer bytes = ByteBuffer.wrap(stored.bytes());
            for (int group = 0; group < keys.size(); group++) {
                if (!stored.isNull(group)) {
                    int start = stored.start(group);
                    counts[group] = bytes.getLong(start);
                    orderLengths[group] = bytes.getInt(start + Long.BYTES);
                    if (counts[group] >= rank) {
                        last[group] = Arrays.copyOfRange(stored.bytes(), start + HEADER, stored.end(group));
                    }
                }
            }
        }

        boolean contains(int group, BytesColumn sortKeys, int row) {
            byte[] unit = last[group];
            int start = sortKeys.start(row);
            return unit == null
                    || Arrays.compareUnsigned(
                                    sortKeys.bytes(),
                                    start,
                                    Math.min(sortKeys.end(row), start + unit.length),
                                    unit,
                                    0,
                                    unit.length)
                            <= 0;
        }

        /**
         * Takes in a change to a row inside the cut.
         *
         * @param newOrders by how much it changed the number of distinct orders
         */
        void add(int group, BytesColumn encoded, int row, long weight, long newOrders) {
            if (!changed.get(group)) {
                changed.set(group);
                emitExcess(group, sign);
            }
            output.add(encoded.bytes(), encoded.start(row), encoded.end(row), sign * weight);
            counts[group] = Math.addExact(counts[group], dense ? newOrders : weight);
        }

        /** Moves the cut to its rank, once the tables hold the batch. */
        void settle() {
            int[] groups = changed.stream().toArray();
            BytesColumn.Builder values = new BytesColumn.Builder(groups.length);
            for (int group : groups) {
                if (counts[group] >= rank) {
                    retreat(group);
                } else if (last[group] != null) {
                    advance(group);
                }
                emitExcess(group, -sign);
                byte[] unit = last[group] == null ? new byte[0] : last[group];
                if (counts[group] == 0) {
                    values.appendNull();
                } else {
                    values.append(ByteBuffer.allocate(HEADER + unit.length)
                            .putLong(counts[group])
                            .putInt(orderLengths[group])
                            .put(unit)
                            .array());
                }
            }
            places.put(keys.take(groups, groups.length), values.build());
        }

        /** Forgets the rows beyond the settled cut, which an input that is append-only never needs again. */
        void discardBeyond() {
            byte[][] from = new byte[keys.size()][];
            changed.stream()
                    .filter(group -> last[group] != null && last[group].length > 0)
                    .forEach(group -> from[group] =
                            peers == null ? following(last[group]) : SortedWeights.pastPrefix(last[group]));
            rows.removeFrom(keys, from);
            if (peers != null) {
                peers.removeFrom(keys, from);
            }
        }

        private void retreat(int group) {
            try (SortedWeights.Walk unit = units().walk(keys, group, last[group], true)) {
                while (unit.next()) {
                    if (counts[group] - size(unit) < rank) {
                        endAt(group, unit);
                        return;
                    }
                    counts[group] -= size(unit);
                    emit(group, unit, -sign);
                }
            }
        }

        private void advance(int group) {
            try (SortedWeights.Walk unit = units().walk(keys, group, following(last[group]), false)) {
                while (unit.next()) {
                    counts[group] += size(unit);
                    emit(group, unit, sign);
                    if (counts[group] >= rank) {
                        endAt(group, unit);
                        return;
                    }
                }
            }
            last[group] = null;
        }

        private void endAt(int group, SortedWeights.Walk unit) {
            last[group] = unit.sortKey();
            orderLengths[group] = unit.orderLength();
        }

        private void emit(int group, SortedWeights.Walk unit, int direction) {
            if (peers == null) {
                unit.emit(output, direction);
                return;
            }
            byte[] order = unit.sortKey();
            try (SortedWeights.Walk row = rows.walk(keys, group, order, false)) {
                while (row.next() && row.hasOrder(order)) {
                    row.emit(output, direction);
                }
            }
        }

        /** The copies of the last row that lie beyond a row number. */
        private void emitExcess(int group, int direction) {
            if (peers == null && counts[group] > rank) {
                output.add(last[group], orderLengths[group], last[group].length, direction * (counts[group] - rank));
            }
        }
    }

    private SortedWeights units() {
        return peers == null ? rows : peers;
    }

    private long size(SortedWeights.Walk unit) {
        return dense ? 1 : unit.weight();
    }

    private static byte[] following(byte[] sortKey) {
        return Arrays.copyOf(sortKey, sortKey.length + 1);
    }
}
