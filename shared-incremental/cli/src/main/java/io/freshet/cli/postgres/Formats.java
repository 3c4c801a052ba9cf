package io.freshet.cli.postgres;

/** Which of some values are binary. No entry means none, and a single entry stands for all. */
final class Formats {
    static final Formats TEXT = new Formats(new boolean[0]);

    private final boolean[] binary;

    Formats(boolean[] binary) {
        this.binary = binary;
    }

    boolean isBinary(int index) {
        return binary.length > 0 && binary[binary.length == 1 ? 0 : index];
    }

    void check(int values, String noun) {
        if (binary.length > 1 && binary.length != values) {
            throw new Refusal(
                    Refusal.PROTOCOL, "the message has %d formats for %d %s".formatted(binary.length, values, noun));
        }
    }
}
