package io.freshet.connectors.json;

/** A cursor over the messages of a source. The bytes of one message are good until the cursor moves on. */
public interface Messages extends AutoCloseable {
    /** Moves to the next message, and says whether there is one. After the last it keeps saying no. */
    boolean advance();

    byte[] bytes();

    int start();

    int end();

    /** Where the message came from, the same in every replay. It is asked only about bad input. */
    String origin();

    /** About how many messages are left, the current one included. */
    long remaining();

    @Override
    default void close() {}
}
