/** A Spark application's hold on a deployment, and the streaming query that paces its steps. */
package io.freshet.spark.pipeline;
