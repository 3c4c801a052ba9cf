/** Runs a benchmark's script on a Flink cluster inside one JVM. */
package io.freshet.benchmarks.flink;
