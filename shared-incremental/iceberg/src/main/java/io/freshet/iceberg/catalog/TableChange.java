package io.freshet.iceberg.catalog;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * One table's part of a transaction.
 *
 * @param base the metadata as the catalog gave it
 * @param updated built from the base; the base itself only asserts that the table has not moved
 */
public record TableChange(TableIdentifier identifier, TableMetadata base, TableMetadata updated) {}
