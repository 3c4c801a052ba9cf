/**
 * Catalogs that keep each table's metadata location in a metastore: Hive's, or AWS Glue. They need a dozen calls each,
 * which are made here directly, because the vendors' clients would add tens of megabytes to every host's bundle.
 */
package io.freshet.iceberg.metastore;
