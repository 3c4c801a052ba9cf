package io.freshet.iceberg.catalog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A real catalog whose coming commits meet scripted fates. */
public final class FaultyCommits implements Catalog {
    private final Lake real;
    private final Deque<Consumer<Runnable>> fates = new ArrayDeque<>();
    private boolean down;

    public FaultyCommits(Lake real) {
        this.real = real;
    }

    public static RuntimeException brokenConnection() {
        return new UncheckedIOException(new IOException("connection reset"));
    }

    public Lake lake() {
        return new Lake(this, real.spec());
    }

    /** Hands the next commit that has no fate yet to this one, which may run it now, later or never. */
    public FaultyCommits then(Consumer<Runnable> fate) {
        fates.add(fate);
        return this;
    }

    public FaultyCommits thenLoseRequest() {
        return then(commit -> {
            throw brokenConnection();
        });
    }

    /** Applies the commit, lets something else happen, and fails. */
    public FaultyCommits thenLoseReply(Runnable meanwhile) {
        return then(commit -> {
            commit.run();
            meanwhile.run();
            throw brokenConnection();
        });
    }

    /** Fails a commit, and applies it just before the one after it. */
    public FaultyCommits thenApplyLate() {
        AtomicReference<Runnable> held = new AtomicReference<>();
        return then(commit -> {
                    held.set(commit);
                    throw brokenConnection();
                })
                .then(commit -> {
                    held.get().run();
                    commit.run();
                });
    }

    public void setDown(boolean down) {
        this.down = down;
    }

    @Override
    public Table loadTable(TableIdentifier identifier) {
        Table table = real.catalog().loadTable(identifier);
        return new BaseTable(new Operations(((HasTableOperations) table).operations()), table.name());
    }

    @Override
    public List<TableIdentifier> listTables(Namespace namespace) {
        return real.catalog().listTables(namespace);
    }

    @Override
    public boolean dropTable(TableIdentifier identifier, boolean purge) {
        return real.catalog().dropTable(identifier, purge);
    }

    @Override
    public void renameTable(TableIdentifier from, TableIdentifier to) {
        real.catalog().renameTable(from, to);
    }

    private final class Operations implements TableOperations {
        private final TableOperations delegate;

        Operations(TableOperations delegate) {
            this.delegate = delegate;
        }

        @Override
        public TableMetadata current() {
            return delegate.current();
        }

        @Override
        public TableMetadata refresh() {
            if (down) {
                throw brokenConnection();
            }
            return delegate.refresh();
        }

        @Override
        public void commit(TableMetadata base, TableMetadata metadata) {
            Consumer<Runnable> fate = fates.isEmpty() ? Runnable::run : fates.remove();
            fate.accept(() -> delegate.commit(base, metadata));
        }

        @Override
        public FileIO io() {
            return delegate.io();
        }

        @Override
        public String metadataFileLocation(String fileName) {
            return delegate.metadataFileLocation(fileName);
        }

        @Override
        public LocationProvider locationProvider() {
            return delegate.locationProvider();
        }
    }
}
