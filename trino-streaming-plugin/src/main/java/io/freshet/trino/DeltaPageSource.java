package io.freshet.trino;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows that the library gives, or is about to. */
final class DeltaPageSource implements ConnectorPageSource {
    private final CompletableFuture<DeltaStream> rows;
    private final List<Function<Delta, Block>> columns;
    private final Runnable cancel;
    private boolean finished;
    private long bytes;

    DeltaPageSource(CompletableFuture<DeltaStream> rows, List<Function<Delta, Block>> columns, Runnable cancel) {
        this.rows = rows;
        this.columns = columns;
        this.cancel = cancel;
    }

    /** Readers for a delta's leading columns. */
    static List<Function<Delta, Block>> inOrder(List<Type> types) {
        return IntStream.range(0, types.size())
                .<Function<Delta, Block>>mapToObj(
                        index -> rows -> Blocks.of(types.get(index), rows.column(index), rows.size()))
                .toList();
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        return rows.handle((result, failure) -> true);
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        if (!rows.isDone()) {
            return null;
        }
        Optional<Delta> next = Calls.get(() -> Optional.ofNullable(deltas().next()));
        finished = next.isEmpty();
        if (finished) {
            return null;
        }
        Delta delta = withoutWeights(next.orElseThrow());
        Page page = new Page(
                delta.size(),
                columns.stream().map(column -> column.apply(delta)).toArray(Block[]::new));
        bytes += page.getSizeInBytes();
        return SourcePage.create(page);
    }

    @Override
    public long getCompletedBytes() {
        return bytes;
    }

    @Override
    public long getReadTimeNanos() {
        return 0;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The query has its answer already.
    public void close() {
        cancel.run();
        rows.thenAccept(DeltaStream::close);
    }

    private DeltaStream deltas() {
        try {
            return rows.join();
        } catch (CompletionException e) {
            Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
            throw e;
        }
    }

    private static Delta withoutWeights(Delta delta) {
        if (IntStream.range(0, delta.size()).allMatch(row -> delta.weight(row) == 1)) {
            return delta;
        }
        int[] repeated = IntStream.range(0, delta.size())
                .flatMap(row -> IntStream.generate(() -> row).limit(delta.weight(row)))
                .toArray();
        return delta.take(repeated, repeated.length);
    }
}
