/** Which statements are Freshet's, and how they run. */
package io.freshet.spark.sql;
