package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A real table whose next commit goes wrong in a chosen way. */
final class FaultyOperations implements TableOperations {
    enum Fault {
        NONE,
        REFUSED,
        REQUEST_LOST,
        REPLY_LOST,
        /** The reply is lost, and so is the look that would settle it. */
        REPLY_LOST_THEN_DOWN,
        /** The request is held until {@link #deliverLate}. */
        LATE
    }

    private final TableOperations delegate;
    private Fault next = Fault.NONE;
    private Runnable beforeCommit = () -> {};
    private Runnable late = () -> {};
    private boolean down;

    FaultyOperations(Table table) {
        delegate = PinnedOperations.operationsOf(table);
    }

    Table table() {
        return new BaseTable(this, "target");
    }

    void failNext(Fault fault) {
        next = fault;
    }

    /** Runs something between the next commit's preparation and its arrival. */
    void beforeNextCommit(Runnable action) {
        beforeCommit = action;
    }

    void deliverLate() {
        try {
            late.run();
        } catch (CommitFailedException e) {
            assertThat(e).hasMessageNotContaining("injected");
        }
        late = () -> {};
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
        Runnable action = beforeCommit;
        Fault fault = next;
        beforeCommit = () -> {};
        next = Fault.NONE;
        action.run();
        switch (fault) {
            case REFUSED -> throw new CommitFailedException("injected refusal");
            case LATE -> late = () -> delegate.commit(base, metadata);
            case REQUEST_LOST -> {}
            default -> delegate.commit(base, metadata);
        }
        down = fault == Fault.REPLY_LOST_THEN_DOWN;
        if (fault != Fault.NONE) {
            throw new CommitStateUnknownException(new IOException("injected loss"));
        }
    }

    @Override
    public TableMetadata refresh() {
        if (down) {
            down = false;
            throw new FreshetException(ErrorCode.UNAVAILABLE, "injected outage");
        }
        return delegate.refresh();
    }

    @Override
    public TableMetadata current() {
        return delegate.current();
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
