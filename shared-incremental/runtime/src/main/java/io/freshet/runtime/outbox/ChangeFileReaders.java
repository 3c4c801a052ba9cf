package io.freshet.runtime.outbox;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets a stage read splits that are {@link ChangeFile}s. */
public record ChangeFileReaders(FileStore store, Schema schema) implements SplitReader.Factory {
    @Override
    public SplitReader create() {
        return (splits, errors) -> read(splits);
    }

    private DeltaStream read(List<Split> splits) {
        ChangeFileReader frames = new ChangeFileReader(store, schema, Lists.transform(splits, ChangeFile.class::cast));
        return new DeltaStream() {
            @Override
            public @Nullable Delta next() {
                Frame frame = frames.next();
                return frame == null ? null : frame.rows();
            }

            @Override
            public void close() {
                frames.close();
            }
        };
    }
}
