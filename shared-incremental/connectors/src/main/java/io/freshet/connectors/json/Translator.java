package io.freshet.connectors.json;

import io.freshet.engine.type.Type;
import java.io.Serializable;

/** Rewrites messages of a binary encoding as JSON, so that every format and every conversion exists once. It belongs to one thread. */
public interface Translator {
    /**
     * The message as JSON with its values in the plain forms; no bytes for no bytes.
     *
     * @throws BrokenMessageException if the message is not of this encoding
     */
    byte[] toJson(byte[] bytes, int start, int end);

    /** Whether the message begins as those of this encoding do. */
    boolean recognizes(byte[] bytes, int start, int end);

    /** Makes translators in whichever process runs the tasks. */
    @FunctionalInterface
    interface Factory extends Serializable {
        /** A translator of messages' keys or values, whose JSON will be read as this struct. */
        Translator create(Type target, boolean keys);
    }
}
