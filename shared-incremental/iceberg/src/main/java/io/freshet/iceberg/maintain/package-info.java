/** Keeps an Iceberg table equal to a query's result: the position index, the tail, publishing and reconciling. */
package io.freshet.iceberg.maintain;
