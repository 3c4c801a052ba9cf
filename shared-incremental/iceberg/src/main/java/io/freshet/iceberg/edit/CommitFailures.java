package io.freshet.iceberg.edit;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/** The ways in which a statement's commit fails. */
final class CommitFailures {
    private CommitFailures() {}

    /** For a commit that is known not to have happened: passes if another writer came first, which is worth a retry. */
    static void requireRace(Table table, RuntimeException failure) {
        if (!(failure instanceof ValidationException || failure instanceof CommitFailedException)) {
            throw refused(table, failure);
        }
    }

    static FreshetException overtaken(Table table) {
        return new FreshetException(
                ErrorCode.CONFLICT, "other writers keep changing table \"" + table.name() + "\"; try again");
    }

    static FreshetException refused(Table table, RuntimeException cause) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "cannot commit to table \"" + table.name() + "\": " + FreshetException.describe(cause),
                cause);
    }

    static FreshetException unknownOutcome(Table table, RuntimeException cause) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "the outcome of a commit to table \"%s\" is unknown, so look at the table before you repeat the statement: %s"
                        .formatted(table.name(), FreshetException.describe(cause)),
                cause);
    }
}
