/** Compaction and snapshot expiry, which keep a table that commits every few seconds small and quick to read. */
package io.freshet.iceberg.upkeep;
