package io.freshet.connectors.kafka;

import io.freshet.engine.source.Split;

/** The offsets of one partition from {@code from} up to, but without, {@code to}. */
record KafkaSplit(int partition, long from, long to) implements Split {
    @Override
    public int lane() {
        return partition;
    }
}
