package io.freshet.connectors.kafka;

import io.freshet.engine.source.Split;

/**
 * The offsets of one partition from {@code from} up to, but without, {@code to}.
 *
 * @param alone whether the topic has no other partition
 */
record KafkaSplit(int partition, long from, long to, boolean alone) implements Split {
    @Override
    public int lane() {
        return partition;
    }
}
