package io.freshet.engine;

/**
 * The version of all that Freshet stores. It rises whenever an older release would misread something: a record's
 * components, a plan's meaning, an operator's state or the hash of a key. The stored home among the runtime's test
 * resources shows when that has happened unnoticed.
 */
public final class StoredFormat {
    public static final int VERSION = 1;

    private StoredFormat() {}

    /** Refuses what a later release wrote. The subject is such as "this deployment". */
    public static void check(String subject, int version) {
        if (version > VERSION) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "%s is stored in format %d, and this version of Freshet reads up to format %d; upgrade it"
                            .formatted(subject, version, VERSION));
        }
    }
}
