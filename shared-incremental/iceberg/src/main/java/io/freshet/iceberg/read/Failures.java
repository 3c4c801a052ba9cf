package io.freshet.iceberg.read;

import com.github.luben.zstd.ZstdException;
import com.google.common.base.Throwables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.FileNotFoundException;
import java.nio.BufferUnderflowException;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.parquet.ParquetRuntimeException;

/** The errors about a table's files. Each names the file. */
final class Failures {
    private Failures() {}

    static FreshetException reading(String location, Exception cause) {
        ErrorCode code = ErrorCode.UNAVAILABLE;
        for (Throwable link : Throwables.getCausalChain(cause)) {
            if (link instanceof NotFoundException || link instanceof FileNotFoundException) {
                return gone(location);
            } else if (link instanceof FreshetException ours) {
                code = ours.code();
                break;
            } else if (link instanceof ParquetRuntimeException
                    || link instanceof ZstdException
                    || link instanceof IndexOutOfBoundsException
                    || link instanceof BufferUnderflowException) {
                code = ErrorCode.CORRUPT;
            }
        }
        return new FreshetException(code, "cannot read " + location + ": " + FreshetException.describe(cause), cause);
    }

    static FreshetException gone(String location) {
        return new FreshetException(
                ErrorCode.HISTORY_LOST, "file " + location + " is gone; the snapshot that held it may have expired");
    }

    static void checkReadable(ContentFile<?> file) {
        String problem = null;
        if (file.format() != FileFormat.PARQUET && file.format() != FileFormat.PUFFIN) {
            problem = "it is " + file.format() + ", and only Parquet files are supported";
        } else if (file.keyMetadata() != null) {
            problem = "encrypted files are not supported";
        } else if (file.recordCount() > Integer.MAX_VALUE) {
            problem = "a file may hold at most " + Integer.MAX_VALUE + " rows";
        }
        if (problem != null) {
            throw new FreshetException(ErrorCode.NOT_SUPPORTED, "cannot read " + file.location() + ": " + problem);
        }
    }
}
