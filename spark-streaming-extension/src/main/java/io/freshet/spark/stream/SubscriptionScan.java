package io.freshet.spark.stream;

import io.freshet.runtime.subscribe.ChangeFeed;
import io.freshet.spark.bridge.SparkErrors;
import io.freshet.spark.bridge.SparkTypes;
import io.freshet.spark.bridge.SplitBatches;
import io.freshet.spark.bridge.TextOffset;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.apache.spark.sql.types.StructType;

/** Reads a subscription's changes on the executors, in order of their epochs. */
final class SubscriptionScan implements Scan, Batch, MicroBatchStream, SupportsTriggerAvailableNow {
    private final ChangeFeed feed;
    private final long after;
    private final StreamEnd end;

    SubscriptionScan(ChangeFeed feed, long after) {
        this.feed = feed;
        this.after = after;
        end = new StreamEnd(() -> offsetAt(Math.max(after, feed.latestEpoch())).json());
    }

    @Override
    public StructType readSchema() {
        return SparkTypes.toSpark(feed.columns());
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
        return this;
    }

    @Override
    public Offset initialOffset() {
        return offsetAt(after);
    }

    private Offset offsetAt(long epoch) {
        return new SubscriptionOffset(feed.subscription().id(), epoch).toSpark();
    }

    private long epochOf(Offset offset) {
        return SubscriptionOffset.epochOf(
                offset, feed.subscription().id(), feed.subscription().title());
    }

    @Override
    public void prepareForTriggerAvailableNow() {
        end.fix();
    }

    @Override
    public Offset latestOffset(Offset start, ReadLimit limit) {
        return latestOffset();
    }

    @Override
    public Offset latestOffset() {
        return end.offset();
    }

    @Override
    public InputPartition[] planInputPartitions() {
        return planInputPartitions(initialOffset(), latestOffset());
    }

    @Override
    public InputPartition[] planInputPartitions(Offset from, Offset to) {
        return SparkErrors.translating(() -> SplitBatches.ofEpochs(feed.between(epochOf(from), epochOf(to))));
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return new SplitBatches(feed.columns().types(), false);
    }

    @Override
    public Offset deserializeOffset(String json) {
        return new TextOffset(json);
    }

    @Override
    public void commit(Offset done) {}

    @Override
    public void stop() {}

    @Override
    public String toString() {
        return "Changes of " + feed.subscription().title();
    }
}
