package io.freshet.engine.memory;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.row.DeltaCodec;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deltas in a local file, which is gone once it is closed or the process ends. */
final class DeltaFile implements AutoCloseable {
    private final DeltaCodec codec;
    private final ScratchFile file;
    private final List<Integer> lengths = new ArrayList<>();
    private long end;

    DeltaFile(List<Type> types, Path directory) {
        codec = new DeltaCodec(types);
        file = new ScratchFile(directory);
    }

    void append(Delta delta) {
        byte[] bytes = codec.encode(delta);
        file.write(end, bytes, bytes.length);
        end += bytes.length;
        lengths.add(bytes.length);
    }

    DeltaStream read() {
        Iterator<Integer> remaining = List.copyOf(lengths).iterator();
        return new DeltaStream() {
            private long position;

            @Override
            public @Nullable Delta next() {
                if (!remaining.hasNext()) {
                    return null;
                }
                byte[] bytes = new byte[remaining.next()];
                file.read(position, bytes);
                position += bytes.length;
                return codec.decode(bytes);
            }
        };
    }

    @Override
    public void close() {
        file.close();
    }
}
