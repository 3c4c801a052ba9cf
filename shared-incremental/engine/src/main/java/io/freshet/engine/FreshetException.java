package io.freshet.engine;

import com.google.common.base.Throwables;
import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the user: it names the thing and, where it can, the remedy. */
public class FreshetException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;

    public FreshetException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public FreshetException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    public ErrorCode code() {
        return code;
    }

    /** One line about any failure: our own message if there is one, else the outermost and innermost ones. */
    public static String describe(Throwable failure) {
        for (Throwable link : Throwables.getCausalChain(failure)) {
            if (link instanceof FreshetException) {
                return messageOf(link);
            }
        }
        String outer = messageOf(failure);
        String inner = messageOf(Throwables.getRootCause(failure));
        return outer.contains(inner) ? outer : outer + ": " + inner;
    }

    private static String messageOf(Throwable failure) {
        String message = failure.getMessage();
        return message == null ? failure.toString() : message;
    }
}
