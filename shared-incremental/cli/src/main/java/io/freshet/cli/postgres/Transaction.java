package io.freshet.cli.postgres;

import io.freshet.sql.parser.Tokens;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What drivers need of transactions. Each statement still commits by itself, so whatever would promise more is refused: an
 * isolation level above READ COMMITTED, a savepoint, and a ROLLBACK after a change.
 */
final class Transaction {
    private boolean open;
    private boolean readOnly;
    private boolean readOnlyByDefault;
    private int writes;

    boolean isOpen() {
        return open;
    }

    /** Carries out a statement if it controls transactions, and gives its tag. */
    Optional<String> control(Tokens tokens) {
        if (tokens.at(0, "begin") || tokens.at(0, "start", "transaction")) {
            readOnly = isReadOnly(tokens, open ? readOnly : readOnlyByDefault);
            open = true;
            return Optional.of(tokens.at(0, "begin") ? "BEGIN" : "START TRANSACTION");
        }
        if (tokens.at(0, "set", "transaction")) {
            readOnly = isReadOnly(tokens, readOnly);
            return Optional.of("SET");
        }
        if (tokens.at(0, "set", "session", "characteristics")) {
            readOnlyByDefault = isReadOnly(tokens, readOnlyByDefault);
            return Optional.of("SET");
        }
        boolean commits = tokens.at(0, "commit") || tokens.at(0, "end");
        boolean rollsBack = tokens.at(0, "rollback") || tokens.at(0, "abort");
        if (tokens.at(0, "savepoint") || tokens.at(0, "release") || (rollsBack && has(tokens, "to"))) {
            throw new Refusal(Refusal.NOT_SUPPORTED, "savepoints are not supported");
        }
        if (!commits && !rollsBack) {
            return Optional.empty();
        }
        if (tokens.size() > (tokens.at(1, "work") || tokens.at(1, "transaction") ? 2 : 1)) {
            throw new Refusal(Refusal.NOT_SUPPORTED, "chained and prepared transactions are not supported");
        }
        int kept = writes;
        open = false;
        writes = 0;
        if (rollsBack && kept > 0) {
            throw new Refusal(
                    Refusal.NOT_SUPPORTED,
                    "cannot roll back: each statement commits by itself, and %d since BEGIN made changes"
                            .formatted(kept));
        }
        return Optional.of(commits ? "COMMIT" : "ROLLBACK");
    }

    void checkWritable() {
        if (open ? readOnly : readOnlyByDefault) {
            throw new Refusal("25006", "cannot make changes in a read-only transaction");
        }
    }

    void wrote() {
        writes += open ? 1 : 0;
    }

    private static boolean isReadOnly(Tokens tokens, boolean otherwise) {
        if (has(tokens, "serializable") || has(tokens, "repeatable")) {
            throw new Refusal(Refusal.NOT_SUPPORTED, "the only isolation level is READ COMMITTED");
        }
        return has(tokens, "only") || (otherwise && !has(tokens, "write"));
    }

    private static boolean has(Tokens tokens, String word) {
        return IntStream.range(0, tokens.size()).anyMatch(index -> tokens.at(index, word));
    }
}
