package io.freshet.iceberg.catalog;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** Makes any catalog's transactions fail alike, as {@link GuardedOperations} does for single commits. */
final class GuardedTransactions implements Transactions {
    /** How Iceberg's client words a server that lacks the route, or finds the request too large or not to its liking. */
    private static final Pattern DECLINED = Pattern.compile("Unable to process \\(code: (405|413|422)\\b");

    private final Transactions delegate;
    private final CatalogSpec spec;

    private GuardedTransactions(Transactions delegate, CatalogSpec spec) {
        this.delegate = delegate;
        this.spec = spec;
    }

    static @Nullable Transactions of(Catalog catalog, CatalogSpec spec) {
        if (catalog instanceof RESTCatalog rest) {
            return new GuardedTransactions(
                    changes -> rest.commitTransaction(changes.stream()
                            .map(change -> TableCommit.create(change.identifier(), change.base(), change.updated()))
                            .toList()),
                    spec);
        }
        return catalog instanceof Transactions own ? new GuardedTransactions(own, spec) : null;
    }

    @Override
    public void commit(List<TableChange> changes) {
        try {
            delegate.commit(changes);
        } catch (CommitStateUnknownException | UnsupportedOperationException | IllegalArgumentException e) {
            throw e;
        } catch (RuntimeException e) {
            if (e instanceof CleanableFailure) {
                throw e;
            }
            if (DECLINED.matcher(String.valueOf(e.getMessage())).lookingAt()) {
                throw new UnsupportedOperationException(spec.failure("commit a transaction to", e));
            }
            throw new CommitStateUnknownException(spec.failure("commit a transaction to", e));
        }
    }
}
