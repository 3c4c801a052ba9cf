package io.freshet.runtime.outbox;

import com.google.common.collect.AbstractIterator;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.type.Schema;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The changes in some files, in order. */
public final class ChangeBatches extends AbstractIterator<ChangeBatch> implements AutoCloseable {
    private final ChangeFileReader frames;
    private Iterator<ChangeBatch> current = Collections.emptyIterator();

    public ChangeBatches(FileStore store, Schema schema, List<ChangeFile> files) {
        frames = new ChangeFileReader(store, schema, files);
    }

    @Override
    protected @Nullable ChangeBatch computeNext() {
        while (!current.hasNext()) {
            Frame frame = frames.next();
            if (frame == null) {
                return endOfData();
            }
            current = frame.batches();
        }
        return current.next();
    }

    @Override
    public void close() {
        frames.close();
    }
}
