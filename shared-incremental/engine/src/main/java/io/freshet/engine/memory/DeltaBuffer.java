package io.freshet.engine.memory;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.type.Type;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deltas in order: in memory while the budget allows, and from then on in a local file. One thread uses it at a time. */
public final class DeltaBuffer implements AutoCloseable {

    private final List<Type> types;
    private final Scratch scratch;
    private final Deque<Delta> resident = new ArrayDeque<>();
    private long residentBytes;
    private long bytes;
    private long rows;
    private @Nullable DeltaFile overflow;

    public DeltaBuffer(List<Type> types, Scratch scratch) {
        this.types = types;
        this.scratch = scratch;
    }

    public void add(Delta delta) {
        if (delta.size() == 0) {
            return;
        }
        long size = delta.retainedBytes();
        rows += delta.size();
        bytes += size;
        if (overflow == null && !scratch.budget().tryBuffer(size)) {
            overflow = new DeltaFile(types, scratch.directory());
        }
        if (overflow == null) {
            resident.add(delta);
            residentBytes += size;
        } else {
            overflow.append(delta);
        }
    }

    public long rows() {
        return rows;
    }

    /** About how much heap all the rows would take. */
    public long bytes() {
        return bytes;
    }

    /** The deltas so far, which stay in the buffer. */
    public DeltaStream read() {
        DeltaStream spilled = overflow == null ? DeltaStream.empty() : overflow.read();
        return DeltaStream.concat(List.of(DeltaStream.of(List.copyOf(resident)), spilled), stream -> stream);
    }

    /** The deltas, each freed as it is read. The buffer is closed at their end, or with the stream. */
    public DeltaStream drain() {
        DeltaStream spilled = overflow == null ? DeltaStream.empty() : overflow.read();
        return new DeltaStream() {
            @Override
            public @Nullable Delta next() {
                Delta delta = resident.poll();
                if (delta != null) {
                    release(delta.retainedBytes());
                    return delta;
                }
                delta = overflow == null ? null : spilled.next();
                if (delta == null) {
                    close();
                }
                return delta;
            }

            @Override
            public void close() {
                DeltaBuffer.this.close();
            }
        };
    }

    private void release(long freed) {
        residentBytes -= freed;
        scratch.budget().releaseBuffered(freed);
    }

    /** Empties the buffer. */
    @Override
    public void close() {
        resident.clear();
        release(residentBytes);
        rows = 0;
        bytes = 0;
        DeltaFile file = overflow;
        overflow = null;
        if (file != null) {
            file.close();
        }
    }
}
