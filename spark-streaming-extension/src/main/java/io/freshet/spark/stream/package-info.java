/** Appends and upserts of DataFrames, and a relation's changes as a stream. */
package io.freshet.spark.stream;
