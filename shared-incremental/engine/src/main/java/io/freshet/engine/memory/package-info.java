/** The one memory budget of a process, and the batches that spill to local disk when it is spent. */
package io.freshet.engine.memory;
