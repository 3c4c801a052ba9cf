/** Operators that work with time: windows, joins by time, and the freeing of state that a watermark has passed. */
package io.freshet.engine.time;
