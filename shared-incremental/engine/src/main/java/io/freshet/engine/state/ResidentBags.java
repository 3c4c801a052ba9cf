package io.freshet.engine.state;

import static io.freshet.engine.state.BagRecords.BAG;
import static io.freshet.engine.state.BagRecords.HEAD;
import static io.freshet.engine.state.BagRecords.LENGTH;
import static io.freshet.engine.state.BagRecords.NEXT;
import static io.freshet.engine.state.BagRecords.PREVIOUS;
import static io.freshet.engine.state.BagRecords.WEIGHT;
import static io.freshet.engine.state.BagRecords.firstValue;

import io.freshet.engine.row.Keys;
import java.util.function.Consumer;

/**
 * A shard of bags in memory: a head for each key, and from it a linked list for each bag.
 *
 * <p>In a bag that merges, every value but the first is also in a second hash index. So a value is found in O(1) among
 * millions, while the usual bag of one value costs no slot. Heads have pages of their own, which are few enough to stay
 * in the processor's caches.
 */
final class ResidentBags extends ResidentShard implements Shard.Bags {
    private static final int PREFETCHED_BYTES = 48;

    private final int bags;
    private final long appendOnly;
    private final int headHeader;
    private final Pages heads = new Pages();
    private final HashIndex laterValues = new HashIndex();

    ResidentBags(int bags, long appendOnly) {
        this.bags = bags;
        this.appendOnly = appendOnly;
        headHeader = firstValue(bags);
    }

    @Override
    public int head(Entry entry, boolean adding) {
        for (int slot = index.first(entry.hash); slot != HashIndex.NO_SLOT; slot = index.next(slot, entry.hash)) {
            int head = index.address(slot);
            byte[] page = heads.page(head);
            int at = Pages.offset(head);
            if (entry.key.matches(page, at + headHeader, BagRecords.length(page, at))) {
                return head;
            }
        }
        return adding ? appendHead(entry) : Pages.NONE;
    }

    private int appendHead(Entry entry) {
        int head = allocate(heads, headHeader + entry.key.length);
        byte[] page = heads.page(head);
        int at = Pages.offset(head);
        Pages.setInt(page, at + LENGTH, entry.key.length);
        entry.key.copyTo(page, at + headHeader);
        index.add(entry.hash, head);
        return head;
    }

    @Override
    void apply(Entry change) {
        add(head(change, true), change);
    }

    @Override
    public long add(int head, Entry change) {
        int first = heads.getInt(head, firstValue(change.bag));
        if (((appendOnly >>> change.bag) & 1) == 0) {
            return merge(head, first, change);
        }
        if (change.weight != 0) {
            heads.setInt(head, firstValue(change.bag), appendValue(head, first, change, change.weight != 1));
        }
        return change.weight;
    }

    private long merge(int head, int first, Entry change) {
        int address = first == Pages.NONE ? Pages.NONE : findValue(head, first, change);
        if (address == Pages.NONE) {
            if (change.weight != 0) {
                link(head, first, change);
            }
            return change.weight;
        }
        byte[] page = pages.page(address);
        int at = Pages.offset(address);
        long oldWeight = BagRecords.weight(page, at);
        long weight = Math.addExact(oldWeight, change.weight);
        if (weight != oldWeight) {
            touch(address, oldWeight);
            Pages.setLong(page, at + WEIGHT, weight);
        }
        if (weight == 0) {
            unlink(head, first, address, change);
        }
        return weight;
    }

    @Override
    public long weight(int head, Entry entry) {
        int first = heads.getInt(head, firstValue(entry.bag));
        int address = first == Pages.NONE ? Pages.NONE : findValue(head, first, entry);
        return address == Pages.NONE ? 0 : BagRecords.weight(pages.page(address), Pages.offset(address));
    }

    private int findValue(int head, int first, Entry entry) {
        if (holds(first, entry.value)) {
            return first;
        }
        if (pages.getInt(first, NEXT) == Pages.NONE) {
            return Pages.NONE;
        }
        long hash = valueHash(head, entry.bag, entry.value.hash());
        for (int slot = laterValues.first(hash); slot != HashIndex.NO_SLOT; slot = laterValues.next(slot, hash)) {
            int address = laterValues.address(slot);
            if (pages.getInt(address, HEAD) == head
                    && pages.page(address)[Pages.offset(address) + BAG] == entry.bag
                    && holds(address, entry.value)) {
                return address;
            }
        }
        return Pages.NONE;
    }

    /** Reads where {@link #weight} will look for a value, so that the cache misses of several overlap. Any number results. */
    int prefetchValue(Entry entry) {
        int head = head(entry, false);
        return head == Pages.NONE
                ? 0
                : prefetchValues(head, 1L << entry.bag)
                        + laterValues.peek(valueHash(head, entry.bag, entry.value.hash()));
    }

    private boolean holds(int address, Span value) {
        byte[] page = pages.page(address);
        int at = Pages.offset(address);
        return value.matches(page, BagRecords.valueStart(page, at), BagRecords.length(page, at));
    }

    private static long valueHash(int head, int bag, long hashOfBytes) {
        return hashOfBytes + ((((long) head * StateBags.MAX_BAGS + bag) * 0x9E3779B97F4A7C15L) >>> 32);
    }

