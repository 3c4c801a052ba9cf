package io.freshet.engine.state;

/** A map's shard in memory. A record is flags, the key's length, the value's length, the key and the value. */
final class ResidentMap extends ResidentShard implements Shard.Values {
    private static final int KEY_LENGTH = 1;
    private static final int VALUE_LENGTH = 5;
    private static final int HEADER = 9;

    @Override
    public boolean get(Entry entry) {
        int slot = find(entry);
        if (slot == HashIndex.NO_SLOT) {
            return false;
        }
        readValue(index.address(slot), entry.value);
        return true;
    }

    @Override
    void apply(Entry change) {
        int slot = find(change);
        if (slot == HashIndex.NO_SLOT) {
            if (change.weight != 0) {
                index.add(change.hash, append(change));
            }
            return;
        }
        int address = index.address(slot);
        byte[] page = pages.page(address);
        int valueStart = Pages.offset(address) + HEADER + change.key.length;
        int valueLength = pages.getInt(address, VALUE_LENGTH);
        if (change.weight != 0 && change.value.length == valueLength) {
            if (!change.value.matches(page, valueStart, valueLength)) {
                touch(address, 1);
                change.value.copyTo(page, valueStart);
            }
            return;
        }
        touch(address, 1);
        kill(address);
        count(-1, -((long) Entry.RECORD_OVERHEAD + change.key.length + valueLength));
        if (change.weight == 0) {
            index.remove(change.hash, address);
        } else {
            index.setAddress(slot, append(change));
        }
    }

    private int find(Entry entry) {
        int slot = index.first(entry.hash);
        for (; slot != HashIndex.NO_SLOT; slot = index.next(slot, entry.hash)) {
            int address = index.address(slot);
            if (entry.key.matches(
                    pages.page(address), Pages.offset(address) + HEADER, pages.getInt(address, KEY_LENGTH))) {
                break;
            }
        }
        return slot;
    }

    private int append(Entry entry) {
        int address = allocate(HEADER + entry.key.length + entry.value.length);
        byte[] page = pages.page(address);
        int at = Pages.offset(address);
        Pages.setInt(page, at + KEY_LENGTH, entry.key.length);
        Pages.setInt(page, at + VALUE_LENGTH, entry.value.length);
        entry.value.copyTo(page, entry.key.copyTo(page, at + HEADER));
        count(1, entry.recordBytes());
        return address;
    }

    private void readValue(int address, Span value) {
        value.set(
                pages.page(address),
                Pages.offset(address) + HEADER + pages.getInt(address, KEY_LENGTH),
                pages.getInt(address, VALUE_LENGTH));
    }

    @Override
    int recordLength(byte[] page, int at) {
        return HEADER + Pages.getInt(page, at + KEY_LENGTH) + Pages.getInt(page, at + VALUE_LENGTH);
    }

    @Override
    boolean readChange(int address, long oldWeight, Entry change) {
        change.setKey(pages.page(address), Pages.offset(address) + HEADER, pages.getInt(address, KEY_LENGTH));
        readValue(address, change.value);
        change.weight = 1;
        if (isDead(address)) {
            change.weight = 0;
            change.value.length = 0;
        }
        return true;
    }
}
