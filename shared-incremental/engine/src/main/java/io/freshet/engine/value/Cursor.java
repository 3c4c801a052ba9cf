package io.freshet.engine.value;

/** A position in a range of ASCII text, reused from value to value. */
final class Cursor {
    byte[] bytes = new byte[0];
    int at;
    int end;

    /** Starts on a range, without the white space around it. */
    void open(byte[] text, int start, int limit) {
        bytes = text;
        at = start;
        end = limit;
        skipSpaces();
        while (end > at && isSpace(text[end - 1])) {
            end--;
        }
    }

    static boolean isSpace(int character) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }

    boolean done() {
        return at == end;
    }

    void skipSpaces() {
        while (at < end && isSpace(bytes[at])) {
            at++;
        }
    }

    boolean take(char character) {
        if (at < end && bytes[at] == character) {
            at++;
            return true;
        }
        return false;
    }

    /** Takes these lower-case letters, in either case. */
    boolean takeWord(String word) {
        if (end - at < word.length() || !matches(word, word.length())) {
            return false;
        }
        at += word.length();
        return true;
    }

    /** Whether all that is left starts this lower-case word, and is at least so long. */
    boolean abbreviates(String word, int shortest) {
        return end - at >= shortest && end - at <= word.length() && matches(word, end - at);
    }

    /** Takes a sign if there is one, and says whether it was a minus. */
    boolean takeMinus() {
        return !take('+') && take('-');
    }

    boolean atDigit() {
        return at < end && bytes[at] >= '0' && bytes[at] <= '9';
    }

    int takeDigit() {
        return bytes[at++] - '0';
    }

    /** Takes up to {@code most} digits, nine at most; gives -1 if there are fewer than {@code fewest}. */
    int takeNumber(int fewest, int most) {
        int start = at;
        int number = 0;
        while (at - start < most && atDigit()) {
            number = number * 10 + takeDigit();
        }
        return at - start < fewest ? -1 : number;
    }

    /** Takes any digits, and says how many there were. */
    int skipDigits() {
        int start = at;
        while (atDigit()) {
            at++;
        }
        return at - start;
    }

    private boolean matches(String word, int length) {
        for (int i = 0; i < length; i++) {
            if ((bytes[at + i] | 0x20) != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
