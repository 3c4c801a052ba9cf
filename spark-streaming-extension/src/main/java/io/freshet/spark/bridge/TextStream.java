package io.freshet.spark.bridge;

import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;

/** A stream whose offsets are {@link TextOffset}s, and that has nothing to do when one is committed. */
public abstract class TextStream implements MicroBatchStream, SupportsTriggerAvailableNow {
    @Override
    public Offset latestOffset() {
        throw new UnsupportedOperationException("Spark asks with a start");
    }

    @Override
    public final Offset deserializeOffset(String json) {
        return new TextOffset(json);
    }

    @Override
    public final void commit(Offset end) {}

    @Override
    public void stop() {}
}
