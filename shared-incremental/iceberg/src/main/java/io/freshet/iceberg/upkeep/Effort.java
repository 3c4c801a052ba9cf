package io.freshet.iceberg.upkeep;

/** How much an upkeep rewrites, least first. */
public enum Effort {
    /** What pays for itself over time. */
    ROUTINE,
    /** Also all small files and manifests, however few. */
    VACUUM,
    /** Also every file that has a deleted row, or is out of its partition's sort order. */
    FULL
}
