package io.freshet.iceberg.catalog;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** A catalog's way to change several tables at once. All tables of one open catalog have the same object. */
public interface Transactions {
    /**
     * Makes all the changes or none.
     *
     * @throws CommitFailedException if a table has moved, and nothing was changed
     * @throws CommitStateUnknownException if the outcome must be settled by looking
     * @throws UnsupportedOperationException if the server turns out to have no transactions
     */
    void commit(List<TableChange> changes);

    /** A table's name in a catalog that has transactions. */
    record Member(Transactions transactions, TableIdentifier identifier) {}

    /** How a table that a {@link Lake} gave takes part in transactions, if its catalog has them. */
    static Optional<Member> of(Table table) {
        return ((HasTableOperations) table).operations() instanceof GuardedOperations guarded
                ? guarded.member()
                : Optional.empty();
    }
}
