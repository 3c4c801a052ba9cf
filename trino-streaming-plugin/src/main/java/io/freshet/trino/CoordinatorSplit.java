package io.freshet.trino;

import io.airlift.slice.SizeOf;
import io.trino.spi.HostAddress;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;

/** Rows that only the coordinator has: those of a view that are in no file yet, or a source's. */
public record CoordinatorSplit(HostAddress coordinator) implements ConnectorSplit {
    @Override
    public boolean isRemotelyAccessible() {
        return false;
    }

    @Override
    public List<HostAddress> getAddresses() {
        return List.of(coordinator);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return SizeOf.instanceSize(CoordinatorSplit.class) + coordinator.getRetainedSizeInBytes();
    }
}
