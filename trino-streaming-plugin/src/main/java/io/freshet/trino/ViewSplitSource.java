package io.freshet.trino;

import static java.util.Objects.requireNonNull;

import io.airlift.slice.Slice;
import io.freshet.iceberg.read.Positions;
import io.trino.plugin.iceberg.IcebergSplit;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.metrics.Metrics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The tail's splits and then the committed ones, each with the positions that the tail deletes from its file. */
final class ViewSplitSource implements ConnectorSplitSource {
    private final Queue<ConnectorSplit> tail;
    private final ConnectorSplitSource committed;
    private final Map<String, Positions> deleted;
    private final Map<String, Slice> encoded = new ConcurrentHashMap<>();

    ViewSplitSource(List<ConnectorSplit> tail, ConnectorSplitSource committed, Map<String, Positions> deleted) {
        this.tail = new ConcurrentLinkedQueue<>(tail);
        this.committed = committed;
        this.deleted = deleted;
    }

    @Override
    public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter) {
        if (tail.isEmpty()) {
            return committed
                    .getNextBatch(maxSize, dynamicFilter)
                    .thenApply(splits -> splits.stream().map(this::thin).toList());
        }
        List<ConnectorSplit> batch = new ArrayList<>();
        while (batch.size() < maxSize && !tail.isEmpty()) {
            batch.add(thin(tail.remove()));
        }
        return CompletableFuture.completedFuture(batch);
    }

    @Override
    public boolean isFinished() {
        return tail.isEmpty() && committed.isFinished();
    }

    @Override
    public long getRequestedDynamicFilterWaitTimeoutMillis() {
        return committed.getRequestedDynamicFilterWaitTimeoutMillis();
    }

    @Override
    public Metrics getMetrics() {
        return committed.getMetrics();
    }

    @Override
    public void close() {
        committed.close();
    }

    private ConnectorSplit thin(ConnectorSplit split) {
        if (split instanceof IcebergSplit file && deleted.containsKey(file.path())) {
            return new ThinnedSplit(
                    file,
                    encoded.computeIfAbsent(
                            file.path(), path -> ThinnedSplit.encode(requireNonNull(deleted.get(path)))));
        }
        return split;
    }
}
