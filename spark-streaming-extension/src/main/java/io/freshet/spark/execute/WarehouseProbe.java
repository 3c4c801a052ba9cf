package io.freshet.spark.execute;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A file in a local warehouse, by which an executor finds out whether it sees the same folder as the driver. */
public record WarehouseProbe(String file, String content) implements Serializable {
    /** The probe of a folder, which is made if it has none. */
    public static WarehouseProbe of(Path warehouse) {
        Path file = warehouse.resolve(".freshet-probe");
        try {
            if (!Files.exists(file)) {
                Files.createDirectories(warehouse);
                Files.writeString(file, UUID.randomUUID().toString());
            }
            return new WarehouseProbe(file.toString(), Files.readString(file));
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE,
                    "cannot write to the warehouse " + warehouse + ": " + FreshetException.describe(e),
                    e);
        }
    }

    /** Fails unless this process, which the message calls {@code who}, sees the file. */
    public void check(String who) {
        try {
            if (Files.readString(Path.of(file)).equals(content)) {
                return;
            }
        } catch (IOException e) {
            throw unseen(who, e);
        }
        throw unseen(who, null);
    }

    private FreshetException unseen(String who, @Nullable IOException cause) {
        return new FreshetException(
                ErrorCode.INVALID_OPTION,
                ("%s cannot see the local warehouse %s; set spark.freshet.catalog to a catalog on shared storage, "
                                + "or spark.freshet.home to a folder that all executors mount")
                        .formatted(who, Path.of(file).getParent()),
                cause);
    }
}
