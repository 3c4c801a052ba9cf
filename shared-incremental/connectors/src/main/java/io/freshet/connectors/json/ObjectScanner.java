package io.freshet.connectors.json;

import io.freshet.engine.type.Field;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks an object and notes where the wanted fields' values lie. An exact key beats one that differs in case, and
 * among equals the last wins.
 *
 * <p>Producers write their keys in one order. So the text before each value, from the comma to the space after the
 * colon, is kept from the previous object; where it recurs, the key is neither scanned nor looked up.
 */
final class ObjectScanner {
    private static final byte ABSENT = 0;
    private static final byte OTHER_CASE = 1;
    private static final byte EXACT = 2;
    private static final int PREDICTED_UNKNOWN_KEYS = 128;

    private final FieldNames names;
    private final Unescaper unescaper = new Unescaper();
    private final int[] slotOfField;
    private final int unwantedSlot;
    private final @Nullable Lead[] leads;
    private final Lead unpredicted = new Lead();
    private final byte[] ranks;
    private final byte[] tokens;
    private final int[] starts;
    private final int[] ends;

    /** Slot i is for the field {@code wanted.get(i)}; no field is wanted twice. */
    ObjectScanner(List<Field> fields, List<Integer> wanted) {
        names = new FieldNames(fields);
        unwantedSlot = wanted.size();
        slotOfField = new int[fields.size()];
        Arrays.fill(slotOfField, unwantedSlot);
        for (int slot = 0; slot < wanted.size(); slot++) {
            slotOfField[wanted.get(slot)] = slot;
        }
        leads = new Lead[fields.size() + PREDICTED_UNKNOWN_KEYS];
        ranks = new byte[unwantedSlot + 1];
        tokens = new byte[unwantedSlot + 1];
        starts = new int[unwantedSlot + 1];
        ends = new int[unwantedSlot + 1];
    }

    /** Passes the object that is next in the scanner. */
    void scan(JsonScanner in) {
        Arrays.fill(ranks, ABSENT);
        in.beginObject();
        for (int member = 0; ; member++) {
            Lead lead = member < leads.length ? leads[member] : null;
            if (lead == null || !lead.take(in)) {
                int leadStart = in.at;
                if (!in.hasNext(member == 0, '}')) {
                    return;
                }
                lead = learn(in, member, leadStart);
            }
            byte token = in.value(1);
            int slot = lead.slot;
            if (lead.rank >= ranks[slot]) {
                ranks[slot] = lead.rank;
                tokens[slot] = token;
                starts[slot] = in.valueStart;
                ends[slot] = in.at;
            }
        }
    }

    /** The token of a slot's value in the last object; NULL if it had none. */
    byte token(int slot) {
        return ranks[slot] == ABSENT ? Token.NULL : tokens[slot];
    }

    /** Whether the last object had the slot's key, if only with {@code null}. */
    boolean has(int slot) {
        return ranks[slot] != ABSENT;
    }

    int start(int slot) {
        return starts[slot];
    }

    int end(int slot) {
        return ends[slot];
    }

    private Lead learn(JsonScanner in, int member, int leadStart) {
        byte token = in.key();
        int keyStart = in.valueStart + 1;
        int keyEnd = in.at - 1;
        in.colon();
        Lead lead = leadOf(member);
        lead.remember(in.bytes, leadStart, in.at);
        lead.slot = unwantedSlot;
        if (token == Token.STRING) {
            resolve(lead, in.bytes, keyStart, keyEnd);
        } else if (unescaper.unescape(in.bytes, keyStart, keyEnd)) {
            resolve(lead, unescaper.bytes(), 0, unescaper.length());
        }
        return lead;
    }

    private Lead leadOf(int member) {
        if (member >= leads.length) {
            return unpredicted;
        }
        Lead lead = leads[member];
        if (lead == null) {
            lead = new Lead();
            leads[member] = lead;
        }
        return lead;
    }

    private void resolve(Lead lead, byte[] key, int start, int end) {
        int field = names.find(key, start, end);
        if (field != FieldNames.NONE) {
            lead.slot = slotOfField[field];
            lead.rank = names.isExact(field, key, start, end) ? EXACT : OTHER_CASE;
        }
    }

    /** The text that last came before the value of an object's n-th member, and what its key meant. */
    private static final class Lead {
        private static final int LONGEST = 80;

        private final byte[] text = new byte[LONGEST];
        private int length;
        private int slot;
        private byte rank;

        void remember(byte[] bytes, int start, int end) {
            length = end - start <= LONGEST ? end - start : 0;
            System.arraycopy(bytes, start, text, 0, length);
        }

        /** Passes the same text if it is next. */
        boolean take(JsonScanner in) {
            if (length == 0 || in.end - in.at < Math.max(length, Long.BYTES) || difference(in.bytes, in.at) != 0) {
                return false;
            }
            in.at += length;
            return true;
        }

        private long difference(byte[] bytes, int start) {
            long difference = Words.read(bytes, start) ^ Words.read(text, 0);
            int last = length - Long.BYTES;
            if (last <= 0) {
                return difference << (-last * Byte.SIZE);
            }
            for (int at = Long.BYTES; at < last; at += Long.BYTES) {
                difference |= Words.read(bytes, start + at) ^ Words.read(text, at);
            }
            return difference | (Words.read(bytes, start + last) ^ Words.read(text, last));
        }
    }
}
