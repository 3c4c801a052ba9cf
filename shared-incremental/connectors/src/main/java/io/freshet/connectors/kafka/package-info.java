/** The Kafka source. Offsets live in the epoch record, so it joins no consumer group and commits nothing to Kafka. */
package io.freshet.connectors.kafka;
