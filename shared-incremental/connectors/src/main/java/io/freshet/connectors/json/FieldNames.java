package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.type.Field;
import java.util.Arrays;
import java.util.List;

/** Finds the field that a key names: the one spelled exactly so, else the first that differs only in case. */
final class FieldNames {
    static final int NONE = -1;

    private final byte[][] exact;
    private final int[] table;

    FieldNames(List<Field> fields) {
        exact = fields.stream().map(field -> field.name().getBytes(UTF_8)).toArray(byte[][]::new);
        table = new int[4 * Integer.highestOneBit(exact.length + 1)];
        Arrays.fill(table, NONE);
        for (int field = 0; field < exact.length; field++) {
            int slot = firstSlot(exact[field], 0, exact[field].length);
            while (table[slot] != NONE) {
                slot = nextSlot(slot);
            }
            table[slot] = field;
        }
    }

    /** The field for a key of valid UTF-8, or {@link #NONE}. */
    int find(byte[] key, int start, int end) {
        int found = NONE;
        for (int slot = firstSlot(key, start, end); table[slot] != NONE; slot = nextSlot(slot)) {
            int field = table[slot];
            if (isExact(field, key, start, end)) {
                return field;
            }
            if (found == NONE && equalsIgnoringCase(exact[field], key, start, end)) {
                found = field;
            }
        }
        return found;
    }

    boolean isExact(int field, byte[] key, int start, int end) {
        return Arrays.equals(exact[field], 0, exact[field].length, key, start, end);
    }

    private int firstSlot(byte[] key, int start, int end) {
        int hash = 0;
        for (int at = start; at < end; at += width(key[at])) {
            hash = 31 * hash + folded(key, at);
        }
        return (hash ^ (hash >>> 12)) & (table.length - 1);
    }

    private int nextSlot(int slot) {
        return (slot + 1) & (table.length - 1);
    }

    private static boolean equalsIgnoringCase(byte[] name, byte[] key, int start, int end) {
        int inName = 0;
        int inKey = start;
        while (inName < name.length && inKey < end && folded(name, inName) == folded(key, inKey)) {
            inName += width(name[inName]);
            inKey += width(key[inKey]);
        }
        return inName == name.length && inKey == end;
    }

    /** The character at a position, in the one case that {@link String#equalsIgnoreCase} compares. */
    private static int folded(byte[] text, int at) {
        int lead = text[at];
        if (lead >= 0) {
            return lead >= 'A' && lead <= 'Z' ? lead | 0x20 : lead;
        }
        int width = width(text[at]);
        int codePoint = lead & (0x7F >> width);
        for (int index = 1; index < width; index++) {
            codePoint = (codePoint << 6) | (text[at + index] & 0x3F);
        }
        return Character.toLowerCase(Character.toUpperCase(codePoint));
    }

    private static int width(byte lead) {
        return lead >= 0 ? 1 : Integer.numberOfLeadingZeros(~(lead << 24));
    }
}
