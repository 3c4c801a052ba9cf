package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HexFormat;

/**
 * Walks JSON text and checks it against RFC 8259, its UTF-8 included, without building anything. Every method throws
 * {@link BrokenMessageException} at the first fault.
 */
final class JsonScanner {
    static final int MAX_DEPTH = 200;

    private static final int END = Integer.MIN_VALUE;
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);
    private static final byte[] NULL = "null".getBytes(UTF_8);

    byte[] bytes = new byte[0];
    int at;
    int end;
    /** Where the last value began, its quote or bracket included. */
    int valueStart;

    private int messageStart;

    /** Goes to a message's first token, past any byte-order mark, and says whether there is one. */
    boolean openMessage(byte[] message, int start, int messageEnd) {
        open(message, start, messageEnd);
        if (end - at >= 3 && bytes[at] == (byte) 0xEF && bytes[at + 1] == (byte) 0xBB && bytes[at + 2] == (byte) 0xBF) {
            at += 3;
        }
        return peekToken() != END;
    }

    void open(byte[] text, int start, int textEnd) {
        if (bytes != text) {
            bytes = text;
        }
        messageStart = start;
        at = start;
        end = textEnd;
    }

    void closeMessage() {
        if (peekToken() != END) {
            throw expected("the end of the message");
        }
    }

    void beginObject() {
        if (!take('{')) {
            throw expected("a JSON object");
        }
    }

    /** Passes the comma before an object's or array's next item, or its closing bracket. Says whether an item follows. */
    boolean hasNext(boolean first, char closer) {
        if (take(closer)) {
            return false;
        }
        if (!first && !take(',')) {
            throw expected("',' or '" + closer + "'");
        }
        return true;
    }

    /** Passes a member's key, and gives its token. */
    byte key() {
        if (peekToken() != '"') {
            throw expected("a key in double quotes");
        }
        valueStart = at;
        return string();
    }

    /** Passes the colon after a key, and the space before the value. */
    void colon() {
        if (!take(':')) {
            throw expected("':'");
        }
        peekToken();
    }

    /** Passes a value that has {@code depth} objects and arrays around it, and gives its token. */
    byte value(int depth) {
        int first = peekToken();
        valueStart = at;
        if (first == '"') {
            return string();
        }
        return first == '-' || isDigit(first) ? number() : wordOrContainer(first, depth);
    }

    private byte wordOrContainer(int first, int depth) {
        return switch (first) {
            case 't' -> word(TRUE, Token.BOOLEAN);
            case 'f' -> word(FALSE, Token.BOOLEAN);
            case 'n' -> word(NULL, Token.NULL);
            case '{', '[' -> container(first == '{', depth + 1);
            default -> throw expected("a value");
        };
    }

    private byte word(byte[] word, byte token) {
        if (!Arrays.equals(bytes, at, Math.min(end, at + word.length), word, 0, word.length)) {
            throw expected("a value");
        }
        at += word.length;
        return token;
    }

    private byte container(boolean object, int depth) {
        if (depth > MAX_DEPTH) {
            throw new BrokenMessageException("the message passes the limit of " + MAX_DEPTH + " levels of nesting");
        }
        int start = at++;
        for (boolean first = true; hasNext(first, object ? '}' : ']'); first = false) {
            if (object) {
                key();
                colon();
            }
            value(depth);
        }
        valueStart = start;
        return object ? Token.OBJECT : Token.ARRAY;
    }

    private byte number() {
        if (peek() == '-') {
            at++;
        }
        if (peek() == '0') {
            at++;
        } else {
            digits();
        }
        byte token = Token.INTEGER;
        if (peek() == '.') {
            at++;
            digits();
            token = Token.NUMBER;
        }
        if ((peek() | 0x20) == 'e') {
            at++;
            if (peek() == '+' || peek() == '-') {
                at++;
            }
            digits();
            token = Token.NUMBER;
        }
        return token;
    }

    private void digits() {
        int next = Words.findNonDigit(bytes, at, end);
        if (next == at) {
            throw expected("a digit");
        }
        at = next;
    }

    private byte string() {
        at = Words.findSpecial(bytes, at + 1, end);
        if (peek() != '"') {
            return restOfString();
        }
        at++;
        return Token.STRING;
    }

    private byte restOfString() {
        byte token = Token.STRING;
        for (int next = peek(); next != '"'; next = peek()) {
            if (next == '\\') {
                escape();
                token = Token.ESCAPED_STRING;
            } else if (next < 0 && next != END) {
                multiByteCharacter(next & 0xFF);
            } else {
                throw expected("a closing quote");
            }
            at = Words.findSpecial(bytes, at, end);
        }
        at++;
        return token;
    }

    private void escape() {
        at++;
        int letter = peek();
        if (letter == END || "\"\\/bfnrtu".indexOf(letter) < 0) {
            throw expected("an escape");
        }
        at++;
        for (int left = letter == 'u' ? 4 : 0; left > 0; left--) {
            if (!HexFormat.isHexDigit(peek())) {
                throw expected("a hexadecimal digit");
            }
            at++;
        }
    }

    /** The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF. */
    private void multiByteCharacter(int lead) {
        int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        boolean valid = lead >= 0xC2 && lead <= 0xF4 && length <= end - at;
        int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        int most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        for (int index = 1; valid && index < length; index++) {
            int next = bytes[at + index] & 0xFF;
            valid = next >= least && next <= most;
            least = 0x80;
            most = 0xBF;
        }
        if (!valid) {
            throw new BrokenMessageException("invalid UTF-8 at byte " + (at - messageStart + 1));
        }
        at += length;
    }

    private boolean take(char wanted) {
        if (peekToken() != wanted) {
            return false;
        }
        at++;
        return true;
    }

    private int peek() {
        return at < end ? bytes[at] : END;
    }

    private int peekToken() {
        int next = peek();
        while (next <= ' ' && (next == ' ' || next == '\n' || next == '\r' || next == '\t')) {
            at++;
            next = peek();
        }
        return next;
    }

    private static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }

    private BrokenMessageException expected(String wanted) {
        int next = peek();
        String found = next == END
                ? "the end of the message"
                : next >= ' ' && next <= '~'
                        ? "'" + (char) next + "'"
                        : "0x" + HexFormat.of().toHexDigits((byte) next);
        return new BrokenMessageException("invalid JSON at byte " + (at - messageStart + 1) + ": expected " + wanted
                + ", found " + found + hint());
    }

    /** What to change, if the text at fault is one that ordinary tools write. */
    private String hint() {
        String rest = new String(bytes, at, Math.min(end - at, "Infinity".length()), ISO_8859_1);
        if (rest.startsWith("NaN") || rest.startsWith("Infinity")) {
            return "; JSON has no NaN or Infinity, so write them in quotes";
        }
        if (rest.startsWith("\u00ff\u00fe") || rest.startsWith("\u00fe\u00ff")) {
            return "; the text is UTF-16, and must be UTF-8";
        }
        return at == messageStart && rest.startsWith("[")
                ? "; give each row a message or line of its own, with no array around them"
                : "";
    }
}
