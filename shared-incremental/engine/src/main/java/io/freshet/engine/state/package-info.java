/** Keyed state as flat bytes: probed a batch at a time, spilled past the memory budget, and durable as a log. */
package io.freshet.engine.state;
