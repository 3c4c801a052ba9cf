/** Avro in Confluent's wire format, with its schemas in a schema registry. */
package io.freshet.connectors.avro;
