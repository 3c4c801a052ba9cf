package io.freshet.iceberg.catalog;

import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * An S3 object whose streams end only where it does. The JDK's HTTP client shows a connection that closes in the middle of a
 * reply as a plain end of the stream, and Avro would take a manifest cut in that way for a shorter one.
 */
record S3Input(InputFile object) implements InputFile {
    private static final int NOT_FOUND = 404;
    private static final int BEYOND_THE_END = 416;
    private static final int CUTS_IN_A_ROW = 3;

    @Override
    public long getLength() {
        try {
            return object.getLength();
        } catch (S3Exception e) {
            throw e.statusCode() == NOT_FOUND ? new NotFoundException(e, "file %s does not exist", location()) : e;
        }
    }

    @Override
    public String location() {
        return object.location();
    }

    @Override
    public boolean exists() {
        return object.exists();
    }

    @Override
    public SeekableInputStream newStream() {
        return new Resuming();
    }

    @Override
    public String toString() {
        return location();
    }

    private final class Resuming extends SeekableInputStream {
        private final byte[] single = new byte[1];
        private SeekableInputStream reply = object.newStream();
        private long position;
        private long end = Long.MAX_VALUE;

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void seek(long newPosition) {
            position = newPosition;
        }

        @Override
        public int read() throws IOException {
            return read(single, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(single[0]);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            for (int cuts = 0; position < end; cuts++) {
                if (cuts == CUTS_IN_A_ROW) {
                    // Unchecked, since Avro takes some IOExceptions for the end of a file.
                    throw new UncheckedIOException(new IOException(
                            "the store keeps breaking off %s at byte %d".formatted(location(), position)));
                }
                int count;
                try {
                    reply.seek(position);
                    count = reply.read(buffer, offset, length);
                } catch (S3Exception e) {
                    if (e.statusCode() == BEYOND_THE_END) {
                        return -1;
                    }
                    throw e;
                } catch (IOException e) {
                    throw new IOException("cannot read %s: %s".formatted(location(), FreshetException.describe(e)), e);
                }
                if (count >= 0) {
                    position += count;
                    return count;
                }
                end = getLength();
                reply.close();
                reply = object.newStream();
            }
            return -1;
        }

        @Override
        public void close() throws IOException {
            reply.close();
        }
    }
}
