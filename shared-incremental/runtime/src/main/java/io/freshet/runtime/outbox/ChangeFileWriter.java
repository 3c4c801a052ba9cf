package io.freshet.runtime.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import com.google.common.io.CountingOutputStream;
import com.google.common.primitives.Ints;
import io.freshet.engine.Json;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.row.DeltaCodec;
import io.freshet.engine.type.Schema;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * Writes one change file. It is a Zstandard stream with a checksum, which holds a version byte, the schema as JSON, then frames, each
 * after its kind, and then {@link #END}. The schema and each frame come after their length.
 */
final class ChangeFileWriter implements AutoCloseable {
    static final int VERSION = 1;
    static final int END = 0;
    static final int CHANGES = 1;
    static final int UPDATES = 2;
    private static final int LEVEL = 1;

    private final String location;
    private final DeltaCodec codec;
    private final CountingOutputStream stored;
    private final DataOutputStream output;
    private long rows;

    ChangeFileWriter(FileStore store, String location, Schema schema) throws IOException {
        this.location = location;
        codec = new DeltaCodec(schema.types());
        stored = new CountingOutputStream(store.create(location));
        output = new DataOutputStream(new ZstdOutputStreamNoFinalizer(stored, LEVEL).setChecksum(true));
        output.write(VERSION);
        writeBlock(Json.write(schema).getBytes(UTF_8));
    }

    void add(Frame frame) throws IOException {
        output.write(frame.updates() ? UPDATES : CHANGES);
        writeBlock(codec.encode(frame.rows()));
        for (int row = 0; row < frame.rows().size(); row++) {
            rows += Math.abs(frame.rows().weight(row));
        }
    }

    /** Makes the file durable. */
    ChangeFile finish(int lane) throws IOException {
        output.write(END);
        output.close();
        return new ChangeFile(location, lane, rows, stored.getCount());
    }

    private void writeBlock(byte[] bytes) throws IOException {
        output.write(Ints.toByteArray(bytes.length));
        output.write(bytes);
    }

    @Override
    public void close() throws IOException {
        output.close();
    }
}
