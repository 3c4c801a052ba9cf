/** The Spark catalog {@code freshet}: its tables, and the rules that find and pin them. */
package io.freshet.spark.catalog;
