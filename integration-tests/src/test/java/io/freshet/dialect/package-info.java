/** Compares what Trino's and Spark's dialects compute with what Trino and Spark do. */
package io.freshet.dialect;
