/** The demo: a generated fleet of trucks flows from seven Kafka topics into two Iceberg tables. */
package io.freshet.cli.demo;
