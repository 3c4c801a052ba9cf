/**
 * What the holder of the lease does: steps, checkpoints, commits, backfill and recovery. One thread, the coordinator, owns
 * all of its state; slow calls run in the background and report through a mailbox.
 */
package io.freshet.runtime.maintain;
