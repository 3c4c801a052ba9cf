package io.freshet.iceberg.maintain;

/**
 * What a table may do in the background now.
 *
 * @param publish commit the recorded changes
 * @param upkeep compact, and look for outside changes, when that is due
 * @param mayDeleteFiles as part of upkeep, expire snapshots and delete the files that a record lists as garbage
 */
public record Duties(boolean publish, boolean upkeep, boolean mayDeleteFiles, long nowMillis) {}
