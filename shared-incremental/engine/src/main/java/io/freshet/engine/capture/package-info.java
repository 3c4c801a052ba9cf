/** Tables that follow a database: the source that reads its log for all of them, and the blocks that it hands to each. */
package io.freshet.engine.capture;
