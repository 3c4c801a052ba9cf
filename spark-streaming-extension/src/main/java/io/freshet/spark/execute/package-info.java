/** Runs a step's stages as one Spark job, and keeps their state in the executors. */
package io.freshet.spark.execute;
