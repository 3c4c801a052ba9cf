package io.freshet.runtime.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.engine.StoredFormat;
import io.freshet.engine.io.FileStore;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records as files of gzipped JSON in the warehouse, each with its format. Gzip's checksum tells a damaged file. */
public record Documents(FileStore files) {
    private static final Logger LOG = LoggerFactory.getLogger(Documents.class);
    private static final Pattern FORMAT = Pattern.compile("^\\{\"format\":(\\d{1,9}),");
    private static final String OPENING = "{\"format\":" + StoredFormat.VERSION + ",\"record\":";

    /** Refuses JSON whose first property names a newer format, whatever the rest of it is like. */
    static void checkFormat(String subject, String json) {
        Matcher format = FORMAT.matcher(json);
        if (format.find()) {
            StoredFormat.check(subject, Integer.parseInt(format.group(1)));
        }
    }

    /** Writes a new file whose location starts with the prefix, and gives that location. */
    public String write(String prefix, Object value) {
        String location = prefix + UUID.randomUUID() + ".json.gz";
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            try (OutputStream compressing = new GZIPOutputStream(bytes)) {
                compressing.write((OPENING + Json.write(value) + "}").getBytes(UTF_8));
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
        String json = text(location);
        checkFormat(location, json);
        if (!json.startsWith(OPENING)) {
            throw new FreshetException(ErrorCode.CORRUPT, location + " is damaged: it does not start with its format");
        }
        try {
            return Json.read(json.substring(OPENING.length(), json.length() - 1), type);
        } catch (FreshetException e) {
            throw new FreshetException(ErrorCode.CORRUPT, location + " is damaged: " + e.getMessage(), e);
        }
    }

    private String text(String location) {
        try (InputStream raw = files.open(location, 0);
                InputStream input = new GZIPInputStream(raw)) {
            return new String(input.readAllBytes(), UTF_8);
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
