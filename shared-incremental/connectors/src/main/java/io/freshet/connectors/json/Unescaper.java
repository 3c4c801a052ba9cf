package io.freshet.connectors.json;

import java.util.HexFormat;

/** Turns the inside of a checked JSON string into UTF-8, in a buffer that the next call overwrites. */
final class Unescaper {
    private static final int UNICODE_ESCAPE = 6;

    private byte[] buffer = new byte[0];
    private int length;

    byte[] bytes() {
        return buffer;
    }

    int length() {
        return length;
    }

    /** Gives false if the string holds half of a surrogate pair, which UTF-8 cannot express. */
    boolean unescape(byte[] text, int start, int end) {
        if (buffer.length < end - start) {
            buffer = new byte[Math.max(end - start, 2 * buffer.length)];
        }
        length = 0;
        int at = start;
        while (at < end) {
            if (text[at] != '\\') {
                put(text[at++]);
            } else if (text[at + 1] != 'u') {
                put(escaped(text[at + 1]));
                at += 2;
            } else {
                char unit = unit(text, at);
                at += UNICODE_ESCAPE;
                if (!Character.isSurrogate(unit)) {
                    putCodePoint(unit);
                } else if (at < end
                        && text[at] == '\\'
                        && text[at + 1] == 'u'
                        && Character.isSurrogatePair(unit, unit(text, at))) {
                    putCodePoint(Character.toCodePoint(unit, unit(text, at)));
                    at += UNICODE_ESCAPE;
                } else {
                    return false;
                }
            }
        }
        return true;
    }

    private static int escaped(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            default -> letter;
        };
    }

    private static char unit(byte[] text, int escape) {
        int unit = 0;
        for (int at = escape + 2; at < escape + UNICODE_ESCAPE; at++) {
            unit = (unit << 4) | HexFormat.fromHexDigit(text[at]);
        }
        return (char) unit;
    }

    private void putCodePoint(int codePoint) {
        if (codePoint < 0x80) {
            put(codePoint);
            return;
        }
        int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
        put((0xFF80 >> following) | (codePoint >> (6 * following)));
        for (int shift = 6 * (following - 1); shift >= 0; shift -= 6) {
            put(0x80 | ((codePoint >> shift) & 0x3F));
        }
    }

    private void put(int value) {
        buffer[length++] = (byte) value;
    }
}
