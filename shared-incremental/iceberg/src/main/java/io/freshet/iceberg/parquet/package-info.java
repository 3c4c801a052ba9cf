/** Decodes chosen rows of a Parquet file into columns, a page at a time. */
package io.freshet.iceberg.parquet;
