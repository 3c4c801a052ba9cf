package io.freshet.cli.postgres;

import com.google.common.base.CharMatcher;
import io.freshet.engine.FreshetException;
import io.freshet.sql.parser.Tokens;
import java.nio.BufferUnderflowException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An error as a client gets it. */
final class Refusal extends RuntimeException {
    static final String PROTOCOL = "08P01";
    static final String LIMIT = "54000";
    static final String NOT_SUPPORTED = "0A000";
    static final String CANCELLED = "57014";

    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(Refusal.class);

    private final String state;
    private final int position;

    Refusal(String state, String message) {
        this(state, message, 0);
    }

    private Refusal(String state, String message, int position) {
        super(message, null, false, false);
        this.state = state;
        this.position = position;
    }

    /** The SQLSTATE. */
    String state() {
        return state;
    }

    /** The character of the client's text where the trouble is, from 1; or 0. */
    int position() {
        return position;
    }

    /** Any failure that has no position. */
    static Refusal of(Throwable failure) {
        if (failure instanceof Refusal refusal) {
            return refusal;
        }
        if (failure instanceof FreshetException ours) {
            return new Refusal(stateOf(ours), FreshetException.describe(ours));
        }
        if (failure instanceof BufferUnderflowException) {
            return new Refusal(PROTOCOL, "the message ends too soon");
        }
        LOG.warn("A client's request failed", failure);
        return new Refusal("XX000", FreshetException.describe(failure));
    }

    /** The failure of the statement that starts at an offset of the client's text. */
    static Refusal of(FreshetException failure, String text, int start) {
        int offset = Tokens.offsetOf(failure, text.substring(start));
        return offset < 0
                ? of(failure)
                : new Refusal(
                        stateOf(failure), Tokens.withoutPosition(failure), 1 + text.codePointCount(0, start + offset));
    }

    private static String stateOf(FreshetException failure) {
        String message = Tokens.withoutPosition(failure);
        return switch (failure.code()) {
            case SYNTAX -> "42601";
            case NOT_FOUND ->
                switch (CharMatcher.inRange('a', 'z').retainFrom(message.split(" ", 2)[0])) {
                    case "relation", "table", "materialized", "view", "source" -> "42P01";
                    case "column" -> "42703";
                    case "function", "operator" -> "42883";
                    case "schema" -> "3F000";
                    case "cursor" -> "34000";
                    default -> "42704";
                };
            case ALREADY_EXISTS -> message.startsWith("schema") ? "42P06" : "42P07";
            case INVALID_STATEMENT -> "42000";
            case INVALID_OPTION -> "22023";
            case INVALID_VALUE -> "22P02";
            case DIVISION_BY_ZERO -> "22012";
            case OUT_OF_RANGE -> "22003";
            case NOT_SUPPORTED -> NOT_SUPPORTED;
            case LIMIT_EXCEEDED -> LIMIT;
            case HAS_DEPENDENTS -> "2BP01";
            case ACCESS_DENIED -> "42501";
            case UNAVAILABLE -> "58000";
            case HISTORY_LOST -> "72000";
            case CONFLICT -> "55000";
            case CORRUPT -> "XX001";
            case CANCELLED -> CANCELLED;
        };
    }
}