    /** Adds a value in second place, so that the first stays out of the index. */
    private void link(int head, int first, Entry entry) {
        if (first == Pages.NONE) {
            heads.setInt(head, firstValue(entry.bag), appendValue(head, Pages.NONE, entry, true));
            return;
        }
        int next = pages.getInt(first, NEXT);
        int address = appendValue(head, next, entry, true);
        pages.setInt(address, PREVIOUS, first);
        pages.setInt(first, NEXT, address);
        if (next != Pages.NONE) {
            pages.setInt(next, PREVIOUS, address);
        }
        laterValues.add(valueHash(head, entry.bag, entry.value.hash()), address);
    }

    private void unlink(int head, int first, int address, Entry entry) {
        kill(address);
        count(-1, -entry.recordBytes());
        int next = pages.getInt(address, NEXT);
        if (address != first) {
            int previous = pages.getInt(address, PREVIOUS);
            pages.setInt(previous, NEXT, next);
            if (next != Pages.NONE) {
                pages.setInt(next, PREVIOUS, previous);
            }
            laterValues.remove(valueHash(head, entry.bag, entry.value.hash()), address);
            return;
        }
        heads.setInt(head, firstValue(entry.bag), next);
        if (next != Pages.NONE) {
            byte[] page = pages.page(next);
            int start = BagRecords.valueStart(page, Pages.offset(next));
            long hashOfBytes = Keys.hash(page, start, start + pages.getInt(next, LENGTH));
            laterValues.remove(valueHash(head, entry.bag, hashOfBytes), next);
        } else if (filled(head) == 0) {
            discard(headHeader + entry.key.length);
            index.remove(entry.hash, head);
        }
    }

    private int appendValue(int head, int next, Entry entry, boolean weighted) {
        int header = weighted ? BagRecords.WEIGHTED_HEADER : BagRecords.PLAIN_HEADER;
        int address = allocate(header + entry.value.length);
        byte[] page = pages.page(address);
        int at = Pages.offset(address);
        Pages.setInt(page, at + LENGTH, entry.value.length);
        page[at + BAG] = (byte) entry.bag;
        Pages.setInt(page, at + HEAD, head);
        Pages.setInt(page, at + NEXT, next);
        if (weighted) {
            page[at] = BagRecords.IS_WEIGHTED;
            Pages.setLong(page, at + WEIGHT, entry.weight);
        }
        entry.value.copyTo(page, at + header);
        count(1, entry.recordBytes());
        return address;
    }

    @Override
    public long filled(int head) {
        byte[] page = heads.page(head);
        int at = Pages.offset(head);
        long filled = 0;
        for (int bag = 0; bag < bags; bag++) {
            // Addresses are positive, so this takes no branch, which would be mispredicted half the time.
            filled |= (long) (-Pages.getInt(page, at + firstValue(bag)) >>> 31) << bag;
        }
        return filled;
    }

    @Override
    int prefetchRecord(int head) {
        return heads.prefetch(head, headHeader + Long.BYTES);
    }

    @Override
    public int prefetchValues(int head, long wanted) {
        int sum = 0;
        for (long rest = wanted; rest != 0; rest &= rest - 1) {
            int address = heads.getInt(head, firstValue(Long.numberOfTrailingZeros(rest)));
            sum += address == Pages.NONE ? 0 : pages.prefetch(address, PREFETCHED_BYTES);
        }
        return sum;
    }

    @Override
    boolean isNearlyFull() {
        return super.isNearlyFull() || heads.nearlyFull();
    }

    @Override
    public void open(int head, Keys keys, int row, int bag, BagCursor cursor) {
        cursor.start(pages, heads.getInt(head, firstValue(bag)));
    }

    @Override
    int recordLength(byte[] page, int at) {
        return BagRecords.valueStart(page, at) - at + BagRecords.length(page, at);
    }

    @Override
    boolean readChange(int address, long oldWeight, Entry change) {
        readKey(pages.getInt(address, HEAD), change);
        readValue(address, change);
        change.weight -= oldWeight;
        return change.weight != 0;
    }

    @Override
    void scanForCopy(Consumer<Entry> sink) {
        Entry entry = new Entry();
        int head = heads.first(Pages.NONE);
        for (; head != Pages.NONE; head = heads.after(head, headHeader + entry.key.length)) {
            readKey(head, entry);
            for (int bag = 0; bag < bags; bag++) {
                int address = heads.getInt(head, firstValue(bag));
                for (; address != Pages.NONE; address = pages.getInt(address, NEXT)) {
                    readValue(address, entry);
                    sink.accept(entry);
                }
            }
        }
    }

    private void readKey(int head, Entry entry) {
        entry.setKey(heads.page(head), Pages.offset(head) + headHeader, heads.getInt(head, LENGTH));
    }

    private void readValue(int address, Entry entry) {
        byte[] page = pages.page(address);
        int at = Pages.offset(address);
        entry.bag = page[at + BAG];
        entry.weight = BagRecords.weight(page, at);
        entry.value.set(page, BagRecords.valueStart(page, at), BagRecords.length(page, at));
    }

    @Override
    long memoryBytes() {
        return super.memoryBytes() + heads.bytes() + laterValues.bytes();
    }
}
