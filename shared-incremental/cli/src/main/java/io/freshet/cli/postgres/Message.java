package io.freshet.cli.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/**
 * A client's message. Reading past its end throws an unchecked exception.
 *
 * @param type {@link #STARTUP} for one that has none
 */
record Message(char type, ByteBuffer body) {
    static final char STARTUP = 0;

    /** A string that a zero ends. */
    String string() {
        int start = body.position();
        int length = 0;
        while (body.get() != 0) {
            length++;
        }
        return text(body.slice(start, length));
    }

    int count() {
        return Short.toUnsignedInt(body.getShort());
    }

    /** A list of format codes, each true for binary. */
    Formats formats() {
        boolean[] binary = new boolean[count()];
        for (int index = 0; index < binary.length; index++) {
            binary[index] = body.getShort() != 0;
        }
        return new Formats(binary);
    }

    /** A value that follows its length; null for NULL. */
    static @Nullable ByteBuffer field(ByteBuffer buffer) {
        int length = buffer.getInt();
        if (length < 0) {
            return null;
        }
        ByteBuffer value = buffer.slice(buffer.position(), length);
        buffer.position(buffer.position() + length);
        return value;
    }

    static String text(ByteBuffer bytes) {
        try {
            return UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw new Refusal("22021", "the message holds text that is not valid UTF-8");
        }
    }
}
