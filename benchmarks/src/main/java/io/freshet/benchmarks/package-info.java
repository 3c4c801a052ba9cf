/** Measures Freshet beside Flink: each in its own JVM, on one backlog, with both results checked. */
package io.freshet.benchmarks;
