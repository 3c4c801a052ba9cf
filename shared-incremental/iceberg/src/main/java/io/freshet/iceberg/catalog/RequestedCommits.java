package io.freshet.iceberg.catalog;

import java.util.List;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Carries out a transaction in the form that the REST protocol gives it: requirements and updates for each table. */
public final class RequestedCommits {
    private static final int ATTEMPTS = 8;

    private RequestedCommits() {}

    /**
     * Makes all the commits or none. While their requirements hold, they are applied again on top of a rival's.
     *
     * @throws CommitFailedException if a requirement does not hold
     * @throws NoSuchTableException if a table is missing; a transaction creates none
     * @throws UnsupportedOperationException if the catalog has no transactions
     */
    public static void apply(Lake lake, List<TableCommit> commits) {
        Transactions transactions = lake.transactions()
                .orElseThrow(() -> new UnsupportedOperationException(lake.spec() + " has no transactions"));
        for (int attempt = 1; ; attempt++) {
            List<TableChange> changes =
                    commits.stream().map(commit -> change(lake, commit)).toList();
            try {
                transactions.commit(changes);
                return;
            } catch (CommitFailedException e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
                Backoff.pause(attempt);
            }
        }
    }

    private static TableChange change(Lake lake, TableCommit commit) {
        TableMetadata base = lake.load(commit.identifier())
                .map(table -> ((HasTableOperations) table).operations().current())
                .orElseThrow(() -> new NoSuchTableException("Table does not exist: %s", commit.identifier()));
        commit.requirements().forEach(requirement -> requirement.validate(base));
        TableMetadata.Builder updated = TableMetadata.buildFrom(base);
        commit.updates().forEach(update -> update.applyTo(updated));
        return new TableChange(commit.identifier(), base, updated.build());
    }
}
