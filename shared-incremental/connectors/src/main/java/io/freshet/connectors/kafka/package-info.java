/** The Kafka source and sink. A source keeps its offsets in the epoch record, and joins no consumer group. */
package io.freshet.connectors.kafka;
