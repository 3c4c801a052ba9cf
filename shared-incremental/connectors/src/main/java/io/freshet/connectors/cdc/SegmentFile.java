package io.freshet.connectors.cdc;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.source.KeyedChanges;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/** The format of a segment: a version byte, checksummed entries, each a block or a truncation, and then an empty subject. */
final class SegmentFile implements Closeable {
    private static final int VERSION = 1;

    private final DataOutputStream out;
    private final CRC32C checksum = new CRC32C();

    SegmentFile(FileStore files, String location) throws IOException {
        out = new DataOutputStream(
                new CheckedOutputStream(new BufferedOutputStream(files.create(location), 1 << 16), checksum));
        out.writeByte(VERSION);
    }

    /** A truncation has no data. */
    void write(String subject, long sequence, int changes, byte[] data) throws IOException {
        out.writeUTF(subject);
        out.writeLong(sequence);
        out.writeInt(changes);
        out.writeInt(data.length);
        out.writeInt((int) checksum.getValue());
        out.write(data);
        out.writeInt((int) checksum.getValue());
    }

    @Override
    public void close() throws IOException {
        try (out) {
            out.writeUTF("");
        }
    }

    /** A segment's entries, as {@link LogSource#COLUMNS}. */
    static DeltaStream read(FileStore files, String location) {
        try {
            return new Entries(files.open(location, 0), location);
        } catch (IOException e) {
            throw unreadable(location, e);
        }
    }

    private static FreshetException unreadable(String location, IOException cause) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "cannot read the spooled changes in %s: %s; if they are lost, RESUME RESNAPSHOT copies the table again"
                        .formatted(location, FreshetException.describe(cause)),
                cause);
    }

    private static final class Entries implements DeltaStream {
        private final CRC32C checksum = new CRC32C();
        private final DataInputStream in;
        private final String location;
        private boolean begun;
        private boolean ended;

        Entries(InputStream file, String location) {
            in = new DataInputStream(new CheckedInputStream(file, checksum));
            this.location = location;
        }

        @Override
        public @Nullable Delta next() {
            try {
                if (!begun && in.readByte() != VERSION) {
                    throw new IOException("the file is damaged, or a newer version of Freshet wrote it");
                }
                begun = true;
                String subject = ended ? "" : in.readUTF();
                ended = subject.isEmpty();
                if (ended) {
                    return null;
                }
                long sequence = in.readLong();
                int changes = in.readInt();
                int length = in.readInt();
                verify();
                byte[] data = new byte[length];
                in.readFully(data);
                verify();
                return length == 0 ? truncation(subject, sequence) : block(subject, sequence, changes, data);
            } catch (IOException e) {
                throw unreadable(location, e);
            }
        }

        private void verify() throws IOException {
            int expected = (int) checksum.getValue();
            if (in.readInt() != expected) {
                throw new IOException("the file is damaged");
            }
        }

        private static Delta block(String subject, long sequence, int changes, byte[] data) {
            int size = Math.max(1, changes);
            boolean[] nulls = new boolean[size];
            Arrays.fill(nulls, 1, size, true);
            long[] sequences = new long[size];
            sequences[0] = sequence;
            return Delta.inserts(
                    size,
                    List.of(
                            first(subject.getBytes(StandardCharsets.UTF_8), nulls),
                            new LongColumn(size, nulls, sequences),
                            first(data, nulls)));
        }

        private static BytesColumn first(byte[] value, boolean[] nulls) {
            int[] offsets = new int[nulls.length + 1];
            Arrays.fill(offsets, 1, offsets.length, value.length);
            return new BytesColumn(nulls.length, nulls, offsets, value);
        }

        private static Delta truncation(String subject, long sequence) {
            BytesColumn marks = KeyedChanges.EVERY_KEY_GROUP;
            Delta one = block(subject, sequence, 1, new byte[0]).take(new int[marks.size()], marks.size());
            return one.withColumns(List.of(one.column(0), one.column(1), marks));
        }

        @Override
        public void close() {
            try {
                in.close();
            } catch (IOException e) {
                throw unreadable(location, e);
            }
        }
    }
}
