/** The classes that users name in Spark's settings and on its command line. */
package io.freshet.spark;
