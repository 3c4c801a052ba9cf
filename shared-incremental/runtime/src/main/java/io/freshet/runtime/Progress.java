package io.freshet.runtime;

/** How far a long statement has come. The rows are those of its inputs, and the remainder is an estimate. */
public record Progress(String activity, long doneRows, long remainingRows) {}
