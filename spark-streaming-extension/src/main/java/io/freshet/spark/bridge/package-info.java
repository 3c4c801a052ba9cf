/** Spark's types, values and errors, and the calls that differ between Spark 3.5 on Scala 2.12 and 4.1 on 2.13. */
package io.freshet.spark.bridge;
