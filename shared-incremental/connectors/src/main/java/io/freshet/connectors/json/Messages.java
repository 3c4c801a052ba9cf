package io.freshet.connectors.json;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A cursor over the messages of a source. The bytes of one message are good until the cursor moves on. */
public interface Messages extends AutoCloseable {
    /** Moves to the next message, and says whether there is one. After the last it keeps saying no. */
    boolean advance();

    /**
     * Moves to the next message if it has been fetched already, and says whether it did. A loop over this compiles to far less
     * than one over {@link #advance}, into which the compiler would take all of a client's code.
     */
    default boolean advanceIfFetched() {
        return advance();
    }

    byte[] bytes();

    int start();

    int end();

    /** Where the message came from, the same in every replay. It is asked only about bad input. */
    String origin();

    /** About how many messages are left, the current one included. */
    long remaining();

    /** The message's key, if it has one. */
    default @Nullable ByteBuffer key() {
        return null;
    }

    /** Whether the message has no value at all, as opposed to a blank one. */
    default boolean isTombstone() {
        return false;
    }

    /**
     * A number, below 2^62, that grows from one message of a lane to the next. It is asked once about each.
     *
     * @param count how many messages the decoder has seen, which serves a source with one lane
     */
    default long sequence(long count) {
        return count;
    }

    /** Whether all the source's messages are in one lane. */
    default boolean isTotallyOrdered() {
        return true;
    }

    @Override
    default void close() {}
}
