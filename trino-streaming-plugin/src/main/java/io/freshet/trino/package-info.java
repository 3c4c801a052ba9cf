/**
 * The Trino connector. It wraps Trino's Iceberg connector, which reads and writes all files, and adds views, sources and
 * procedures. Only the coordinator opens Freshet. {@link io.freshet.trino.FreshetConnector} shows the layers.
 */
package io.freshet.trino;
