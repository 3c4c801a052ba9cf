package io.freshet.runtime.deployment;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Iceberg's locations are absolute, so a copy of a home with the embedded catalog would change the original's files. */
final class HomeAddress {
    private HomeAddress() {}

    /** Notes where a new home is, and refuses one that is no longer there. */
    static void check(Path home) {
        Path note = home.resolve("address");
        try {
            String noted = Files.exists(note) && Files.exists(home.resolve("catalog.db")) ? Files.readString(note) : "";
            if (noted.isEmpty()) {
                Path draft = Files.createTempFile(Files.createDirectories(home), "address", null);
                Files.move(Files.writeString(draft, home.toString()), note, StandardCopyOption.ATOMIC_MOVE);
            } else if (Files.notExists(Path.of(noted)) || !Files.isSameFile(Path.of(noted), home)) {
                throw new FreshetException(
                        ErrorCode.INVALID_OPTION,
                        "the home %s was made as %s, and its tables name their files there; move it back, or put a link to it in that place"
                                .formatted(home, noted));
            }
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "Cannot use " + home + " as the home: " + FreshetException.describe(e),
                    e);
        }
    }
}
