/** Columns, and the weighted batches of them that flow between operators. */
package io.freshet.engine.data;
