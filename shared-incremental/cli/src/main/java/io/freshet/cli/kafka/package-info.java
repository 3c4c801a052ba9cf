/** A Kafka broker inside this process, for trying things out and for tests. */
package io.freshet.cli.kafka;
