package io.freshet.engine.time;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.row.Keys;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keys that are due at about the same time, gathered by key group so that many can share one timer. A bunch is its keys, each
 * after its length, and is due with the last of them.
 */
final class KeyBunches {
    private static final int MOST_KEYS = 64;

    private final Map<Long, Bunch> open = new HashMap<>();
    private final List<Bunch> all = new ArrayList<>();

    private static final class Bunch {
        final int group;
        ByteBuffer keys = ByteBuffer.allocate(64);
        int count;
        long time = Long.MIN_VALUE;

        Bunch(int group) {
            this.group = group;
        }

        void add(BytesColumn encoded, int row, long due) {
            int length = encoded.length(row);
            if (keys.remaining() < Integer.BYTES + length) {
                keys = ByteBuffer.allocate(2 * (keys.capacity() + length)).put(keys.flip());
            }
            keys.putInt(length).put(encoded.bytes(), encoded.start(row), length);
            count++;
            time = Math.max(time, due);
        }
    }

    /** Adds keys, each to a bunch whose times are in the same stretch of this width. */
    void add(Keys keys, long[] times, long width) {
        for (int row = 0; row < keys.size(); row++) {
            int group = keys.group(row);
            Long place = Math.floorDiv(times[row], width) * KeyGroups.COUNT + group;
            Bunch bunch = open.get(place);
            if (bunch == null || bunch.count == MOST_KEYS) {
                bunch = new Bunch(group);
                open.put(place, bunch);
                all.add(bunch);
            }
            bunch.add(keys.encoded(), row, times[row]);
        }
    }

    int size() {
        return all.size();
    }

    int[] groups() {
        return all.stream().mapToInt(bunch -> bunch.group).toArray();
    }

    long[] times() {
        return all.stream().mapToLong(bunch -> bunch.time).toArray();
    }

    BytesColumn payloads() {
        BytesColumn.Builder payloads = new BytesColumn.Builder(all.size());
        all.forEach(bunch -> payloads.append(bunch.keys.array(), 0, bunch.keys.position()));
        return payloads.build();
    }

    /** Each key as a bunch of its own. */
    static BytesColumn singly(Keys keys) {
        BytesColumn encoded = keys.encoded();
        BytesColumn.Builder payloads = new BytesColumn.Builder(keys.size());
        for (int row = 0; row < keys.size(); row++) {
            int length = Integer.BYTES + encoded.length(row);
            int start = payloads.position();
            ByteBuffer.wrap(payloads.reserve(length), start, length)
                    .putInt(encoded.length(row))
                    .put(encoded.bytes(), encoded.start(row), encoded.length(row));
            payloads.closeValue(start + length);
        }
        return payloads.build();
    }

    /** Hands over the keys of some bunches, about a batch at a time. */
    static void unpack(BytesColumn payloads, Consumer<Keys> receiver) {
        ByteBuffer bytes = ByteBuffer.wrap(payloads.bytes());
        for (int row = 0; row < payloads.size(); ) {
            BytesColumn.Builder keys = new BytesColumn.Builder(payloads.size());
            for (; row < payloads.size() && keys.size() < Delta.BATCH_ROWS; row++) {
                for (int at = payloads.start(row); at < payloads.end(row); at += Integer.BYTES + bytes.getInt(at)) {
                    keys.append(payloads.bytes(), at + Integer.BYTES, bytes.getInt(at));
                }
            }
            receiver.accept(Keys.of(keys.build()));
        }
    }
}
