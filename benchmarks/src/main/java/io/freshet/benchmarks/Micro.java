package io.freshet.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What the {@link Microbenchmarks} share. Each call does all the rows, and checks that it did. */
@State(Scope.Thread)
public abstract class Micro {
    @Param("500000")
    public int rows;

    private @Nullable Path folder;

    final Path folder() throws IOException {
        if (folder == null) {
            folder = Files.createTempDirectory("freshet-micro");
        }
        return folder;
    }

    @TearDown
    public final void deleteFolder() throws IOException {
        MoreFiles.deleteRecursively(folder(), RecursiveDeleteOption.ALLOW_INSECURE);
    }

    /** Payments: seven texts, a decimal and a timestamp. */
    final Topic payments() {
        return Payments.topics(1 + rows / 1e6).get(0);
    }

    static List<List<Object>> events(Topic topic, int count) {
        return IntStream.range(0, count).mapToObj(topic::event).toList();
    }

    static List<Delta> batches(Schema schema, List<List<Object>> events) {
        return Lists.partition(events, Delta.BATCH_ROWS).stream()
                .map(batch -> JavaValues.inserts(schema.types(), batch))
                .toList();
    }

    final long checked(long count) {
        checkState(count == rows, "%s rows came of %s", count, rows);
        return count;
    }
}
