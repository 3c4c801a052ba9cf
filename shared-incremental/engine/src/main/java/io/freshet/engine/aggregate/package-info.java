/** GROUP BY and DISTINCT under retractions, and the aggregate functions. */
package io.freshet.engine.aggregate;
