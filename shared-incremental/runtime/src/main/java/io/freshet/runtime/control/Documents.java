package io.freshet.runtime.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.engine.io.FileStore;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records as files of gzipped JSON in the warehouse. Gzip's checksum tells a damaged file. */
public record Documents(FileStore files) {
    private static final Logger LOG = LoggerFactory.getLogger(Documents.class);

    /** Writes a new file whose location starts with the prefix, and gives that location. */
    public String write(String prefix, Object value) {
        String location = prefix + UUID.randomUUID() + ".json.gz";
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            try (OutputStream compressing = new GZIPOutputStream(bytes)) {
                compressing.write(Json.write(value).getBytes(UTF_8));
            }
            try (OutputStream output = files.create(location)) {
                bytes.writeTo(output);
            }
        } catch (IOException | UncheckedIOException e) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE, "Cannot write " + location + ": " + FreshetException.describe(e), e);
        }
        return location;
    }

    public <T> T read(String location, Class<T> type) {
        try (InputStream raw = files.open(location, 0);
                InputStream input = new GZIPInputStream(raw)) {
            return Json.read(new String(input.readAllBytes(), UTF_8), type);
        } catch (ZipException | EOFException e) {
            throw new FreshetException(ErrorCode.CORRUPT, location + " is damaged: " + FreshetException.describe(e), e);
        } catch (IOException | RuntimeException e) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE, "Cannot read " + location + ": " + FreshetException.describe(e), e);
        }
    }

    /** Removes a file that nothing needs. A failure only leaves it behind. */
    public void discard(String location) {
        try {
            files.delete(location);
        } catch (IOException | RuntimeException e) {
            LOG.debug("Cannot delete {}", location, e);
        }
    }
}
