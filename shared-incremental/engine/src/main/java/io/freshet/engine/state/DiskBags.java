package io.freshet.engine.state;

import io.freshet.engine.row.Keys;

/**
 * A spilled shard of bags. Every value is a stored key of its own, whose suffix is the bag and the value, so one change
 * never reads a whole bag. With no suffix, a stored key gives a bit for each bag that has values.
 */
final class DiskBags extends DiskShard implements Shard.Bags {
    /** Keys are looked up by their bytes, so any handle will do. */
    private static final int ANY_HEAD = 1;

    private final Span stored = new Span();
    private final byte[] number = new byte[Varints.MAX_BYTES];

    /** The bags of the key that was looked up last. */
    private long filled;

    DiskBags(NodeCache cache) {
        super(cache);
    }

    @Override
    public int head(Entry entry, boolean adding) {
        filled = findNumber(storedKey(entry.key, 0));
        return adding || filled != 0 ? ANY_HEAD : Pages.NONE;
    }

    @Override
    void apply(Entry change) {
        add(head(change, true), change);
    }

    @Override
    public long add(int head, Entry change) {
        Span key = valueKey(change.key, change.bag, change.value);
        long oldWeight = Varints.unzigzag(findNumber(key));
        if (change.weight == 0) {
            return oldWeight;
        }
        long weight = Math.addExact(oldWeight, change.weight);
        putNumber(key, Varints.zigzag(weight));
        if (oldWeight == 0) {
            count(1, change.recordBytes());
            setFilled(change.key, filled | (1L << change.bag));
        } else if (weight == 0) {
            count(-1, -change.recordBytes());
            if (!values(change.key, change.bag).next()) {
                setFilled(change.key, filled & ~(1L << change.bag));
            }
        }
        return weight;
    }

    private void setFilled(Span key, long bags) {
        if (bags != filled) {
            filled = bags;
            Span head = storedKey(key, 0);
            tree.find(head);
            putNumber(head, bags);
        }
    }

    /** What a key holds; 0 if it is absent. */
    private long findNumber(Span key) {
        if (!tree.find(key)) {
            return 0;
        }
        tree.readValue(stored);
        return Varints.read(stored.bytes, stored.start);
    }

    /** Changes what the key that was looked for holds. */
    private void putNumber(Span key, long value) {
        if (value == 0) {
            tree.remove();
        } else {
            stored.set(number, 0, Varints.write(value, number, 0));
            tree.put(key, stored);
        }
    }

    @Override
    public long weight(int head, Entry entry) {
        return Varints.unzigzag(findNumber(valueKey(entry.key, entry.bag, entry.value)));
    }

    private Span valueKey(Span key, int bag, Span value) {
        Span whole = storedKey(key, 1, value);
        whole.bytes[whole.length - value.length - 1] = (byte) bag;
        return whole;
    }

    @Override
    public long filled(int head) {
        return filled;
    }

    @Override
    public void open(int head, Keys keys, int row, int bag, BagCursor cursor) {
        Span key = new Span();
        key.set(keys.encoded(), row);
        cursor.start(values(key, bag));
    }

    private DiskRange values(Span key, int bag) {
        return new DiskRange(tree, valueKey(key, bag, new Span()).toArray(), null, false);
    }

    static long weightOf(Span storedValue) {
        return Varints.unzigzag(Varints.read(storedValue.bytes, storedValue.start));
    }

    @Override
    boolean read(Span suffix, Span storedValue, Entry entry) {
        if (suffix.length == 0) {
            return false;
        }
        entry.bag = suffix.bytes[suffix.start];
        entry.value.set(suffix.bytes, suffix.start + 1, suffix.length - 1);
        entry.weight = weightOf(storedValue);
        return true;
    }
}
