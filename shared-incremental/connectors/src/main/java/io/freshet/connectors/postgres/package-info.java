/** Change data capture from PostgreSQL, by logical replication with the built-in {@code pgoutput} plugin. */
package io.freshet.connectors.postgres;
