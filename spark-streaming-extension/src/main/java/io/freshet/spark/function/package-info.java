/**
 * The calls that Spark evaluates for Freshet. A plan stores a call as SQL; the driver has Spark plan it over rows that a
 * kernel hands in, and sends that plan along with each step.
 */
package io.freshet.spark.function;
